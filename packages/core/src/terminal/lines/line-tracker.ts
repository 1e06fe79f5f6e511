import { Line, maxMatchLength } from "./line.ts"
import { endOf, rightOf, type Row } from "./row.ts"
import type { TextScreen } from "./text-screen.ts"

/** Reports each changed line of a screen before any of it is lost: overwritten, erased or scrolled away. */
export class LineTracker {
  readonly #screen: Readonly<TextScreen>
  readonly #onLine: (line: Line) => void
  /** The rows of the top line that have scrolled off. Their numbers are negative. */
  #hidden: Array<Row> = []
  /** The `id` of the last line that scrolled off completely. */
  #gone: object | undefined

  constructor(screen: TextScreen, onLine: (line: Line) => void) {
    this.#screen = screen
    this.#onLine = onLine
  }

  #at(y: number): Row | undefined {
    return y < 0 ? this.#hidden.at(y) : this.#screen.rows[y]
  }

  #startOf(y: number): number {
    while (this.#at(y)?.wrapped && this.#at(y - 1)) y--
    return y
  }

  /** Reports the line through row `y`, and gives its last row. `end` is the offset of a line feed that finishes it. */
  report(y: number, end?: number): number {
    const { cols, row: cursorRow, x, editingSince } = this.#screen
    const first = this.#startOf(y)
    // Changed lines just above go first, because an echo is followed from the top down.
    let top = first
    while (this.#at(top - 1)?.unreported !== undefined) top--
    this.flush(top, first)
    const rows = [this.#at(first)!]
    for (let row; (row = this.#at(first + rows.length))?.wrapped;) rows.push(row)
    const { id, wrapped } = rows[0]!
    // Rows too far above the change to be in a match with it are left out, so that a long line stays cheap.
    const changed = rows.findIndex((row) => row.unreported !== undefined)
    const from = Math.max(0, (changed < 0 ? rows.length - 1 : changed) - Math.ceil(maxMatchLength / cols))
    const previous = this.#at(first - 1) ? this.#at(this.#startOf(first - 1))?.id : this.#gone
    const isCut = wrapped || from > 0
    const above = isCut ? undefined : previous
    const cursor = end === undefined ? { row: cursorRow, x } : undefined
    for (const row of rows) row.unreported = undefined
    this.#onLine(new Line(rows.slice(from), { id, above, isCut, end, editingSince, cols, cursor }))
    return first + rows.length - 1
  }

  /** Reports each line that has changed, from the top. */
  flush(from = -this.#hidden.length, to = this.#screen.rows.length): void {
    for (let y = from; y < to; y++) if (this.#at(y)?.unreported !== undefined) y = this.report(y)
  }

  /**
   * Reports the line through row `y` if an edit from column `from` would destroy unreported text, or the text that
   * leads up to it.
   */
  beforeEdit(y: number, from: number): void {
    const { rows } = this.#screen
    const { segments, width, unreported = Infinity } = rows[y]!
    if (from >= width) return
    let spoils = segments.some((segment) => rightOf(segment) > from && endOf(segment) > unreported)
    for (let below = y + 1; !spoils && rows[below]?.wrapped; below++) spoils = rows[below]!.unreported !== undefined
    if (spoils) this.report(y)
  }

  /** Keeps the top row if its line goes on, because a match may begin in it. Otherwise that line is reported. */
  beforeScrollOff(goesOn: boolean): void {
    const { cols, rows } = this.#screen
    if (!goesOn) {
      this.flush(-this.#hidden.length, 1)
      this.#gone = this.#at(this.#startOf(0))?.id
      if (this.#hidden.length > 0) this.#hidden = []
      return
    }
    if (this.#hidden.length * cols >= 2 * maxMatchLength) {
      this.flush(-this.#hidden.length, 1)
      const [first] = this.#hidden.splice(0, Math.floor(maxMatchLength / cols))
      if (first && this.#hidden[0]) this.#hidden[0].id = first.id
    }
    this.#hidden.push(rows[0]!)
  }

  /** Reports every changed line, and forgets the hidden rows, which the screen's next rows will not continue. */
  beforeNewRows(): void {
    this.flush()
    this.#hidden = []
  }
}
