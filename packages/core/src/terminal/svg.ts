import { background, foreground, paletteColor } from "./palette.ts"
import type { Cell, Color, ScreenState } from "./types.ts"

/** How a picture of a screen is framed. */
export interface SvgOptions {
  /** `false` leaves out the cursor. */
  readonly cursor?: boolean | undefined
}

// Monospace fonts are 0.6 of their size wide. Whole numbers keep neighbouring backgrounds free of seams.
const fontSize = 15
const cellWidth = 9
const cellHeight = 18
const baseline = 14
const padding = 12
const fonts = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace"

/** Escapes markup, and replaces what XML cannot hold at all. */
const escape = (text: string) =>
  text
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd")

const cssColor = (color: Color | undefined, fallback: string) =>
  typeof color === "number" ? paletteColor(color) : escape(color ?? fallback)

// Programs use bold black for grey.
const foregroundOf = ({ inverse, bold, fg, bg }: Cell) =>
  inverse ? cssColor(bg, background) : cssColor(bold && fg === 0 ? 8 : fg, foreground)
const backgroundOf = (cell: Cell) => (cell.inverse ? cssColor(cell.fg, foreground) : cssColor(cell.bg, background))
const paint = (cell: Cell) => ` fill="${foregroundOf(cell)}"${cell.dim ? ' opacity=".6"' : ""}`

interface Span {
  readonly x: number
  width: number
  text: string
  readonly attributes: string
}

/**
 * Joins neighbouring cells with the same SVG attributes, and leaves out cells with none. A cell that is `alone` is
 * never joined.
 */
const spansOf = (
  row: ReadonlyArray<Cell>,
  attributesOf: (cell: Cell) => string | false | undefined,
  alone: (cell: Cell) => boolean = () => false,
) => {
  const spans: Array<Span> = []
  let open: Span | undefined
  let x = padding
  for (const cell of row) {
    const attributes = attributesOf(cell)
    const width = cell.width * cellWidth
    if (open && open.attributes === attributes && !alone(cell)) {
      open.width += width
      open.text += cell.text
    } else {
      open = attributes ? { x, width, text: cell.text, attributes } : undefined
      if (open) spans.push(open)
      if (alone(cell)) open = undefined
    }
    x += width
  }
  return spans
}

/** Box-drawing lines by their arms (left, right, up, down). A font's own would leave gaps between the rows. */
const arms: Record<string, string | undefined> = {
  "─": "lr",
  "│": "ud",
  "┌": "rd",
  "╭": "rd",
  "┐": "ld",
  "╮": "ld",
  "└": "ru",
  "╰": "ru",
  "┘": "lu",
  "╯": "lu",
  "├": "rud",
  "┤": "lud",
  "┬": "lrd",
  "┴": "lru",
  "┼": "lrud",
}

const rect = (x: number, y: number, width: number, height: number, attributes: string) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}"${attributes}/>`

const drawBox = ({ x, width, text, attributes }: Span, y: number): string => {
  const has = (arm: string) => arms[text[0]!]?.includes(arm)
  const [left, right] = [has("l") ? 0 : 4, has("r") ? width : 5]
  const [top, bottom] = [has("u") ? 0 : 8, has("d") ? cellHeight : 9]
  const across = right - left > 1 ? rect(x + left, y + 8, right - left, 1, attributes) : ""
  return across + (bottom - top > 1 ? rect(x + 4, y + top, 1, bottom - top, attributes) : "")
}

const rules = [
  ["underline", baseline + 2],
  ["strikethrough", baseline - 5],
  ["overline", 0],
] as const

const isGlyph = (cell: Cell) => !cell.invisible && cell.text !== " " && cell.text !== "█" && !arms[cell.text]

const drawRow = (row: ReadonlyArray<Cell>, y: number): string => {
  const bars = (attributesOf: (cell: Cell) => string | false | undefined, top: number, height: number) =>
    spansOf(row, attributesOf).map((span) => rect(span.x, y + top, span.width, height, span.attributes))
  // Each word, and each character that may come from another font, is placed itself, so no error adds up along a row.
  const words = spansOf(
    row,
    (cell) =>
      isGlyph(cell) &&
      `${paint(cell)}${cell.bold ? ' font-weight="bold"' : ""}${cell.italic ? ' font-style="italic"' : ""}`,
    (cell) => !/^[ -~]$/.test(cell.text),
  )
  const boxes = spansOf(
    row,
    (cell) => !cell.invisible && arms[cell.text] && paint(cell),
    (cell) => cell.text !== "─",
  )
  return [
    ...bars((cell) => backgroundOf(cell) !== background && ` fill="${backgroundOf(cell)}"`, 0, cellHeight),
    ...bars((cell) => !cell.invisible && cell.text === "█" && paint(cell), 0, cellHeight),
    ...boxes.map((span) => drawBox(span, y)),
    ...words.map(({ x, width, text, attributes }) => {
      const position = /^[ -~]+$/.test(text)
        ? `x="${x}" textLength="${width}"`
        : `x="${x + width / 2}" text-anchor="middle"`
      return `<text ${position} y="${y + baseline}"${attributes}>${escape(text)}</text>`
    }),
    ...rules.flatMap(([style, top]) => bars((cell) => cell[style] && paint(cell), top, 1)),
  ].join("")
}

const drawCursor = ({ cursor, scrollback }: ScreenState): string => {
  const x = padding + cursor.x * cellWidth
  const y = padding + (scrollback + cursor.y) * cellHeight
  const attributes = ` fill="${foreground}" opacity=".6"`
  if (cursor.shape === "bar") return rect(x, y, 2, cellHeight, attributes)
  return cursor.shape === "underline"
    ? rect(x, y + cellHeight - 2, cellWidth, 2, attributes)
    : rect(x, y, cellWidth, cellHeight, attributes)
}

/** Draws a screen as a self-contained SVG picture. Read the screen with `cells: true`. */
export const toSvg = (screen: ScreenState, options: SvgOptions = {}): string => {
  if (!screen.cells) throw new TypeError("a picture needs the screen's cells; read the screen with { cells: true }")
  const width = screen.cols * cellWidth + 2 * padding
  const height = (screen.scrollback + screen.rows) * cellHeight + 2 * padding
  const parts = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"` +
      ` font-family="${fonts}" font-size="${fontSize}" style="font-variant-ligatures:none">`,
    screen.title && `<title>${escape(screen.title)}</title>`,
    `<rect width="${width}" height="${height}" rx="6" fill="${background}"/>`,
    ...screen.cells.map((row, y) => drawRow(row, padding + y * cellHeight)),
    screen.cursor.visible && options.cursor !== false && drawCursor(screen),
    "</svg>",
  ]
  return `${parts.filter(Boolean).join("\n")}\n`
}
