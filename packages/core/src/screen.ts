import * as Schema from "effect/Schema"
import { defaultSize, Size } from "./domain/basics.ts"
import { render as renderAt } from "./terminal/render.ts"
import { toSvg as draw, type SvgOptions } from "./terminal/svg.ts"
import type { ReadOptions as RenderOptions, ScreenState } from "./terminal/types.ts"

export type { RenderOptions, SvgOptions }

/**
 * The screen that a terminal of this size (default 80x24) shows after this output, with its cells unless `cells` is
 * `false`. As on a terminal, only `\r\n` starts a line at the left. It throws if the size is out of range.
 */
export const render = (raw: Uint8Array | string, size: Size = defaultSize, options: RenderOptions = {}): ScreenState =>
  renderAt(raw, Schema.decodeUnknownSync(Size)(size), { ...options, cells: options.cells ?? true })

/** A self-contained picture of a screen. */
export const toSvg = (screen: ScreenState, options?: SvgOptions): string => {
  if (screen.cells) return draw(screen, options)
  const size = { cols: screen.cols, rows: screen.scrollback + screen.rows }
  const { cells = [] } = renderAt(screen.ansi.replaceAll("\n", "\r\n"), size, { cells: true })
  return draw({ ...screen, cells }, options)
}
