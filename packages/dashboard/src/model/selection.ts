// What is selected in a history: whole lines, or from one character to another.
import { widthOf } from "../tty/cells.ts"
import type { Mouse } from "../tty/input.ts"
import { characterAt } from "./field.ts"
import { clamp, type History, type Model, type RowRange } from "./model.ts"
import { joinRows, wholeLines } from "./search.ts"

const doubleClickMs = 400

export const isSecondClick = ({ click, now }: Model, { x, y }: Mouse): boolean =>
  click?.x === x && click.y === y && now - click.at < doubleClickMs

/** A path, a URL or a hash is one word, without the quotes and brackets round it or the punctuation after it. */
const word = /[^\s"'`()<>[\]{}│|]*[^\s"'`()<>[\]{}│|,.:;]/g

/** The first and last row of the selection, which without an anchor is the current row. */
export const rowsOf = ({ cursor, anchor = cursor }: History) =>
  [Math.min(anchor, cursor), Math.max(anchor, cursor)] as const

/** The selected part of each row, in a selection by character. */
export const selectedRanges = (history: History): Array<RowRange> => {
  const { text, cursor, anchor = cursor, column = 0, anchorColumn = column } = history
  const [first, last] = rowsOf(history)
  const [from, to] = (cursor - anchor || column - anchorColumn) < 0 ? [column, anchorColumn] : [anchorColumn, column]
  return text.slice(first, last + 1).map((line, index) => ({
    row: first + index,
    start: index === 0 ? from : 0,
    end: first + index === last ? to + characterAt(line, to).length : line.length,
  }))
}

export const selectedText = (history: History): string => {
  const { text, wrapped } = history
  const [first, last] = rowsOf(history)
  if (history.column !== undefined) {
    const parts = selectedRanges(history).map(({ row, start, end }) => text[row]?.slice(start, end) ?? "")
    return joinRows([...text.slice(0, first), ...parts], wrapped, first, last).trimEnd()
  }
  return joinRows(text, wrapped, ...wholeLines(wrapped, first, last)).trimEnd()
}

/** The index of the character that covers a column of the screen, or the row's length past its end. */
export const indexAt = (line: string, column: number): number => {
  let [index, width] = [0, 0]
  for (let next = characterAt(line, index); next !== ""; next = characterAt(line, index)) {
    width += widthOf(next)
    if (width > column) break
    index += next.length
  }
  return index
}

export const byCharacter = (history: History, by: 1 | -1): History => {
  const { text, cursor, column = 0 } = history
  const line = text[cursor] ?? ""
  const step = characterAt(line, by > 0 ? column : column - 1).length
  return { ...history, column: clamp(column + by * step, 0, line.length - characterAt(line, line.length - 1).length) }
}

interface Point {
  readonly row: number
  readonly index: number
}

const compare = (a: Point, b: Point) => a.row - b.row || a.index - b.index

/** The first and last character of each word of the line that a row belongs to, which may go on over several rows. */
const wordsAround = ({ text, wrapped }: History, row: number) => {
  const [first, last] = wholeLines(wrapped, row)
  const line = joinRows(text, wrapped, first, last)
  const pointAt = (offset: number): Point => {
    let point = { row: first, index: offset }
    while (point.row < last && point.index >= (text[point.row]?.length ?? 0))
      point = { row: point.row + 1, index: point.index - (text[point.row]?.length ?? 0) }
    return point
  }
  return Array.from(line.matchAll(word), ({ index, 0: found }) => ({
    start: pointAt(index),
    end: pointAt(index + found.length - characterAt(found, found.length - 1).length),
  }))
}

type Word = ReturnType<typeof wordsAround>[number]

const selectWord = (history: History, { start, end }: Word): History => ({
  ...history,
  anchor: start.row,
  anchorColumn: start.index,
  cursor: end.row,
  column: end.index,
})

export const wordAt = (history: History, point: Point): History | undefined => {
  const found = wordsAround(history, point.row).find(
    ({ start, end }) => compare(start, point) <= 0 && compare(point, end) <= 0,
  )
  return found && selectWord(history, found)
}

/** Selects the next word, or the previous one. If a whole row is current, this selects the row's first or last word. */
export const byWord = (history: History, by: 1 | -1): History => {
  const { cursor, column, anchor = cursor, anchorColumn = column } = history
  const from = by > 0 ? { row: cursor, index: column ?? -1 } : { row: anchor, index: anchorColumn ?? Infinity }
  for (let { row } = from; row >= 0 && row < history.text.length; row += by) {
    const words = wordsAround(history, row)
    const found =
      by > 0
        ? words.find(({ start }) => compare(start, from) > 0)
        : words.findLast(({ start }) => compare(start, from) < 0)
    if (found) return selectWord(history, found)
  }
  return history
}
