// A spool in memory that outlives this process, which may be killed between any two instructions. The kernel's `read`
// itself puts the bytes there, and each change of state is one aligned store. docs/internals/keeper.md has the layout.
import type { Spool } from "../../pty/spool.ts"

const windowBytes = 4096
const queueAt = windowBytes + 16

/** Room for the bound, the read that passes it, and the drain after the exit. */
export const sharedSpoolBytes = 448 * 1024

/** UTF-8 never has this byte, so a read whose count was never stored can be found by where the filler begins. */
const filler = 0xfe

/** A multiple of every size of page. The memory past it is given back once the program has been quiet for a while. */
const keptBytes = 16 * 1024
const quietMs = 1000

/** `memory` is all zeros, or as an earlier process has left it. `discard` frees pages of it. */
export const openSharedSpool = (memory: Buffer, discard: (pages: Buffer) => void): Spool & { close(): void } => {
  const window = memory.subarray(0, windowBytes)
  /** The run's offset of the queue's first byte; and twice that of its end, plus one while the window is filled. */
  const header = new Float64Array(memory.buffer, memory.byteOffset + windowBytes, 2)
  let base = header[0] ?? 0
  let end = Math.floor((header[1] ?? 0) / 2)
  let taken = base
  let tidying: NodeJS.Timeout | undefined

  const placeOf = (offset: number) => queueAt + offset - base

  const keep = (length: number, dirty = length) => {
    memory.copyWithin(placeOf(end), 0, length)
    end += length
    header[1] = 2 * end
    window.fill(filler, 0, dirty)
    header[1] = 2 * end + 1
  }

  const tidy = () => {
    tidying = undefined
    if (end === base) discard(memory.subarray(keptBytes))
  }

  const wasFilled = (header[1] ?? 0) % 2 === 1
  keep(wasFilled ? window.findLastIndex((byte) => byte !== filler) + 1 : 0, windowBytes)

  return {
    window,
    keep,
    waiting: () => memory.subarray(placeOf(taken), placeOf(end)),
    offset: () => taken,
    drop: (length) => {
      taken += length
      if (taken < end) return
      if (placeOf(end) > keptBytes) tidying = tidying?.refresh() ?? setTimeout(tidy, quietMs).unref()
      header[0] = base = end
    },
    used: () => end - base,
    close: () => {
      clearTimeout(tidying)
      discard(memory.subarray(keptBytes))
    },
  }
}
