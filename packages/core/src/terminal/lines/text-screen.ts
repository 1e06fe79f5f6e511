import type { Size } from "../types.ts"
import type { LineTracker } from "./line-tracker.ts"
import { endOf, noOffset, Row, type Segment } from "./row.ts"

/** What the real screen showed at some moment. */
export interface TextSnapshot {
  readonly cols: number
  /** Every row, right-trimmed. */
  readonly lines: ReadonlyArray<string>
  readonly cursor: { readonly x: number; readonly y: number }
}

/** What the characters from `` ` `` to `~` stand for in DEC's line-drawing set. */
const lineDrawing = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"
const toLineDrawing = (text: string) => text.replace(/[`-~]/g, (each) => lineDrawing.charAt(each.charCodeAt(0) - 0x60))

const bytesOf = (code: number) => (code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4)
const isSurrogate = (unit: number) => unit >= 0xd800 && unit < 0xe000
const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(value, high))
const blankRows = (count: number) => Array.from({ length: count }, () => new Row())
const defaultModes = { autowrap: true, inserting: false, lineDrawing: false }

/** Rows of text and a cursor. Unlike on the emulator's screen, each character knows the bytes that printed it. */
export class TextScreen {
  cols: number
  rows: Array<Row>
  /** `x` is `cols` while a wrap is pending. */
  x = 0
  y = 0
  modes = { ...defaultModes }
  /** The offset at which the program turned on bracketed paste or the alternate screen, if either is on. */
  editingSince: number | undefined
  /** How many rows have left the top of the whole screen. */
  scrolled = 0
  tracker: LineTracker | undefined
  /** The colours and styles of the text to come, as SGR parameters. */
  pen = ""
  /** The most columns that one sequence may add, so that a few bytes cannot make much work. */
  readonly maxAdded: number = Infinity
  /** Autowrap cannot be turned off, so no text is lost at the right edge. */
  protected readonly alwaysWraps: boolean = false
  /** The first and last row of the scrolling region. */
  #top = 0
  #bottom: number
  /** The main screen's rows, while the alternate screen is shown. */
  #main: Array<Row> | undefined
  /** The cursor was moved since text was last printed. */
  #moved = false
  /** The code point of the last character, or 0 if that character was narrow. */
  #previous = 0
  readonly #widthOf: (code: number, previous?: number) => number

  constructor(size: Size, widthOf: (code: number, previous?: number) => number) {
    this.cols = size.cols
    this.rows = blankRows(size.rows)
    this.#bottom = size.rows - 1
    this.#widthOf = widthOf
  }

  /** The cursor's row. A log's screen has only one row, whatever `y` is. */
  get row(): Row {
    return this.rows[Math.min(this.y, this.rows.length - 1)]!
  }

  moveToColumn(x: number): void {
    this.x = clamp(x, 0, this.cols - 1)
    this.#moved = true
  }

  moveToRow(y: number): void {
    this.y = clamp(y, 0, this.rows.length - 1)
    this.moveToColumn(this.x)
  }

  moveTo(x: number, y: number): void {
    this.moveToRow(y)
    this.moveToColumn(x)
  }

  /** Moves up if `count` is negative. The cursor does not leave the scrolling region. */
  moveDown(count: number): void {
    const { y } = this
    this.moveToRow(clamp(y + count, y >= this.#top ? this.#top : 0, y <= this.#bottom ? this.#bottom : Infinity))
  }

  tab(): void {
    if (this.x < this.cols) this.moveToColumn((this.x | 7) + 1)
  }

  /**
   * Prints text that took up `bytes` bytes of output from `offset` on. With 0 bytes, every character gets `offset`
   * itself.
   */
  print(text: string, offset: number, bytes: number): void {
    if (bytes === text.length) return this.#printNarrow(text, offset, 1)
    const isNarrow = (code: number) => code < 0x300 || (!isSurrogate(code) && this.#widthOf(code, this.#previous) === 1)
    const stepOf = (code: number) => (bytes === 0 ? 0 : bytesOf(code))
    for (let at = 0, end; at < text.length; at = end) {
      const code = text.codePointAt(at)!
      const step = stepOf(code)
      end = at + (code > 0xffff ? 2 : 1)
      if (isNarrow(text.charCodeAt(at))) {
        while (end < text.length && stepOf(text.charCodeAt(end)) === step && isNarrow(text.charCodeAt(end))) end++
        this.#printNarrow(text.slice(at, end), offset, step)
        offset += step * (end - at)
      } else {
        const width = this.#widthOf(code, this.#previous)
        this.#makeRoom(width)
        this.#put({ col: this.x, width, text: text.slice(at, end), offset, step, whole: true, pen: this.pen })
        this.#previous = code
        offset += step
      }
    }
  }

  #printNarrow(text: string, offset: number, step: number): void {
    if (this.modes.lineDrawing) text = toLineDrawing(text)
    for (let at = 0, width; at < text.length; at += width) {
      this.#makeRoom(1)
      width = Math.min(this.cols - this.x, text.length - at)
      const part = text.slice(at, at + width)
      this.#put({ col: this.x, width, text: part, offset: offset + at * step, step, whole: false, pen: this.pen })
    }
  }

  #makeRoom(width: number): void {
    if (this.x + width <= this.cols) return
    const wraps = this.modes.autowrap || this.alwaysWraps
    this.x = wraps ? 0 : Math.max(0, this.cols - width)
    if (wraps) this.nextRow(true)
  }

  #put(segment: Segment): void {
    const { row, x } = this
    if (this.modes.inserting) this.shift(segment.width)
    this.tracker?.beforeEdit(this.y, x)
    if (this.#moved && row.segments.length > 0) row.redrawn = true
    // Combining marks that pile up on one character without end are dropped.
    if (row.segments.length < 4 * this.cols) row.replace(x, x + segment.width, segment)
    if (this.tracker) row.unreported = Math.min(row.unreported ?? Infinity, endOf(segment, 0) - 1)
    this.x += segment.width
    this.#previous = 0
    this.#moved = false
  }

  lineFeed(offset: number): void {
    const next = this.rows[this.y + 1]
    if (next?.wrapped) {
      this.tracker?.flush(this.y, this.y + 2)
      next.wrapped = false
    }
    this.tracker?.report(this.y, offset)
    this.moveToColumn(this.x)
    this.nextRow(false)
  }

  protected nextRow(wrapped: boolean): void {
    if (this.y === this.#bottom) this.scroll(1, this.#top, wrapped)
    else this.y = Math.min(this.y + 1, this.rows.length - 1)
    this.row.wrapped = wrapped
  }

  reverseLineFeed(): void {
    if (this.y === this.#top) this.scroll(-1)
    else this.moveDown(-1)
  }

  /** Moves the rows from `top` to the region's bottom up by `count`, or down if it is negative. */
  scroll(count: number, top = this.#top, wrapping = false): void {
    const { rows } = this
    const bottom = this.#bottom
    if (top === 0 && count === 1) {
      this.tracker?.beforeScrollOff(bottom === 0 ? wrapping : rows[1]!.wrapped)
      rows.shift()
      rows.splice(bottom, 0, new Row())
      if (bottom === rows.length - 1) this.scrolled++
      return
    }
    const n = Math.min(Math.abs(count), bottom - top + 1)
    const lost = count > 0 ? top : bottom - n + 1
    this.tracker?.flush(lost, lost + n)
    for (const row of rows.splice(lost, n)) row.segments = []
    rows.splice(count > 0 ? bottom - n + 1 : top, 0, ...blankRows(n))
  }

  /** Deletes rows at the cursor, or inserts blank ones there if `count` is negative. */
  deleteRows(count: number): void {
    if (this.y < this.#top || this.y > this.#bottom) return
    this.scroll(count, this.y)
    this.moveToColumn(0)
  }

  setRegion(top: number, bottom: number): void {
    bottom = Math.min(bottom, this.rows.length - 1)
    if (bottom <= top) return
    this.#top = top
    this.#bottom = bottom
    this.moveTo(0, 0)
  }

  erase(from: number, to: number, y = this.y): void {
    const row = y === this.y ? this.row : this.rows[y]!
    this.tracker?.beforeEdit(y, from)
    row.replace(from, to)
    if (from > 0 || to < this.cols) return
    const { wrapped } = row
    row.wrapped = row.redrawn = false
    // The line above now ends sooner. It is reported again, so that an echo in it can be followed into this row.
    if (wrapped && this.rows[y - 1]?.width) this.tracker?.report(y - 1)
  }

  eraseScreen(part: "below" | "above" | "all"): void {
    this.tracker?.flush()
    this.rows.forEach((_, y) => {
      if (part === "all" || (part === "below" ? y > this.y : y < this.y)) this.erase(0, Infinity, y)
      else if (y === this.y) this.erase(part === "below" ? this.x : 0, part === "below" ? Infinity : this.x + 1)
    })
    // After a clear screen, the same text in the same place is new output.
    if (part === "all") for (const row of this.rows) row.oldText = undefined
  }

  /** Inserts blanks at the cursor, or deletes characters there if `count` is negative. */
  shift(count: number): void {
    const x = Math.min(this.x, this.cols - 1)
    if (count > 0) this.erase(Math.max(x, this.cols - count), Infinity)
    else this.tracker?.beforeEdit(this.y, x)
    this.row.replace(x, count > 0 ? x : x - count, undefined, count)
    this.row.redrawn = true
  }

  useAlternateScreen(on: boolean): void {
    this.tracker?.beforeNewRows()
    const { rows } = this
    const kept = on ? undefined : this.#main
    this.rows = rows.map((_, y) => kept?.[y] ?? new Row())
    this.#main = on ? (this.#main ?? rows) : undefined
  }

  reset(): void {
    this.eraseScreen("all")
    this.modes = { ...defaultModes }
    this.setRegion(0, Infinity)
    this.moveTo(0, 0)
  }

  /** Resizes without rewrapping, since the text on the screen has been reported already. */
  resize({ cols, rows }: Size): void {
    if (cols === this.cols && rows === this.rows.length) return
    this.tracker?.beforeNewRows()
    const dropped = Math.max(0, this.y - rows + 1)
    this.rows = Array.from({ length: rows }, (_, y) => this.rows[y + dropped] ?? new Row())
    for (const row of this.rows) row.replace(cols, Infinity)
    this.cols = cols
    this.#top = 0
    this.#bottom = rows - 1
    this.moveToRow(this.y - dropped)
  }

  /** Copies in what the real screen showed. Rows that already agree with the snapshot keep their offsets. */
  adopt({ cols, lines, cursor }: TextSnapshot): void {
    this.resize({ cols, rows: lines.length })
    this.tracker?.flush()
    const { modes } = this
    this.modes = { ...defaultModes, autowrap: false }
    this.rows.forEach((row, y) => {
      if (row.text.trimEnd() === lines[y]) return
      row.segments = []
      row.oldText = undefined
      this.moveTo(0, y)
      this.print(lines[y]!, noOffset, 0)
      row.unreported = undefined
    })
    this.modes = modes
    this.moveToRow(cursor.y)
    this.x = cursor.x
  }

  /**
   * Treats all text on the screen as old, so that painting it again is not new output. The cursor's row is included
   * only with `cursorRowToo`.
   */
  treatAsOld(cursorRowToo: boolean): void {
    this.tracker?.flush()
    for (const row of this.rows) {
      row.redrawn = false
      row.oldText = cursorRowToo || row !== this.row ? row.text.trimEnd() || undefined : undefined
    }
    this.#moved = false
  }
}
