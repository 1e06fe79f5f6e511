import { endOf, noOffset, type Row, type Run } from "./row.ts"

/** How far back a match can begin, in characters: within a long line, or over several lines. */
export const reach = 4096

/** What the grid knows of a line, beside its rows. */
interface Surroundings {
  readonly cols: number
  /** The `id` of the line above. */
  readonly above: object | undefined
  /** The offset past the line feed that finished it. */
  readonly end: number | undefined
  /** The cursor, if it is on this line. */
  readonly cursor: { readonly row: Row; readonly x: number } | undefined
  /** Where the program turned on bracketed paste or the alternate screen, if either is on. */
  readonly editingSince: number | undefined
}

/** A logical line (its wrapped rows joined) as it stood at one moment. Each character knows its offset. */
export class Line {
  readonly id: object
  readonly above: object | undefined
  readonly end: number | undefined
  readonly editingSince: number | undefined
  readonly rows: ReadonlyArray<Row>
  /** It ends in a line feed if the line is finished. */
  readonly text: string
  /** The cursor's index in `text`. */
  readonly cursor: number | undefined
  readonly redrawn: boolean
  /** It was only painted again, as it had been before the wait's output began. */
  readonly repainted: boolean
  readonly #runs: Array<Run> = []
  readonly #starts: Array<number> = []

  constructor(id: object, rows: ReadonlyArray<Row>, around: Surroundings) {
    let text = ""
    for (const row of rows) {
      // One column short is the gap that a wide character leaves when it does not fit.
      const fill = row === rows.at(-1) || row.width === around.cols - 1 ? 0 : around.cols
      const x = around.cursor?.row === row ? around.cursor.x : -1
      if (x >= 0) this.cursor = text.length
      for (const run of row.filled(fill)) {
        if (run.col < x) this.cursor = text.length + (run.whole ? run.text.length : Math.min(run.width, x - run.col))
        this.#runs.push(run)
        this.#starts.push(text.length)
        text += run.text
      }
      if (row.before !== undefined && !row.before.startsWith(row.text.trimEnd())) row.before = undefined
    }
    this.id = id
    this.rows = rows
    this.above = around.above
    this.end = around.end
    this.editingSince = around.editingSince
    this.text = around.end === undefined ? text : `${text}\n`
    this.redrawn = rows.some((row) => row.redrawn)
    this.repainted = rows.every((row) => row.before !== undefined) && text.trim() !== ""
  }

  /** The offset past the bytes that printed the character at this index. */
  offsetAt(index: number): number {
    if (this.end !== undefined && index === this.text.length - 1) return this.end
    let [low, high] = [0, this.#starts.length]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if ((this.#starts[middle] ?? 0) <= index) low = middle
      else high = middle
    }
    const run = this.#runs[low]
    return run ? endOf(run, index - (this.#starts[low] ?? 0)) : noOffset
  }

  /** The stretches of the text that were printed past `after` and up to `until`. */
  *printedBetween(after: number, until: number): Generator<{ readonly from: number; readonly to: number }> {
    for (const [index, run] of this.#runs.entries()) {
      if (endOf(run) <= after || endOf(run, 0) > until) continue
      const start = this.#starts[index] ?? 0
      const count = (offset: number) => Math.min(Math.max(0, Math.floor((offset - run.offset) / run.step)), run.width)
      const isWhole = run.whole || run.step === 0
      yield { from: start + (isWhole ? 0 : count(after)), to: start + (isWhole ? run.text.length : count(until)) }
    }
  }

  /** The index after the last character that was printed at or before `offset`. */
  firstAfter(offset: number): number {
    const last = this.#runs.findLastIndex((run) => endOf(run) <= offset && (run.step > 0 || run.text.trim() !== ""))
    return last < 0 ? 0 : (this.#starts[last] ?? 0) + (this.#runs[last]?.text.length ?? 0)
  }
}
