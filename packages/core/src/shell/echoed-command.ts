import { makeInterpreter } from "../terminal/lines/interpreter.ts"
import type { Row } from "../terminal/lines/row.ts"
import { TextScreen } from "../terminal/lines/text-screen.ts"
import { widthOf } from "../terminal/width.ts"

/**
 * One line that a line editor has read, as offsets: where its prompt began, where the prompt last ended, and where the
 * line was accepted.
 */
export interface EditedLine {
  readonly from: number
  readonly inputAt: number
  readonly to: number
}

/** The height of the screen that a command is redrawn on. A taller command loses its beginning. */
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

/**
 * Recovers a command's text from its echo after the prompts. bash does not say what it runs, and its history leaves
 * things out.
 */
export const echoedCommand = (
  read: (from: number, to: number) => Uint8Array,
  cols: number,
  lines: ReadonlyArray<EditedLine>,
): string => lines.map((line) => textOf(read, cols, line)).join("\n")
