// In a file of its own, so that only the commands that draw a screen load the emulator. It avoids `Screen`: whatever
// the bundle uses of core's index is loaded by every command.
import { render as renderAt } from "@ptyard/core/internal/render"
import { defaultSize } from "@ptyard/core/internal/terminal"

export { toSvg } from "@ptyard/core/internal/render"

export const render = (raw: Uint8Array | string, size = defaultSize) => renderAt(raw, size)
