import { changePen } from "../parser/sgr.ts"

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
  /** The segment's colours and styles, as SGR parameters. */
  readonly pen: string
}

/** The offset of text that was copied from the real screen, and of gaps that nothing printed. */
export const noOffset = -1

/** The offset just past the bytes that printed a segment's character. */
export const endOf = (segment: Segment, index = segment.text.length - 1): number =>
  segment.offset + segment.step * (segment.whole ? 1 : index + 1)

/** The column just past a segment. */
export const rightOf = (segment: Segment | undefined) => (segment ? segment.col + segment.width : 0)

const slice = (segment: Segment, from: number, to: number): Segment => {
  const text = segment.text.slice(from - segment.col, to - segment.col)
  return { ...segment, col: from, width: to - from, text, offset: segment.offset + segment.step * (from - segment.col) }
}

/** A row of a `TextScreen`. */
export class Row {
  segments: Array<Segment> = []
  /** Identifies the logical line that starts here. */
  id: object = this
  /** This row continues the row above. */
  wrapped = false
  /** Segments that end past this offset have not been reported yet. Undefined when all have. */
  unreported: number | undefined
  /** The cursor was moved here to draw, so new text may complete the old. */
  redrawn = false
  /** The row's text when the wait's output began. Undefined once the row has shown anything else. */
  oldText: string | undefined

  get width(): number {
    return this.segments.length > 0 ? rightOf(this.segments[this.segments.length - 1]) : 0
  }

  /**
   * The row's text, with blanks in the gaps. Coloured text includes its SGR sequences, and ends with the default pen.
   */
  get text(): string {
    let text = ""
    let col = 0
    let pen = ""
    for (const segment of this.segments) {
      if (segment.col > col) text += changePen(pen, "") + " ".repeat(segment.col - col)
      text += changePen(segment.col > col ? "" : pen, segment.pen) + segment.text
      col = rightOf(segment)
      pen = segment.pen
    }
    return text + changePen(pen, "")
  }

  /** Clears the columns from `from` up to `to`, puts `added` there, and moves what is to the right by `shift`. */
  replace(from: number, to: number, added?: Segment, shift = 0): void {
    const { segments } = this
    // The first segment gets an array of its own size: `push` would allocate room for 17, in every row of a flood.
    if (segments.length === 0 && added) {
      this.segments = [added]
      return
    }
    if (from >= this.width) {
      if (added) segments.push(added)
      return
    }
    if (from === 0 && to >= this.width) {
      this.segments = added ? [added] : []
      return
    }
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
