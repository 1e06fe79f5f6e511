import { printable } from "@ptyard/core/internal/text"
import { paint, type Style } from "./output.ts"
import { widthOf } from "./width.ts"

export interface Column<Row> {
  readonly heading: string
  readonly text: (row: Row) => string
  readonly style?: (row: Row) => Style | undefined
  /** In a narrow window, the column may be cut to this width. */
  readonly least?: number
  /** In a window that is still too narrow, the column is left out. Columns with higher numbers go first. */
  readonly spare?: number
}

const gap = "  "

const clip = (text: string, width: number) => {
  if (widthOf(text) <= width) return text
  let kept = ""
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (widthOf(kept + segment) >= width) break
    kept += segment
  }
  return `${kept}…`
}

/** Lines of a table no wider than `width`, by default the terminal's. A column that is empty in every row is left out. */
export const table = <Row>(
  rows: ReadonlyArray<Row>,
  columns: ReadonlyArray<Column<Row>>,
  width = (process.stdout.isTTY && process.stdout.columns) || Infinity,
): Array<string> => {
  let shown = columns
    .map((column) => ({ ...column, cells: rows.map((row) => printable(column.text(row))) }))
    .filter(({ cells }) => cells.some((cell) => cell !== ""))
    .map((column) => {
      const widest = Math.max(...[column.heading, ...column.cells].map(widthOf))
      return { ...column, width: widest, least: Math.min(widest, column.least ?? widest) }
    })
  const total = (field: "width" | "least") =>
    shown.reduce((sum, column) => sum + column[field] + gap.length, -gap.length)

  for (const column of shown.filter(({ spare }) => spare).sort((a, b) => (b.spare ?? 0) - (a.spare ?? 0))) {
    if (total("least") > width) shown = shown.filter((each) => each !== column)
  }
  const tooNarrow = total("least") > width
  for (const column of shown) column.width = Math.min(column.width, width)
  while (total("width") > width) {
    const [widest] = shown
      .filter((column) => column.width > (tooNarrow ? 1 : column.least))
      .sort((a, b) => b.width - a.width)
    if (!widest) break
    widest.width--
  }

  const line = (cell: (column: (typeof shown)[number]) => readonly [string, Style | undefined]) =>
    shown
      .map((column) => {
        const [whole, style] = cell(column)
        const text = clip(whole, column.width)
        return (text && paint(style, text)) + " ".repeat(Math.max(0, column.width - widthOf(text)))
      })
      .join(gap)
      .trimEnd()
  return [
    line(({ heading }) => [heading, "bold"]),
    ...rows.map((row, index) => line(({ cells, style }) => [cells[index] ?? "", style?.(row)])),
  ]
}
