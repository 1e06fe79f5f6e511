// Agents wrap their text themselves, so a line break on the screen may or may not be one that the model wrote.
import { textWidth } from "../terminal/width.ts"

/** The most columns that an agent keeps for its margins. */
const margins = 12

const isDrawing = (row: string) => /^\s*[\u2500-\u257f]/.test(row)
const firstWord = (row: string) => /\S+/.exec(row)?.[0] ?? ""

/** Whether a row of the text may have ended only because the next word did not fit in `cols`. */
export const mayBeWrapped = (text: string, cols: number): boolean =>
  text.split("\n").some((row, y, rows) => {
    const next = rows[y + 1] ?? ""
    return next !== "" && !isDrawing(row) && textWidth(row) + textWidth(firstWord(next)) + margins > cols
  })

/**
 * Joins the words that wrapping has split, by a guess for when there is only one drawing: a full row continues in the
 * next if the word that spans the two is too long for any row.
 */
export const joinBrokenWords = (text: string, cols: number): string => {
  const rows = text.split("\n")
  const room = rows.reduce((most, row) => Math.max(most, textWidth(row)), 0)
  if (cols === 0 || room < cols - margins) return text
  return rows.reduce((joined, row, y) => {
    const above = rows[y - 1] ?? ""
    const word = above.slice(above.lastIndexOf(" ") + 1) + firstWord(row)
    const isBroken = row !== "" && !isDrawing(above) && textWidth(above) >= room - 1 && textWidth(word) > room
    return isBroken ? joined + row.trimStart() : `${joined}\n${row}`
  })
}

/** The blanks before each of a text's other characters. */
const gapsOf = (text: string) =>
  Array.from(text.matchAll(/(\s*)(\S)/gu), ([, gap = "", character = ""]) => ({ gap, character }))

const mergeParagraph = (narrow: string, wide: string): string => {
  const [few, many] = [gapsOf(wide), gapsOf(narrow)]
  if (few.length !== many.length || few.some(({ character }, at) => character !== many[at]!.character)) return wide
  return few
    .map(
      ({ gap, character }, at) =>
        (gap.includes("\n") && !many[at]!.gap.includes("\n") ? many[at]!.gap : gap) + character,
    )
    .join("")
}

/** One text out of two drawings of it. A line break that only one of them has was made by wrapping. */
export const withoutWrapping = (narrow: string, wide: string): string => {
  const [narrows, wides] = [narrow.split("\n\n"), wide.split("\n\n")]
  if (narrows.length !== wides.length) return wide
  return wides.map((paragraph, at) => mergeParagraph(narrows[at]!, paragraph)).join("\n\n")
}

const columnEdge = /([┌┬┐├┼┤└┴┘│])/

const narrowedTable = (table: string): string => {
  const rows = table.split("\n").map((row) => row.split(columnEdge))
  const [top = []] = rows
  if (rows.some((parts) => parts.length !== top.length)) return table
  const contentOf = (cell = "") => cell.replace(/[─ ]+$/, "")
  const widths = top.map((rule, at) =>
    Math.min(rule.length, 1 + Math.max(...rows.map((parts) => textWidth(contentOf(parts[at]))))),
  )
  const narrowed = (cell: string, at: number) =>
    at === 0 || at % 2 === 1
      ? cell
      : contentOf(cell) + cell.slice(-1).repeat(Math.max(0, widths[at]! - textWidth(contentOf(cell))))
  return rows.map((parts) => parts.map(narrowed).join("")).join("\n")
}

/** Some agents stretch tables and rules over the whole screen, however wide that is. */
export const withoutStretching = (text: string): string =>
  text.replace(/^ *┌[─┬]{80,}┐\n(?: *[│├].*\n)+ *└[─┴]+┘$/gm, narrowedTable).replace(/^( *─{72})─+$/gm, "$1")
