import type { Grid } from "./grid.ts"
import { penAfter, type DrawOnlySpan } from "../parser/draw-only-span.ts"

/** Output on its way to the grid. Drawing waits until someone looks, and skips lines that nobody could then see. */
export interface Backlog {
  /** Takes whole tokens. `span` describes them if they are one. */
  add(data: Uint8Array, span: DrawOnlySpan | undefined): void
  /** Takes a full reset, which is slow to draw but makes everything before it void. */
  reset(): void
  /** Draws everything. */
  flush(): void
  /** What waits, if it is only lines, and so many that they would push out the whole screen and its scrollback. */
  flood(): Uint8Array | undefined
  /** Whether it holds so little that a grid would cost more. */
  isSmall(): boolean
}

export interface BacklogTarget {
  /** Makes or wakes the grid if need be. */
  grid(): Grid
  isAwake(): boolean
  rows(): number
  readonly scrollback: number
}

/** Up to this much of any output waits rather than wake the grid. */
const smallBytes = 16 * 1024
/** More lets longer lines be skipped, but makes a reader wait longer, and costs that much in each flooding session. */
const maxBytes = 512 * 1024

const fullReset = Buffer.from("\x1bc")
const nothing = Buffer.alloc(0)

export const makeBacklog = (target: BacklogTarget): Backlog => {
  let buffer = nothing
  let length = 0
  /** From here on, the output only ever moves down. */
  let downwardStart = 0
  /** Places in that run where it can be cut, with the number of lines since the place before. */
  let cuts: Array<{ end: number; readonly lines: number }> = []
  let lines = 0

  /**
   * After this many lines the grid no longer depends on what came before, but for the pen: one screen takes the
   * cursor to the bottom, and another and the scrollback push out every older row. A scroll region keeps rows in.
   */
  const linesToReplaceGrid = () => target.scrollback + 2 * target.rows()

  /** What waits is later drawn in one go, and on a large screen a few bytes can cost milliseconds. */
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
