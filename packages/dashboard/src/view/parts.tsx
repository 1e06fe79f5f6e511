import { Box } from "ink"
import { characterAt, type Field } from "../model/field.ts"
import type { Rect } from "../model/layout.ts"
import { widthOf } from "../tty/cells.ts"
import type { Span } from "../tty/painter.ts"
import type { Draw } from "./draw.tsx"
import { type Segment, Segments, type Tone, usePens } from "./theme.tsx"

export const lengthOf = (segments: ReadonlyArray<Segment>): number =>
  segments.reduce((sum, [text]) => sum + widthOf(text), 0)

/** One row, with text at both ends. */
export interface Row {
  /** The left text is cut short when the row is too narrow. */
  readonly left: ReadonlyArray<Segment>
  readonly right?: ReadonlyArray<Segment>
  /** A tone for the whole row, its blanks too. */
  readonly fill?: Tone | undefined
}

/** Rows one below another. */
export const Rows = ({ rows }: { readonly rows: ReadonlyArray<ReadonlyArray<Segment>> }) =>
  rows.map((segments, index) => (
    <Box key={index} height={1} flexShrink={0}>
      <Segments segments={segments} />
    </Box>
  ))

/** What is written into a box's top or bottom edge. */
export interface Labels {
  readonly left?: ReadonlyArray<Segment>
  readonly right?: ReadonlyArray<Segment>
}

const Outline = ({ tone }: { readonly tone: Tone }) => {
  const { color, dimColor } = usePens()[tone]
  return <Box flexGrow={1} borderStyle="round" borderColor={color} borderDimColor={dimColor} />
}

const Label = ({ segments }: { readonly segments: ReadonlyArray<Segment> }) => (
  <Box paddingX={1}>
    <Segments segments={segments} />
  </Box>
)

/**
 * Draws the labels on a box's edge. They change far more often than the edge under them, so they are drawn and cached
 * separately.
 */
const labelled = (draw: Draw, edge: Rect, { left = [], right = [] }: Labels = {}): Array<Span> => {
  const room = edge.width - 2
  const widthFor = (segments: ReadonlyArray<Segment>, most: number) =>
    segments.length === 0 ? 0 : Math.min(most, lengthOf(segments) + 2)
  const last = widthFor(right, room)
  return [
    ...draw({ ...edge, x: edge.x + 1, width: widthFor(left, room - last) }, Label, { segments: left }),
    ...draw({ ...edge, x: edge.x + 1 + room - last, width: last }, Label, { segments: right }),
  ]
}

interface Border {
  readonly tone: Tone
  readonly top?: Labels
  readonly bottom?: Labels
  /** The first row in sight and the number of rows, of content that scrolls. */
  readonly scroll?: { readonly top: number; readonly length: number }
}

/** A box around `content`. The right side comes last, so that it covers whatever the content spills. */
export const boxed = (
  draw: Draw,
  box: Rect,
  { tone, top, bottom, scroll }: Border,
  content: ReadonlyArray<Span>,
): Array<Span> => {
  const height = box.height - 2
  const thumb = scroll && scroll.length > height ? Math.max(1, Math.floor((height * height) / scroll.length)) : 0
  const thumbAt = scroll && thumb > 0 ? Math.round(((height - thumb) * scroll.top) / (scroll.length - height)) : 0
  const stroke = (x: number, from: number, length: number, segment: Segment) => {
    const [span] = draw({ x, y: 0, width: 1, height: 1 }, Segments, { segments: [segment] })
    return span === undefined ? [] : Array.from({ length }, (_, row) => ({ ...span, y: box.y + 1 + from + row }))
  }
  const right = box.x + box.width - 1
  const lastRow = box.y + box.height - 1
  const edges = draw({ ...box, height: 2 }, Outline, { tone })
  return [
    ...edges.map((edge, index) => ({ ...edge, y: index === 0 ? box.y : lastRow })),
    ...labelled(draw, { ...box, height: 1 }, top),
    ...labelled(draw, { ...box, y: lastRow, height: 1 }, bottom),
    ...stroke(box.x, 0, height, ["│", tone]),
    ...content,
    ...stroke(right, 0, height, ["│", tone]),
    ...stroke(right, Math.min(thumbAt, height - thumb), thumb, ["┃", "accent"]),
  ]
}

const filled = (segments: ReadonlyArray<Segment>, fill: Tone | undefined, width: number): ReadonlyArray<Segment> => {
  if (fill === undefined) return segments
  return [
    ...segments.map(([text, , bold]): Segment => [text, fill, bold]),
    [" ".repeat(Math.max(0, width - lengthOf(segments))), fill],
  ]
}

/**
 * Draws rows into `room`, and blanks below the last row. Each end of a row is drawn and cached separately: when a
 * minute passes, the names stay as they are and most rows have the same figures.
 */
export const stacked = (draw: Draw, room: Rect, rows: ReadonlyArray<Row>): Array<Span> =>
  Array.from({ length: Math.max(0, room.height) }, (_, index) => {
    const { left = [], right = [], fill } = rows[index] ?? {}
    const split = Math.max(0, room.width - lengthOf(right))
    const piece = (x: number, width: number, segments: ReadonlyArray<Segment>) =>
      draw({ x: room.x + x, y: room.y + index, width, height: 1 }, Segments, {
        segments: filled(segments, fill, width),
      })
    return [...piece(0, split, left), ...piece(split, room.width - split, right)]
  }).flat()

/** A field with its cursor, scrolled so that the cursor lies within `width` columns. */
export const fieldSegments = ({ value, at, fresh }: Field, width: number): Array<Segment> => {
  if (fresh && value !== "") return [[value, "selected"]]
  const under = characterAt(value, at)
  const before = Array.from(value.slice(Math.max(0, at - 2 * width), at))
  const room = width - 4
  const scrolled = widthOf(before.join("")) > room
  while (before.length > 0 && widthOf(before.join("")) > room) before.shift()
  const after = value.slice(at + under.length, at + 2 * width)
  return [[scrolled ? "…" : "", "dim"], [before.join("")], [under || " ", "selected"], [after]]
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`
