import { decode, makeTokenizer, paramsOf, type Sequence } from "../parser/tokenizer.ts"
import type { Size } from "../types.ts"
import { widthOf } from "../width.ts"
import type { Line } from "./line.ts"
import { noOffset, type Row } from "./row.ts"
import { Sheet } from "./sheet.ts"

/** What a real screen showed at some moment. */
export interface Picture {
  readonly cols: number
  /** Every row, right-trimmed. */
  readonly lines: ReadonlyArray<string>
  readonly cursor: { readonly x: number; readonly y: number }
}

const lineDrawing = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"
const alternateScreens = [47, 1047, 1049]
const bracketedPaste = 2004

const bytesOf = (code: number) => (code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4)

/** Draws a program's output on a `Sheet`. It knows the sequences that place, move and erase text, and no others. */
export class Typesetter {
  readonly sheet: Sheet
  readonly #tokenizer
  #base: number
  #saved = { x: 0, y: 0 }
  #main: Array<Row> | undefined
  #drawing = false
  /** The last thing done was to send the cursor home. */
  #homed = false
  #last = ""

  /** `offset` is that of the first byte to come. */
  constructor(size: Size, offset: number, onLine: (line: Line) => void) {
    this.sheet = new Sheet(size, onLine)
    this.#base = offset
    this.#tokenizer = makeTokenizer({
      text: (data, start, end, after) => this.#text(decode(data, start, end), end - start, this.#base + after),
      control: (code, after) => this.#control(code, this.#base + after),
      sequence: (sequence, after) => {
        if (sequence.kind === "esc") this.#escape(sequence.id, this.#base + after)
        else if (sequence.kind === "csi" && sequence.id !== "m") this.#csi(sequence, this.#base + after)
        this.#homed = sequence.id === "H" && this.sheet.x + this.sheet.y === 0
      },
    })
  }

  write(data: Uint8Array): void {
    this.#tokenizer.push(data)
  }

  /** Whether text is drawn as it is sent, and none is lost at the right edge. */
  get isPlain(): boolean {
    return this.sheet.autowrap && !this.#drawing
  }

  /** Counts bytes that will not be written. */
  skip(bytes: number): void {
    this.#base += bytes
  }

  /** Brings the sheet into line with the real screen. Rows that agree keep their offsets. */
  adopt({ cols, lines, cursor }: Picture): void {
    const { sheet } = this
    sheet.resize({ cols, rows: lines.length })
    sheet.flush()
    const { autowrap, inserting } = sheet
    sheet.autowrap = sheet.inserting = false
    sheet.rows.forEach((row, y) => {
      const text = lines[y] ?? ""
      if (row.text.trimEnd() === text) return
      row.runs = []
      row.before = undefined
      sheet.moveTo(0, y)
      this.#print(text, noOffset, false)
      row.unread = undefined
    })
    sheet.moveTo(cursor.x, cursor.y)
    Object.assign(sheet, { autowrap, inserting, x: cursor.x })
  }

  #text(text: string, bytes: number, end: number): void {
    this.#last = text
    this.#homed = false
    if (text.length !== bytes) return this.#print(text, end - bytes, true)
    const shown = this.#drawing ? text.replace(/[`-~]/g, (each) => lineDrawing.charAt(each.charCodeAt(0) - 0x60)) : text
    this.#narrow(shown, end - bytes, 1)
  }

  #narrow(text: string, offset: number, step: number): void {
    const { sheet } = this
    for (let at = 0; at < text.length;) {
      const width = Math.min(sheet.room(1), text.length - at)
      sheet.put({
        col: sheet.x,
        width,
        text: text.slice(at, at + width),
        offset: offset + at * step,
        step,
        whole: false,
      })
      at += width
    }
  }

  /** Unless `counted`, every character gets `offset` itself. */
  #print(text: string, offset: number, counted: boolean): void {
    const { sheet } = this
    const isNarrow = (code: number) => code < 0x300 || (code < 0xd800 && widthOf(code) === 1)
    for (let at = 0; at < text.length;) {
      const code = text.codePointAt(at) ?? 0
      const step = counted ? bytesOf(code) : 0
      let end = at + (code > 0xffff ? 2 : 1)
      if (isNarrow(code)) {
        while (end < text.length && isNarrow(text.charCodeAt(end)) && bytesOf(text.charCodeAt(end)) === bytesOf(code))
          end++
        this.#narrow(text.slice(at, end), offset, step)
        offset += step * (end - at)
      } else {
        const width = widthOf(code)
        sheet.room(width)
        sheet.put({ col: sheet.x, width, text: text.slice(at, end), offset, step, whole: true })
        offset += step
      }
      at = end
    }
  }

  #control(code: number, offset: number): void {
    const { sheet } = this
    if (code === 0x0d) sheet.moveTo(0, sheet.y)
    else if (code >= 0x0a && code <= 0x0c) sheet.lineFeed(offset)
    else if (code === 0x08) sheet.moveTo(Math.min(sheet.x, sheet.cols - 1) - 1, sheet.y)
    else if (code === 0x09 && sheet.x < sheet.cols) sheet.moveTo((sheet.x | 7) + 1, sheet.y)
  }

  #escape(id: string, offset: number): void {
    const { sheet } = this
    if (id === "7") this.#saved = { x: sheet.x, y: sheet.y }
    else if (id === "8") sheet.moveTo(this.#saved.x, this.#saved.y)
    else if (id === "D") sheet.lineFeed(offset)
    else if (id === "E") [0x0d, 0x0a].forEach((code) => this.#control(code, offset))
    else if (id === "M" && sheet.y === sheet.top) sheet.scroll(sheet.top, -1)
    else if (id === "M") sheet.moveTo(sheet.x, sheet.y - 1)
    else if (id.startsWith("(")) this.#drawing = id === "(0"
    else if (id === "c") {
      this.#eraseScreen(2)
      Object.assign(sheet, { top: 0, bottom: sheet.rows.length - 1, autowrap: true, inserting: false })
      sheet.moveTo(0, 0)
    }
  }

  #eraseScreen(which: number): void {
    const { sheet } = this
    const { x, y } = sheet
    if (which > 2) return
    sheet.flush()
    const all = which === 2 || (which === 0 && this.#homed)
    sheet.rows.forEach((_, at) => {
      if (all || (which === 0 ? at > y : at < y)) sheet.erase(at, 0, Infinity)
      else if (at === y) sheet.erase(at, which === 0 ? x : 0, which === 0 ? Infinity : x + 1)
    })
    // After a clear screen, the same text in the same place is news.
    if (all) for (const row of sheet.rows) row.before = undefined
  }

  #mode(mode: number, on: boolean, offset: number): void {
    const { sheet } = this
    if (mode === 7) sheet.autowrap = on
    if (mode !== bracketedPaste && !alternateScreens.includes(mode)) return
    sheet.flush()
    sheet.editingSince = on ? offset : undefined
    if (mode === bracketedPaste) return
    if (mode === 1049) this.#escape(on ? "7" : "8", offset)
    const old = sheet.swap(on ? undefined : this.#main)
    this.#main = on ? (this.#main ?? old) : undefined
  }

  #csi(sequence: Sequence, offset: number): void {
    const { sheet } = this
    const params = paramsOf(sequence)
    const [first, second = 0] = params
    const n = first || 1
    const { y, top, bottom } = sheet
    const x = Math.min(sheet.x, sheet.cols - 1)
    const up = Math.max(y - n, y >= top ? top : 0)
    const down = y <= bottom ? Math.min(y + n, bottom) : y + n
    switch (sequence.id) {
      case "A":
        return sheet.moveTo(x, up)
      case "B":
      case "e":
        return sheet.moveTo(x, down)
      case "C":
      case "a":
        return sheet.moveTo(x + n, y)
      case "D":
        return sheet.moveTo(x - n, y)
      case "E":
        return sheet.moveTo(0, down)
      case "F":
        return sheet.moveTo(0, up)
      case "G":
      case "`":
        return sheet.moveTo(n - 1, y)
      case "d":
        return sheet.moveTo(x, n - 1)
      case "H":
      case "f":
        return sheet.moveTo(second - 1, n - 1)
      case "J":
        return this.#eraseScreen(first)
      case "K":
        return sheet.erase(y, first === 0 ? sheet.x : 0, first === 1 ? x + 1 : Infinity)
      case "X":
        return sheet.erase(y, x, x + n)
      case "@":
        return sheet.shift(Math.min(n, sheet.cols))
      case "P":
        return sheet.shift(-n)
      case "L":
      case "M":
        if (y < top || y > bottom) return
        sheet.scroll(y, sequence.id === "L" ? -n : n)
        return sheet.moveTo(0, y)
      case "S":
        return sheet.scroll(top, n)
      case "T":
        return sheet.scroll(top, -n)
      case "b":
        return this.#print((/.$/u.exec(this.#last.slice(-2))?.[0] ?? "").repeat(Math.min(n, sheet.cols)), offset, false)
      case "r": {
        const last = Math.min(second || Infinity, sheet.rows.length)
        if (last <= n) return
        Object.assign(sheet, { top: n - 1, bottom: last - 1 })
        return sheet.moveTo(0, 0)
      }
      case "s":
        return this.#escape("7", offset)
      case "u":
        return this.#escape("8", offset)
      case "h":
      case "l":
        if (params.includes(4)) sheet.inserting = sequence.id === "h"
        return
      case "?h":
      case "?l":
        for (const mode of params) this.#mode(mode, sequence.id === "?h", offset)
    }
  }
}

/** How many rows this output scrolls off a screen. */
export const scrollsOf = (picture: Picture, chunks: Iterable<Uint8Array>): number => {
  const typesetter = new Typesetter({ cols: picture.cols, rows: picture.lines.length }, 0, () => {})
  typesetter.sheet.moveTo(picture.cursor.x, picture.cursor.y)
  for (const chunk of chunks) typesetter.write(chunk)
  return typesetter.sheet.scrolled
}
