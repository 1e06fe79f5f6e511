import type { Cursor, ScreenState } from "@ptyard/core"
import { selectionOf } from "../model/history.ts"
import { contains, type Rect, viewportOf, widest } from "../model/layout.ts"
import type { History } from "../model/model.ts"
import { cut, widthOf } from "../tty/cells.ts"
import type { Span } from "../tty/painter.ts"
import { marks } from "./theme.tsx"

// What a program printed goes straight to the painter: through Ink, a frame of it costs up to 170 ms.

const rowsIn = (body: Rect, left: number, rowAt: (index: number) => string | undefined): Array<Span> =>
  Array.from({ length: body.height }, (_, index) => ({
    x: body.x,
    y: body.y + index,
    width: body.width,
    text: cut(rowAt(index) ?? "", left, body.width),
  }))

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
  return {
    spans: rowsIn(body, left, (index) => rows[top + index]),
    cursor: contains(body, cursor) ? cursor : undefined,
  }
}

/** Whether some of a screen's text lies outside `body`. */
export const isCropped = (screen: ScreenState | undefined, body: Rect): boolean => {
  if (screen === undefined) return false
  const rows = screen.text.split("\n")
  return rows.length > body.height || (screen.cols > body.width && widest(rows) > body.width)
}

/** The rows of a history in sight, with the selection and the matches marked. */
export const historyContent = (history: History, body: Rect, color: boolean): Array<Span> => {
  const { top, left, text } = history
  const pens = marks(color)
  const [first, last] = selectionOf(history)
  const rows = rowsIn(body, left, (index) => {
    const row = top + index
    const selected = history.anchor !== undefined && row >= first && row <= last
    return selected ? `${pens.selection}${text[row] ?? ""}${" ".repeat(left + body.width)}` : history.ansi[row]
  })
  const highlights = history.matches.flatMap((stretches, index) =>
    stretches.flatMap(({ row, start, end }): Array<Span> => {
      if (row < top || row >= top + body.height) return []
      const line = text[row] ?? ""
      const column = widthOf(line.slice(0, start))
      const from = Math.max(column, left)
      const width = Math.min(column + widthOf(line.slice(start, end)), left + body.width) - from
      const marked = (index === history.match ? pens.current : pens.match) + line.slice(start, end)
      return width > 0
        ? [{ x: body.x + from - left, y: body.y + row - top, width, text: cut(marked, from - column, width) }]
        : []
    }),
  )
  return [...rows, ...highlights]
}
