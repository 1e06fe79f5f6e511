// Finds text among a screen's cells.
import { printable } from "../text/printable.ts"
import type { Cell, ScreenState } from "../terminal/types.ts"
import { literal, regex } from "../wait/pattern.ts"

/** A cell and its place, from 0 at the top left of the screen. The scrollback's rows are negative. */
interface PlacedCell extends Cell {
  readonly x: number
  readonly y: number
}

/** The cells of one match. There is at least one. */
export type TextMatch = ReadonlyArray<PlacedCell>

const blank: Cell = { text: " ", width: 1 }

/**
 * A screen's text with wrapped rows joined, and the cell of each of its UTF-16 units. A wide character that does not fit
 * in a row's last column leaves a gap there, which looks like a space. `keepsGaps` reads such a column as a space.
 */
const readCells = ({ cells = [], cols, wrapped, scrollback, cursor, text }: ScreenState, keepsGaps: boolean) => {
  const continuing = new Set(wrapped)
  const owners: Array<PlacedCell | undefined> = []
  let joined = ""
  const rows = text.split("\n").length
  for (let index = 0; index < rows; index++) {
    const [row, y] = [cells[index] ?? [], index - scrollback]
    const wraps = continuing.has(index + 1)
    const mayHaveGap = !keepsGaps && cells[index + 1]?.[0]?.width === 2
    // Trailing blanks count inside a wrapped line, and before the cursor, as after `$ `.
    const blanksEnd = wraps ? cols - Number(mayHaveGap) : y === cursor.y ? cursor.x : 0
    const lastDrawn = row.findLastIndex((cell) => cell.text !== " ")
    for (let [at, x] = [0, 0]; at <= lastDrawn || x < blanksEnd; at++) {
      const cell = { ...(row[at] ?? blank), x, y }
      joined += cell.text
      while (owners.length < joined.length) owners.push(cell)
      x += cell.width
    }
    if (!wraps && index < rows - 1) {
      joined += "\n"
      owners.push(undefined)
    }
  }
  return { joined, owners }
}

/** A text as the pattern that a wait would make of it. This throws if the text is too long. */
export const patternOf = (text: string | RegExp): RegExp => (typeof text === "string" ? literal(text) : regex(text))

/** The cells of each match, in reading order. A match of nothing, or of line ends alone, has none. */
const search = (screen: ScreenState, text: string | RegExp): Array<TextMatch> => {
  const matches = (keepsGaps: boolean) => {
    const { joined, owners } = readCells(screen, keepsGaps)
    return Array.from(joined.matchAll(patternOf(text)), ({ index, 0: matched }) =>
      [...new Set(owners.slice(index, index + matched.length))].filter((cell) => cell !== undefined),
    )
  }
  const found = matches(false)
  return found.length > 0 || screen.wrapped.length === 0 ? found : matches(true)
}

/** Whether a screen that was read with its cells shows this. */
export const showsText = (screen: ScreenState, text: string | RegExp): boolean => search(screen, text).length > 0

/** Where a screen that was read with its cells shows this. With `nth`, only that match, from 0 or back from -1. */
export const findText = (screen: ScreenState, text: string | RegExp, nth?: number): Array<TextMatch> => {
  const matches = search(screen, text).filter((cells) => cells.length > 0)
  if (nth === undefined) return matches
  const chosen = matches.at(nth)
  return chosen ? [chosen] : []
}

/** A text to find, in words. */
export const describeText = (text: string | RegExp, nth?: number): string =>
  printable(typeof text === "string" ? JSON.stringify(text) : `${text}`) + (nth === undefined ? "" : ` (nth: ${nth})`)

/** Several matches in words, to follow the name of their text. */
export const describeMatches = (matches: ReadonlyArray<TextMatch>): string => {
  const places = matches.slice(0, 5).map(([cell]) => `{ x: ${cell?.x}, y: ${cell?.y} }`)
  return `is shown ${matches.length} times, at ${places.join(", ")}${matches.length > places.length ? ", …" : ""}`
}
