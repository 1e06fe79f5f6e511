import { makeInterpreter } from "../terminal/lines/interpreter.ts"
import { type TextSnapshot, TextScreen } from "../terminal/lines/text-screen.ts"
import { widthOf } from "../terminal/width.ts"

/** How many rows this output scrolls off a screen. */
export const countScrolledRows = ({ cols, lines, cursor }: TextSnapshot, chunks: Iterable<Uint8Array>): number => {
  const screen = new TextScreen({ cols, rows: lines.length }, widthOf)
  const write = makeInterpreter(screen)
  screen.moveTo(cursor.x, cursor.y)
  for (const chunk of chunks) write(chunk)
  return screen.scrolled
}
