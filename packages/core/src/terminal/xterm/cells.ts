// Reads xterm's packed cells.
import { defaultPen, type Pen, type Row, type Run, type Style } from "../emulator/grid.ts"
import type { Color } from "../types.ts"
import {
  CODE,
  COLOR,
  COMBINED,
  type Extended,
  EXTENDED,
  GUARDED,
  type Line,
  UNDERLINE_SHIFT,
  WIDTH_SHIFT,
} from "./internals.ts"

/** Each style's name, SGR parameter, word and bit. */
const flags = [
  ["bold", 1, "fg", 0x8000000],
  ["dim", 2, "bg", 0x8000000],
  ["italic", 3, "bg", 0x4000000],
  ["underline", 4, "fg", 0x10000000],
  ["blink", 5, "fg", 0x20000000],
  ["inverse", 7, "fg", 0x4000000],
  ["invisible", 8, "fg", 0x40000000],
  ["strikethrough", 9, "fg", 0x80000000],
  ["overline", 53, "bg", 0x40000000],
] as const

/** `base` is 30 for text, 40 for the background and 50 for the underline. */
const unpackColor = (word: number, base: number): { readonly color: Color; readonly sgr: string } | undefined => {
  const mode = (word >>> 24) & 3
  const index = word & 0xff
  if (mode === 0) return undefined
  if (mode === 1) return { color: index, sgr: `${index < 8 ? base + index : base + 52 + index}` }
  if (mode === 2) return { color: index, sgr: `${base + 8};5;${index}` }
  const color = `#${(word & 0xffffff).toString(16).padStart(6, "0")}`
  return { color, sgr: `${base + 8};2;${(word >>> 16) & 0xff};${(word >>> 8) & 0xff};${index}` }
}

const unpackPen = (words: { fg: number; bg: number }, extended: Extended | undefined): Pen => {
  const style: { -readonly [K in keyof Style]: Style[K] } = {}
  const sgr: Array<string | number> = []
  const underlineStyle = ((extended?._ext ?? 0) >>> UNDERLINE_SHIFT) & 7
  for (const [name, parameter, word, bit] of flags) {
    if (!(words[word] & bit)) continue
    style[name] = true
    sgr.push(name === "underline" && underlineStyle > 1 ? `4:${underlineStyle}` : parameter)
  }
  const fg = unpackColor(words.fg, 30)
  const bg = unpackColor(words.bg, 40)
  // xterm writes "no colour" as all ones.
  const underline = extended && extended.underlineColor !== COLOR ? unpackColor(extended.underlineColor, 50) : undefined
  if (fg) style.fg = fg.color
  if (bg) style.bg = bg.color
  for (const color of [fg, bg, underline]) if (color) sgr.push(color.sgr)
  return { sgr: sgr.join(";"), style, guarded: (words.bg & GUARDED) !== 0, link: extended?.urlId || "" }
}

/** Pens by background and foreground word. It is emptied when full, since a picture can have a pen for each cell. */
const pens = new Map<number, Map<number, Pen>>()
let cachedPens = 0

export const penOf = (fg: number, bg: number, extended?: Extended): Pen => {
  if (extended) return unpackPen({ fg, bg }, extended)
  if (fg === 0 && bg === 0) return defaultPen
  let pen = pens.get(bg)?.get(fg)
  if (pen) return pen
  if (cachedPens++ % 4096 === 0) pens.clear()
  pen = unpackPen({ fg, bg }, undefined)
  pens.set(bg, (pens.get(bg) ?? new Map<number, Pen>()).set(fg, pen))
  return pen
}

export const readRow = (line: Line, cols: number): Row => {
  const data = line._data
  const runs: Array<Run> = []
  /** 0 for an empty cell, and for half of a wide character. */
  const widthAt = (x: number) => {
    const width = data[x * 3]! & (CODE | COMBINED) ? data[x * 3]! >>> WIDTH_SHIFT : 0
    return width === 2 && (x + 1 === cols || data[x * 3 + 3] !== 0) ? 0 : width
  }
  for (let x = 0; x < cols;) {
    const start = x
    const width = widthAt(x)
    const fg = data[x * 3 + 1]!
    const bg = data[x * 3 + 2]!
    if (width === 0) {
      while (x < cols && widthAt(x) === 0 && ((data[x * 3 + 2]! ^ bg) & COLOR) === 0) x++
      runs.push({ text: "", cells: x - start, cellWidth: 1, pen: penOf(0, bg & COLOR) })
      continue
    }
    const extended = bg & EXTENDED ? line._extendedAttrs[x] : undefined
    const codes: Array<number> = []
    while (x < cols && data[x * 3 + 1] === fg && data[x * 3 + 2] === bg && !(data[x * 3]! & COMBINED)) {
      if (widthAt(x) !== width || (extended && line._extendedAttrs[x] !== extended)) break
      codes.push(data[x * 3]! & CODE)
      x += width
    }
    if (x === start) x += width
    const text = codes.length === 0 ? line.getString(start) : String.fromCodePoint(...codes)
    runs.push({ text, cells: codes.length || 1, cellWidth: width, pen: penOf(fg, bg, extended) })
  }
  return { runs, wrapped: line.isWrapped }
}
