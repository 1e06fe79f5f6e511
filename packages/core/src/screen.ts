import * as Schema from "effect/Schema"
import { defaultSize, Size } from "./domain/basics.ts"
import { render as renderAt } from "./terminal/render.ts"
import type { ReadOptions, ScreenState } from "./terminal/types.ts"

export { type SvgOptions, toSvg } from "./terminal/svg.ts"

/**
 * The screen that a terminal of this size (default 80x24) shows after this output, with its cells unless `cells` is
 * `false`. As on a terminal, only `\r\n` starts a line at the left. It throws if the size is out of range.
 */
export const render = (raw: Uint8Array | string, size: Size = defaultSize, options: ReadOptions = {}): ScreenState =>
  renderAt(raw, Schema.decodeUnknownSync(Size)(size), { ...options, cells: options.cells ?? true })
