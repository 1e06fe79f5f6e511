import * as Schema from "effect/Schema"
import { defaultSize, Size } from "./domain/basics.ts"
import { makeEmulator } from "./terminal/emulator.ts"
import type { ReadOptions, ScreenState } from "./terminal/types.ts"

export { type SvgOptions, toSvg } from "./terminal/svg.ts"

/**
 * The screen that a terminal of this size (default 80x24) shows after this output, with its cells unless `cells` is
 * `false`. As on a terminal, only `\r\n` starts a line at the left. It throws if the size is out of range.
 */
export const render = (raw: Uint8Array | string, size: Size = defaultSize, options: ReadOptions = {}): ScreenState => {
  const emulator = makeEmulator(Schema.decodeUnknownSync(Size)(size))
  const bytes = typeof raw === "string" ? Buffer.from(raw) : raw
  // In batches, so that the emulator never holds a copy of it all.
  for (let at = 0; at < bytes.length; at += 65_536) emulator.write(bytes.subarray(at, at + 65_536))
  return emulator.read({ scrollback: options.scrollback, cells: options.cells ?? true })
}
