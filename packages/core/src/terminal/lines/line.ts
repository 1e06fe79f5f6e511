import { endOf, firstIndex, noOffset, rightOf, type Row, type Segment } from "./row.ts"

/** How far back a match can begin, in characters: within a long line, or over several lines. */
export const maxMatchLength = 4096

/** The part of a line's text from one index up to another. */
export interface Range {
  readonly from: number
  readonly to: number
}

/** What the screen knows of a line, beside its rows. */
interface Context extends Pick<Line, "id" | "above" | "isCut" | "end" | "editingSince"> {
  readonly cols: number
  readonly cursor: { readonly row: Row; readonly x: number } | undefined
}

/** A logical line (its wrapped rows joined) as it stood at one moment. Each character knows its offset. */
export class Line {
  readonly id: object
  /** The `id` of the line above. */
  readonly above: object | undefined
  /** The line is so long that its beginning is left out. */
  readonly isCut: boolean
  /** The offset past the line feed that finished it. */
  readonly end: number | undefined
  /** The offset at which the program turned on bracketed paste or the alternate screen, if either is on. */
  readonly editingSince: number | undefined
  readonly rows: ReadonlyArray<Row>
  /** The line's text, which ends in a line feed if the line is finished. */
  readonly text: string
  /** The cursor's index in `text`, if it is on this line. */
  readonly cursor: number | undefined
  readonly redrawn: boolean
  /** The line was only painted again, with the text that it had before the wait's output began. */
  readonly repainted: boolean
  readonly #segments: Array<Segment> = []
  /** Each segment's index in `text`. */
  readonly #starts: Array<number> = []

  constructor(rows: ReadonlyArray<Row>, { id, above, isCut, end, editingSince, cols, cursor }: Context) {
    let text = ""
    for (const row of rows) {
      const x = cursor?.row === row ? cursor.x : -1
      if (x >= 0) this.cursor = text.length
      let col = 0
      for (const segment of row.segments) {
        if (segment.col > col) text += " ".repeat(segment.col - col)
        const before = segment.whole && x > segment.col ? segment.text.length : Math.min(segment.width, x - segment.col)
        if (col < x) this.cursor = text.length + before
        this.#segments.push(segment)
        this.#starts.push(text.length)
        text += segment.text
        col = rightOf(segment)
      }
      // A wrapped row is padded to its end, unless it is one short because a wide character did not fit.
      const padding = row === rows.at(-1) || col >= cols - 1 ? 0 : cols - col
      if (padding > 0 && col < x) this.cursor = text.length + x - col
      text += " ".repeat(padding)
      if (row.oldText !== undefined && !row.oldText.startsWith(row.text.trimEnd())) row.oldText = undefined
    }
    this.id = id
    this.rows = rows
    this.above = above
    this.isCut = isCut
    this.end = end
    this.editingSince = editingSince
    this.text = end === undefined ? text : `${text}\n`
    this.redrawn = rows.some((row) => row.redrawn)
    this.repainted = rows.every((row) => row.oldText !== undefined) && text.trim() !== ""
  }

  /** The offset past the bytes that printed the character at this index. */
  offsetAt(index: number): number {
    if (this.end !== undefined && index === this.text.length - 1) return this.end
    const at = firstIndex(this.#starts.length, (each) => this.#starts[each]! > index) - 1
    const within = index - (this.#starts[at] ?? 0)
    return within < (this.#segments[at]?.text.length ?? 0) ? endOf(this.#segments[at]!, within) : noOffset
  }

  /** The offsets between which the line was printed, its line feed included. */
  printed(): Range {
    let [from, to] = [Infinity, this.end ?? -Infinity]
    for (const segment of this.#segments) {
      if (segment.offset !== noOffset) [from, to] = [Math.min(from, segment.offset), Math.max(to, endOf(segment))]
    }
    return { from: Math.min(from, to - 1), to }
  }

  /** The parts of the text that were printed past the offset `after` and up to `until`. */
  *printedBetween(after: number, until: number): Generator<Range> {
    for (const [at, segment] of this.#segments.entries()) {
      if (endOf(segment) <= after || endOf(segment, 0) > until) continue
      const { offset, step, width, whole, text } = segment
      const start = this.#starts[at]!
      const indexOf = (bound: number) => start + Math.min(Math.max(0, Math.floor((bound - offset) / step)), width)
      yield whole || step === 0
        ? { from: start, to: start + text.length }
        : { from: indexOf(after), to: indexOf(until) }
    }
  }

  /** The index after the last character that was printed at or before `offset`. */
  firstAfter(offset: number): number {
    const at = this.#segments.findLastIndex((each) => endOf(each) <= offset && (each.step > 0 || /\S/.test(each.text)))
    return at < 0 ? 0 : this.#starts[at]! + this.#segments[at]!.text.length
  }
}
