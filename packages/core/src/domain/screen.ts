import * as Schema from "effect/Schema"
import type * as Terminal from "../terminal/types.ts"

const flag = Schema.optionalKey(Schema.Boolean)
const color = Schema.optionalKey(Schema.Union([Schema.Int, Schema.String]))

const Cell = Schema.Struct({
  text: Schema.String,
  width: Schema.Int,
  fg: color,
  bg: color,
  bold: flag,
  dim: flag,
  italic: flag,
  underline: flag,
  blink: flag,
  inverse: flag,
  invisible: flag,
  strikethrough: flag,
  overline: flag,
})

const Link = Schema.Struct({ x: Schema.Int, y: Schema.Int, width: Schema.Int, url: Schema.String })

export const screenFields = {
  cols: Schema.Int,
  rows: Schema.Int,
  text: Schema.String,
  ansi: Schema.String,
  cells: Schema.optionalKey(Schema.Array(Schema.Array(Cell))),
  links: Schema.optionalKey(Schema.Array(Link)),
  copied: Schema.optionalKey(Schema.String),
  wrapped: Schema.Array(Schema.Int),
  scrollback: Schema.Int,
  cursor: Schema.Struct({
    x: Schema.Int,
    y: Schema.Int,
    visible: Schema.Boolean,
    shape: Schema.Literals(["default", "block", "underline", "bar"]),
    blinking: Schema.Boolean,
  }),
  title: Schema.String,
  modes: Schema.Struct({
    alternateScreen: Schema.Boolean,
    applicationCursor: Schema.Boolean,
    applicationKeypad: Schema.Boolean,
    bracketedPaste: Schema.Boolean,
    focusEvents: Schema.Boolean,
    mouse: Schema.Literals(["none", "x10", "click", "drag", "any"]),
    mouseEncoding: Schema.Literals(["default", "sgr", "sgr-pixels"]),
    kittyKeyboard: Schema.Int,
    modifyOtherKeys: Schema.Int,
  }),
}

/** A rendered screen, as it crosses a wire. */
export const ScreenState: Schema.Codec<Terminal.ScreenState> = Schema.Struct(screenFields)
export type ScreenState = Terminal.ScreenState
