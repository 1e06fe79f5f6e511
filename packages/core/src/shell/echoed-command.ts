import { makeInterpreter } from "../terminal/lines/interpreter.ts"
import type { Row } from "../terminal/lines/row.ts"
import { TextScreen } from "../terminal/lines/text-screen.ts"
import { widthOf } from "../terminal/width.ts"

/** One line that an editor has read: where its prompt began, where that last ended, and where the line was taken. */
export interface EditedLine {
  readonly from: number
  readonly inputAt: number
  readonly to: number
}

/** Taller commands lose their beginning. */
const rows = 100

const textOf = (read: (from: number, to: number) => Uint8Array, cols: number, { from, inputAt, to }: EditedLine) => {
  const screen = new TextScreen({ cols, rows }, widthOf)
  const draw = makeInterpreter(screen)
  draw(read(from, inputAt))
  const { row: first, x } = screen
  draw(read(inputAt, to))
  first.replace(0, x)
  const lineOf = (row: Row) => (row === first ? row.text.slice(x) : (row.wrapped ? "" : "\n") + row.text)
  const shown = screen.rows.slice(Math.max(0, screen.rows.indexOf(first)), screen.y + 1)
  return shown.map(lineOf).join("").replace(/ +$/gm, "").trimEnd()
}

/** A command as it stood after its prompts. bash does not say what it runs, and its history leaves things out. */
export const echoedCommand = (
  read: (from: number, to: number) => Uint8Array,
  cols: number,
  lines: ReadonlyArray<EditedLine>,
): string => lines.map((line) => textOf(read, cols, line)).join("\n")
