import type { Cursor, Size } from "@ptyard/core"
import { linkTo } from "@ptyard/core/internal/terminal"
import { cut } from "./cells.ts"

/**
 * A part of one row. `text` has no escape but SGR and links, and fits in `width` columns. Any columns left over are
 * blank.
 */
export interface Span {
  readonly x: number
  readonly y: number
  readonly width: number
  readonly text: string
}

/** What the terminal should show: each row's spans from left to right, none over another. */
export interface Frame {
  readonly size: Size
  readonly rows: ReadonlyArray<ReadonlyArray<Span>>
  readonly cursor: Cursor | undefined
}

const clip = (span: Span, from: number, to: number): Array<Span> => {
  const x = Math.max(span.x, from)
  const width = Math.min(span.x + span.width, to) - x
  if (width <= 0) return []
  return [width === span.width ? span : { x, y: span.y, width, text: cut(span.text, x - span.x, width) }]
}

/** Lays spans over one another, the last on top. What is covered is cut away, so it cannot flicker through. */
export const compose = (size: Size, spans: ReadonlyArray<Span>, cursor?: Cursor): Frame => {
  const rows = Array.from({ length: size.rows }, (): Array<Span> => [])
  for (const whole of spans) {
    const row = rows[whole.y]
    const [span] = clip(whole, 0, size.cols)
    if (row === undefined || span === undefined) continue
    const last = row.at(-1)
    if (last === undefined || last.x + last.width <= span.x) row.push(span)
    else {
      const left = row.flatMap((under) => clip(under, 0, span.x))
      rows[span.y] = [...left, span, ...row.flatMap((under) => clip(under, span.x + span.width, size.cols))]
    }
  }
  return { size, rows, cursor }
}

const moveTo = (x: number, y: number) => `\x1b[${y + 1};${x + 1}H`

const withReset = (text: string) => `${text}\x1b[m${text.includes("\x1b]") ? linkTo("") : ""}`

/**
 * The bytes that update one row. A real terminal may think a character wider than we do. So the cursor is moved to each
 * span separately, and a change is followed by every span to its right, which covers whatever spilled. With autowrap
 * off, nothing reaches the next row.
 */
const paintRow = (before: ReadonlyArray<Span> | undefined, row: ReadonlyArray<Span>, y: number): string => {
  const alike =
    before?.length === row.length && row.every(({ x, width }, at) => before[at]?.x === x && before[at].width === width)
  if (!alike) return `${moveTo(0, y)}\x1b[2K${row.map(({ x, text }) => `${moveTo(x, y)}${withReset(text)}`).join("")}`
  const first = row.findIndex(({ text }, at) => before[at]?.text !== text)
  if (first < 0) return ""
  return row
    .slice(first)
    .map(({ x, width, text }) => `${moveTo(x, y)}\x1b[${width}X${withReset(text)}`)
    .join("")
}

const shapes = { block: 2, underline: 4, bar: 6 }

const shapeOf = (cursor: Cursor | undefined): number =>
  cursor === undefined || cursor.shape === "default" ? 0 : shapes[cursor.shape] - Number(cursor.blinking)

const showCursor = (cursor: Cursor | undefined) => (cursor?.visible ? `${moveTo(cursor.x, cursor.y)}\x1b[?25h` : "")

/** The bytes that turn `before` into `frame`, as one synchronized update; none if they look the same. */
export const paint = (before: Frame | undefined, frame: Frame): string => {
  const kept = before?.size.cols === frame.size.cols && before.size.rows === frame.size.rows ? before.rows : []
  const rows = frame.rows.map((row, y) => paintRow(kept[y], row, y)).join("")
  const shape = shapeOf(before?.cursor) === shapeOf(frame.cursor) ? "" : `\x1b[${shapeOf(frame.cursor)} q`
  const cursor = showCursor(frame.cursor)
  if (rows === "" && shape === "" && cursor === showCursor(before?.cursor)) return ""
  return `\x1b[?2026h\x1b[?25l${rows}${shape}${cursor}\x1b[?2026l`
}
