import type { Cursor, Link, ScreenState } from "@ptyard/core"
import { linkTo } from "@ptyard/core/internal/terminal"
import { contains, type Rect, viewportOf, widest } from "../model/layout.ts"
import { linksIn } from "../model/links.ts"
import type { History, RowRange } from "../model/model.ts"
import { rowsOf, selectedRanges } from "../model/selection.ts"
import { cut, widthOf } from "../tty/cells.ts"
import type { Span } from "../tty/painter.ts"
import { highlightPens } from "./theme.tsx"

// What a program printed goes straight to the painter: through Ink, a frame of it costs up to 170 ms.

const rowsIn = (body: Rect, left: number, rowAt: (index: number) => string | undefined): Array<Span> =>
  Array.from({ length: body.height }, (_, index) => ({
    x: body.x,
    y: body.y + index,
    width: body.width,
    text: cut(rowAt(index) ?? "", left, body.width),
  }))

/**
 * Spans that draw the linked parts of `rows` again, as hyperlinks. Row `top` and column `left` are the first in sight.
 */
const linkSpans = (rows: ReadonlyArray<Span>, links: ReadonlyArray<Link>, top: number, left: number): Array<Span> =>
  links.flatMap(({ x, y, width, url }) => {
    const row = rows[y - top]
    const from = Math.max(0, x - left)
    const shown = Math.min(x + width - left, row?.width ?? 0) - from
    // The text goes through `cut`, which lets only a well-formed link sequence pass.
    return row && shown > 0
      ? { x: row.x + from, y: row.y, width: shown, text: cut(linkTo(url) + row.text, from, shown) }
      : []
  })

/** The part of a live screen that fits `body`, and its cursor if that lies within. */
export const liveContent = (
  screen: ScreenState | undefined,
  body: Rect,
  typing: boolean,
): { spans: Array<Span>; cursor?: Cursor } => {
  if (screen === undefined) return { spans: rowsIn(body, 0, () => "") }
  const { top, left } = viewportOf(screen, body, typing)
  const rows = screen.ansi.split("\n")
  const x = body.x + Math.min(screen.cursor.x, screen.cols - 1) - left
  const cursor = { ...screen.cursor, x, y: body.y + screen.cursor.y - top }
  const spans = rowsIn(body, left, (index) => rows[top + index])
  const links = screen.text.includes("://")
    ? linksIn(screen.text.split("\n"), new Set(screen.wrapped), screen.links)
    : (screen.links ?? [])
  return {
    spans: [...spans, ...linkSpans(spans, links, top, left)],
    cursor: contains(body, cursor) ? cursor : undefined,
  }
}

/** Whether some of a screen's text lies outside `body`. */
export const isCropped = (screen: ScreenState | undefined, body: Rect): boolean => {
  if (screen === undefined) return false
  const rows = screen.text.split("\n")
  return rows.length > body.height || (screen.cols > body.width && widest(rows) > body.width)
}

/** The rows of a history that are in sight, with the selection and the matches highlighted. */
export const historyContent = (history: History, body: Rect, color: boolean): Array<Span> => {
  const { top, left, text } = history
  const pens = highlightPens(color)
  const [first, last] = rowsOf(history)
  const rows = rowsIn(body, left, (index) => {
    const row = top + index
    const selected = history.anchor !== undefined && history.column === undefined && row >= first && row <= last
    return selected ? `${pens.selection}${text[row] ?? ""}${" ".repeat(left + body.width)}` : history.ansi[row]
  })
  const highlighted =
    (pen: string) =>
    ({ row, start, end }: RowRange): Array<Span> => {
      if (row < top || row >= top + body.height) return []
      const line = text[row] ?? ""
      const part = line.slice(start, end) || " "
      const column = widthOf(line.slice(0, start))
      const from = Math.max(column, left)
      const width = Math.min(column + widthOf(part), left + body.width) - from
      return width > 0
        ? [{ x: body.x + from - left, y: body.y + row - top, width, text: cut(pen + part, from - column, width) }]
        : []
    }
  const matches = history.matches.flatMap((ranges, index) =>
    ranges.flatMap(highlighted(index === history.match ? pens.current : pens.match)),
  )
  const selection = history.column === undefined ? [] : selectedRanges(history).flatMap(highlighted(pens.selection))
  return [...rows, ...linkSpans(rows, history.links, top, left), ...matches, ...selection]
}
