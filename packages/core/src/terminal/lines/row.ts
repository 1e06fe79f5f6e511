/**
 * Characters side by side, and the bytes that printed them. A run is either plain (a column and `step` bytes for
 * each UTF-16 unit) or `whole`: a single character that is wide, combining or a surrogate pair.
 */
export interface Run {
  readonly col: number
  readonly width: number
  readonly text: string
  readonly offset: number
  readonly step: number
  readonly whole: boolean
}

/** The offset of text that was on the screen before the replay began, and of gaps that nothing printed. */
export const noOffset = -1

/** The offset just past the bytes that printed a run's character. */
export const endOf = (run: Run, index = run.text.length - 1): number =>
  run.offset + run.step * (run.whole ? 1 : index + 1)

const slice = (run: Run, from: number, to: number): Run => ({
  col: from,
  width: to - from,
  text: run.text.slice(from - run.col, to - run.col),
  offset: run.offset + run.step * (from - run.col),
  step: run.step,
  whole: false,
})

/** A row of the grid. Runs are never changed, so a line that was read from them stays as it was. */
export class Row {
  runs: Array<Run> = []
  /** Names the logical line that starts here. */
  id: object = this
  /** It continues the row above. */
  wrapped = false
  /** Runs that end past this offset have not been read yet; undefined when all have. */
  unread: number | undefined
  /** The cursor was moved here to draw, so that new text may complete the old. */
  redrawn = false
  /** What it said when the wait's output began, for as long as it has said nothing else. */
  before: string | undefined

  get width(): number {
    const last = this.runs.at(-1)
    return last ? last.col + last.width : 0
  }

  /** Its runs with the gaps between them, and up to column `fill`, as blanks. */
  filled(fill = 0): Array<Run> {
    const runs: Array<Run> = []
    let col = 0
    const gapTo = (to: number) => {
      if (to > col)
        runs.push({ col, width: to - col, text: " ".repeat(to - col), offset: noOffset, step: 0, whole: false })
    }
    for (const run of this.runs) {
      gapTo(run.col)
      runs.push(run)
      col = run.col + run.width
    }
    gapTo(fill)
    return runs
  }

  get text(): string {
    return this.filled().reduce((text, run) => text + run.text, "")
  }

  /** Whether any text from this column on has not been read. */
  hasUnread(from: number): boolean {
    const { unread = Infinity } = this
    return this.runs.some((run) => run.col + run.width > from && endOf(run) > unread)
  }

  /** Clears the columns from `from` up to `to`, puts `added` there, and moves what is to the right by `shift`. */
  replace(from: number, to: number, added?: Run, shift = 0): void {
    if (from >= this.width) return void (added && this.runs.push(added))
    const left: Array<Run> = []
    const right: Array<Run> = []
    for (const run of this.runs) {
      const end = run.col + run.width
      if (end <= from) left.push(run)
      else if (run.col >= to && end > to) right.push(run)
      else if (!run.whole) {
        if (run.col < from) left.push(slice(run, run.col, from))
        if (end > to) right.push(slice(run, to, end))
      }
    }
    if (added) left.push(added)
    this.runs = left.concat(shift === 0 ? right : right.map((run) => ({ ...run, col: run.col + shift })))
  }

  /** Whether the character that ended at this offset is still here. */
  shows(offset: number): boolean {
    return this.runs.some((run) => run.offset < offset && offset <= endOf(run))
  }
}
