import { literalPattern } from "@ptyard/core/internal/text"
import type { RowRange } from "./model.ts"

/** Rows `first` to `last` as lines: a row that continues the one above is joined to it. */
export const joinRows = (
  rows: ReadonlyArray<string>,
  wrapped: ReadonlySet<number>,
  first: number,
  last: number,
): string =>
  rows
    .slice(first, last + 1)
    .map((row, index) => (index === 0 || wrapped.has(first + index) ? row : `\n${row}`))
    .join("")

/** Widens rows `first` to `last` to whole lines, which may go on over several rows. */
export const wholeLines = (wrapped: ReadonlySet<number>, first: number, last = first) => {
  while (wrapped.has(first)) first -= 1
  while (wrapped.has(last + 1)) last += 1
  return [first, last] as const
}

/** Every match from the top, also across the end of a row that wrapped. */
export const rangesMatching = (
  rows: ReadonlyArray<string>,
  wrapped: ReadonlySet<number>,
  pattern: RegExp,
): Array<Array<RowRange>> => {
  let row = 0
  let rowStart = 0
  const rowEnd = () => rowStart + (rows[row]?.length ?? 0)
  return Array.from(joinRows(rows, wrapped, 0, rows.length - 1).matchAll(pattern), ({ index, 0: text }) => {
    const ranges: Array<RowRange> = []
    const end = index + text.length
    for (;;) {
      if (index < rowEnd()) {
        ranges.push({ row, start: Math.max(0, index - rowStart), end: Math.min(end, rowEnd()) - rowStart })
      }
      if (end <= rowEnd()) return ranges
      rowStart = rowEnd() + (wrapped.has(row + 1) ? 0 : 1)
      row += 1
    }
  })
}

export const matchesIn = (rows: ReadonlyArray<string>, wrapped: ReadonlySet<number>, query: string) =>
  query === "" ? [] : rangesMatching(rows, wrapped, literalPattern(query))
