import type { Size } from "../types.ts"
import { Line, reach } from "./line.ts"
import { endOf, Row, type Run } from "./row.ts"

const blankRows = (count: number) => Array.from({ length: count }, () => new Row())
const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(value, high))

/**
 * A screen without colours, on which each character knows the byte that printed it. It hands each changed line to
 * `onLine` before any of it is lost: overwritten, erased or scrolled away.
 */
export class Sheet {
  cols: number
  rows: Array<Row>
  /** `x` is `cols` while a wrap is pending. */
  x = 0
  y = 0
  top = 0
  bottom: number
  autowrap = true
  inserting = false
  editingSince: number | undefined
  /** How many rows have left the top of the whole screen. */
  scrolled = 0
  readonly #onLine: (line: Line) => void
  /** The rows of the top line that have scrolled off, and the line before it. */
  #hidden: Array<Row> = []
  #gone: object | undefined
  #moved = false

  constructor(size: Size, onLine: (line: Line) => void) {
    this.cols = size.cols
    this.rows = blankRows(size.rows)
    this.bottom = size.rows - 1
    this.#onLine = onLine
  }

  /** Negative rows are the hidden ones. */
  #at(y: number): Row | undefined {
    return y < 0 ? this.#hidden.at(y) : this.rows[y]
  }

  get row(): Row {
    return (this.rows[this.y] ??= new Row())
  }

  #startOf(y: number): number {
    while (this.#at(y)?.wrapped && this.#at(y - 1)) y--
    return y
  }

  /** Hands over the line through row `y`, and gives its last row. */
  #read(y: number, end?: number): number {
    const first = this.#startOf(y)
    // An echo is followed from the top down.
    let top = first
    while (this.#at(top - 1)?.unread !== undefined) top--
    this.flush(top, first)
    const rows: Array<Row> = []
    for (let row = this.#at(first); row && (rows.length === 0 || row.wrapped); row = this.#at(first + rows.length))
      rows.push(row)
    const { id = this, wrapped } = rows[0] ?? {}
    const changed = rows.findIndex((row) => row.unread !== undefined)
    const from = Math.max(0, (changed < 0 ? rows.length - 1 : changed) - Math.ceil(reach / this.cols))
    const before = this.#at(first - 1) ? this.#at(this.#startOf(first - 1))?.id : this.#gone
    const cursor = end === undefined ? { row: this.row, x: this.x } : undefined
    for (const row of rows) row.unread = undefined
    const above = wrapped || from > 0 ? undefined : before
    this.#onLine(
      new Line(id, rows.slice(from), { cols: this.cols, above, end, cursor, editingSince: this.editingSince }),
    )
    return first + rows.length - 1
  }

  /** Hands over each line that has changed, from the top. */
  flush(from = -this.#hidden.length, to = this.rows.length): void {
    for (let y = from; y < to; y++) if (this.#at(y)?.unread !== undefined) y = this.#read(y)
  }

  /** Whether changing a row from this column would spoil text that has not been read, or what leads up to it. */
  #wouldSpoil(y: number, from: number): boolean {
    const row = this.rows[y]
    if (!row || from >= row.width) return false
    for (let below = y + 1; this.rows[below]?.wrapped; below++) if (this.rows[below]?.unread !== undefined) return true
    return row.hasUnread(from)
  }

  moveTo(x: number, y: number): void {
    this.x = clamp(x, 0, this.cols - 1)
    this.y = clamp(y, 0, this.rows.length - 1)
    this.#moved = true
  }

  /** Makes room for a character of this width, wrapping if need be, and says how many columns are left. */
  room(width: number): number {
    if (this.x + width > this.cols) {
      if (this.autowrap) {
        this.x = 0
        this.down(true)
      } else this.x = Math.max(0, this.cols - width)
    }
    return this.cols - this.x
  }

  /** Prints a run that fits at the cursor. */
  put(run: Run): void {
    const { row, x } = this
    if (this.inserting) this.shift(run.width)
    if (this.#wouldSpoil(this.y, x)) this.#read(this.y)
    if (this.#moved && row.runs.length > 0) row.redrawn = true
    // Marks that pile up on one character without end are dropped.
    if (row.runs.length < 4 * this.cols) row.replace(x, x + run.width, run)
    row.unread = Math.min(row.unread ?? Infinity, endOf(run, 0) - 1)
    this.x += run.width
    this.#moved = false
  }

  lineFeed(offset: number): void {
    const next = this.rows[this.y + 1]
    if (next?.wrapped) {
      this.flush(this.y, this.y + 2)
      next.wrapped = false
    }
    this.#read(this.y, offset)
    this.x = Math.min(this.x, this.cols - 1)
    this.down(false)
  }

  down(wrapped: boolean): void {
    if (this.y === this.bottom) this.scroll(this.top, 1, wrapped)
    else this.y = Math.min(this.y + 1, this.rows.length - 1)
    this.row.wrapped = wrapped
    this.#moved ||= !wrapped
  }

  /** Moves the rows from `top` to the region's bottom up by `count`, or down if it is negative. */
  scroll(top: number, count: number, wrapping = false): void {
    const { rows, bottom } = this
    if (top === 0 && count === 1) return this.#scrollOff(wrapping)
    const n = Math.min(Math.abs(count), bottom - top + 1)
    const lost = count > 0 ? top : bottom - n + 1
    this.flush(lost, lost + n)
    for (const row of rows.splice(lost, n)) row.runs = []
    rows.splice(count > 0 ? bottom - n + 1 : top, 0, ...blankRows(n))
  }

  #scrollOff(wrapping: boolean): void {
    const { rows } = this
    const goesOn = this.bottom === 0 ? wrapping : rows[1]?.wrapped
    if (!goesOn) {
      this.flush(-this.#hidden.length, 1)
      this.#gone = this.#at(this.#startOf(0))?.id
      if (this.#hidden.length > 0) this.#hidden = []
    } else if (this.#hidden.length * this.cols >= 2 * reach) {
      this.flush(-this.#hidden.length, 1)
      const [first] = this.#hidden.splice(0, Math.floor(reach / this.cols))
      if (first && this.#hidden[0]) this.#hidden[0].id = first.id
    }
    const row = rows.shift()
    if (goesOn && row) this.#hidden.push(row)
    rows.splice(this.bottom, 0, new Row())
    if (this.bottom === rows.length - 1) this.scrolled++
  }

  erase(y: number, from: number, to: number): void {
    const row = this.rows[y]
    if (!row) return
    if (this.#wouldSpoil(y, from)) this.#read(y)
    row.replace(from, to)
    if (from > 0 || to < this.cols) return
    const { wrapped } = row
    row.wrapped = row.redrawn = false
    // The line above now ends sooner, so an echo in it goes on here.
    if (wrapped && this.rows[y - 1]?.width) this.#read(y - 1)
  }

  /** Inserts blanks at the cursor, or deletes characters there if `count` is negative. */
  shift(count: number): void {
    const { row, cols } = this
    const x = Math.min(this.x, cols - 1)
    if (count > 0) this.erase(this.y, Math.max(x, cols - count), Infinity)
    else if (this.#wouldSpoil(this.y, x)) this.#read(this.y)
    row.replace(x, count > 0 ? x : x - count, undefined, count)
    row.redrawn = true
  }

  /** Puts other rows on the screen, and gives the old ones. */
  swap(rows: Array<Row> = []): Array<Row> {
    this.flush()
    const old = this.rows
    this.rows = old.map((_, y) => rows[y] ?? new Row())
    this.#hidden = []
    return old
  }

  /** Text is not wrapped anew: what is there has been read already. */
  resize({ cols, rows }: Size): void {
    if (cols === this.cols && rows === this.rows.length) return
    this.flush()
    const dropped = Math.max(0, this.y - rows + 1)
    this.rows = Array.from({ length: rows }, (_, y) => this.rows[y + dropped] ?? new Row())
    for (const row of this.rows) row.replace(cols, Infinity)
    this.#hidden = []
    this.cols = cols
    this.top = 0
    this.bottom = rows - 1
    this.moveTo(this.x, this.y - dropped)
  }

  /** Makes all that is on the screen old. Painting it again is not news, on the cursor's row only if `cursorToo`. */
  age(cursorToo: boolean): void {
    this.flush()
    for (const row of this.rows) {
      row.redrawn = false
      row.before = cursorToo || row !== this.row ? row.text.trimEnd() || undefined : undefined
    }
    this.#moved = false
  }
}
