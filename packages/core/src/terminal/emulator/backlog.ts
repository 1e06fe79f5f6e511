import type { Grid } from "./grid.ts"
import { penAfter, type DrawOnlySpan } from "../parser/draw-only-span.ts"

/**
 * Output on its way to the grid. Drawing waits until someone reads the screen, and skips the lines that would have
 * scrolled away by then.
 */
export interface Backlog {
  /** Queues whole tokens. `span` describes `data` if all of it is one draw-only span. */
  add(data: Uint8Array, span: DrawOnlySpan | undefined): void
  /** Queues a full reset, which is slow to draw but makes all earlier output irrelevant. */
  reset(): void
  /** Draws everything. */
  flush(): void
  /**
   * The queued output, if it is only lines, and so many that they would push out the whole screen and its scrollback.
   */
  flood(): Uint8Array | undefined
  /** Whether so little is queued that a grid would take more memory. */
  isSmall(): boolean
}

export interface BacklogTarget {
  /** Makes or wakes the grid if need be. */
  grid(): Grid
  isAwake(): boolean
  rows(): number
  readonly scrollback: number
}

/** Up to this much output of any kind is queued rather than wake the grid. */
const smallBytes = 16 * 1024
/**
 * The most that is queued. A larger value lets longer lines be skipped, but makes a reader wait longer, and costs that
 * much memory in each flooding session.
 */
const maxBytes = 1024 * 1024

const fullReset = Buffer.from("\x1bc")
const nothing = Buffer.alloc(0)

export const makeBacklog = (target: BacklogTarget): Backlog => {
  let buffer = nothing
  let length = 0
  /** Where the downward part of the buffer starts: from this index on, the output only ever moves the cursor down. */
  let downwardStart = 0
  /** The indexes at which the downward part can be cut, each with the number of lines since the previous cut. */
  let cuts: Array<{ end: number; readonly lines: number }> = []
  let lines = 0

  /**
   * After this many lines the grid no longer depends on what came before, but for the pen: one screen takes the
   * cursor to the bottom, and another and the scrollback push out every older row. A scroll region keeps rows in.
   */
  const linesToReplaceGrid = () => target.scrollback + 2 * target.rows()

  /**
   * How much may be queued. The queue is later drawn in one go, and on a large screen a few bytes can cost
   * milliseconds.
   */
  const waitingBytes = () => smallBytes * Math.min(1, (32 / target.rows()) ** 2)

  const append = (data: Uint8Array) => {
    if (length + data.length > buffer.length) {
      const larger = Buffer.allocUnsafeSlow(Math.min(2 * (length + data.length), maxBytes + data.length))
      buffer.copy(larger, 0, 0, length)
      buffer = larger
    }
    buffer.set(data, length)
    length += data.length
  }

  const skip = () => {
    let count = 0
    let left = lines
    while (count < cuts.length && left - cuts[count]!.lines >= linesToReplaceGrid()) left -= cuts[count++]!.lines
    const end = cuts[count - 1]?.end
    if (end === undefined) return
    const grid = target.grid()
    grid.write(buffer.subarray(0, downwardStart))
    const { page, rows } = grid.state()
    const skipped = buffer.subarray(downwardStart, end)
    grid.write(page.top === 0 && page.bottom === rows - 1 ? penAfter(skipped) : skipped)
    buffer.copyWithin(0, end, length)
    length -= end
    downwardStart = 0
    cuts = cuts.slice(count)
    for (const cut of cuts) cut.end -= end
    lines = left
  }

  const startsWithReset = () => length > 0 && buffer[0] === fullReset[0] && buffer[1] === fullReset[1]

  const restartDownwardPart = () => {
    downwardStart = length
    if (lines > 0) cuts = []
    lines = 0
  }

  const clear = () => {
    buffer = nothing
    length = 0
    restartDownwardPart()
  }

  const flush = () => {
    if (length === 0) return
    skip()
    target.grid().write(buffer.subarray(0, length))
    clear()
  }

  return {
    add(data, span) {
      if (data.length === 0) return
      if (span && !span.jumps) {
        append(data)
        if (span.lines > 0) cuts.push({ end: length, lines: span.lines })
        lines += span.lines
        if (length <= maxBytes && lines < 3 * linesToReplaceGrid()) return
        skip()
        if (length > maxBytes * 0.75) flush()
      } else if ((startsWithReset() || !target.isAwake()) && length + data.length <= waitingBytes()) {
        append(data)
        restartDownwardPart()
      } else {
        flush()
        target.grid().write(data)
      }
    },
    reset() {
      length = 0
      append(fullReset)
      restartDownwardPart()
    },
    flush,
    flood() {
      skip()
      return downwardStart === 0 && lines >= linesToReplaceGrid() ? buffer.subarray(0, length) : undefined
    },
    isSmall: () => length <= smallBytes,
  }
}
