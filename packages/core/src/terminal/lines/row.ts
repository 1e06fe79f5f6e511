/**
 * Characters side by side, and the bytes that printed them. Each UTF-16 unit has one column and `step` bytes, unless
 * the segment is `whole`: a single character that is wide, combining or a surrogate pair.
 */
export interface Segment {
  /** Only the column ever changes, so a `Line` that was read from segments stays as it was. */
  col: number
  readonly width: number
  readonly text: string
  readonly offset: number
  readonly step: number
  readonly whole: boolean
  /** Its colours and styles, as SGR parameters. */
  readonly pen: string
}

/** The offset of text that was copied from the real screen, and of gaps that nothing printed. */
export const noOffset = -1

/** The offset just past the bytes that printed a segment's character. */
export const endOf = (segment: Segment, index = segment.text.length - 1): number =>
  segment.offset + segment.step * (segment.whole ? 1 : index + 1)

const rightOf = (segment: Segment | undefined) => (segment ? segment.col + segment.width : 0)

const slice = ({ col, text, offset, step, pen }: Segment, from: number, to: number): Segment => {
  const part = text.slice(from - col, to - col)
  return { col: from, width: to - from, text: part, offset: offset + step * (from - col), step, whole: false, pen }
}

const blanks = (col: number, width: number): Segment => {
  return { col, width, text: " ".repeat(width), offset: noOffset, step: 0, whole: false, pen: "" }
}

/** A row of a `TextScreen`. */
export class Row {
  segments: Array<Segment> = []
  /** Identifies the logical line that starts here. */
  id: object = this
  /** It continues the row above. */
  wrapped = false
  /** Segments that end past this offset have not been reported yet. Undefined when all have. */
  unreported: number | undefined
  /** The cursor was moved here to draw, so new text may complete the old. */
  redrawn = false
  /** Its text when the wait's output began, for as long as it has shown nothing else. */
  oldText: string | undefined

  get width(): number {
    return rightOf(this.segments.at(-1))
  }

  /** Its segments, with blanks in the gaps between them and up to column `fill`. */
  filled(fill = 0): Array<Segment> {
    const filled: Array<Segment> = []
    let col = 0
    for (const segment of this.segments) {
      if (segment.col > col) filled.push(blanks(col, segment.col - col))
      filled.push(segment)
      col = rightOf(segment)
    }
    if (fill > col) filled.push(blanks(col, fill - col))
    return filled
  }

  get text(): string {
    return this.filled().reduce((text, segment) => text + segment.text, "")
  }

  /** Whether any text from this column on has not been reported. */
  hasUnreported(from: number): boolean {
    const { unreported = Infinity } = this
    return this.segments.some((segment) => rightOf(segment) > from && endOf(segment) > unreported)
  }

  /** Clears the columns from `from` up to `to`, puts `added` there, and moves what is to the right by `shift`. */
  replace(from: number, to: number, added?: Segment, shift = 0): void {
    const { segments } = this
    if (from >= this.width) return void (added && segments.push(added))
    // A log's row can have thousands of segments, so an edit must not visit them all.
    const first = firstIndex(segments.length, (index) => rightOf(segments[index]) > from)
    let end = first
    while (end < segments.length && (segments[end]!.col < to || rightOf(segments[end]) <= to)) end++
    const [head, tail] = end > first ? [segments[first], segments[end - 1]] : []
    const left = head && !head.whole && head.col < from ? [slice(head, head.col, from)] : []
    const right = tail && !tail.whole && rightOf(tail) > to ? [slice(tail, to, rightOf(tail))] : []
    if (added) left.push(added)
    segments.splice(first, end - first, ...left, ...right)
    if (shift !== 0) for (let at = first + left.length; at < segments.length; at++) segments[at]!.col += shift
  }

  /** Whether the character that ended at this offset is still here. */
  shows(offset: number): boolean {
    return this.segments.some((segment) => segment.offset < offset && offset <= endOf(segment))
  }
}

/** A binary search for the first index that passes a test, which all later ones pass too. `length` if none does. */
export const firstIndex = (length: number, passes: (index: number) => boolean): number => {
  let low = 0
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1
    if (passes(middle)) high = middle
    else low = middle + 1
  }
  return low
}
