import { expect, it } from "vitest"
import { render } from "../terminal/render.ts"
import { findText } from "./find-text.ts"

/** The first and the last cell of each match, on a screen of 6x3. */
const spans = (output, text) =>
  findText(render(output, { cols: 6, rows: 3 }, { cells: true, scrollback: true }), text).map((cells) =>
    [cells[0], cells.at(-1)].map(({ x, y }) => `${x},${y}`).join(" to "),
  )

it.for([
  ["counts a wide character as two columns", "日本ok", "ok", ["4,0 to 5,0"]],
  ["counts a character with marks, or beyond 16 bits, as one cell", "e\u0301😀ok", "ok", ["3,0 to 4,0"]],
  ["follows a wrapped row", "abcdefgh", "efg", ["4,0 to 0,1"]],
  ["keeps the spaces at a wrap", "abcd  ef", "d  e", ["3,0 to 0,1"]],
  ["skips the gap before a wide character that did not fit", "abcde日本", "e日", ["4,0 to 0,1"]],
  ["keeps a space before a wide character at a wrap", "abcde 日本", "e 日", ["4,0 to 0,1"]],
  ["does not join rows that did not wrap", "abcdef\r\ngh", "fg", []],
  ["keeps the blanks before the cursor", "$ ", "$ ", ["0,0 to 1,0"]],
  [
    "anchors a pattern at each line, also past coloured blanks",
    "\x1b[44ma  \x1b[m\r\na",
    /^a$/,
    ["0,0 to 0,0", "0,1 to 0,1"],
  ],
  ["gives the scrollback negative rows", "a\r\nb\r\nc\r\nd", "a", ["0,-1 to 0,-1"]],
  ["reads a tab and CRLF as a wait does", "a  b\r\nc", "a\tb\r\nc", ["0,0 to 0,1"]],
  ["takes no empty match", "ab", /x*/, []],
])("%s", ([, output, text, expected]) => {
  expect(spans(output, text)).toEqual(expected)
})
