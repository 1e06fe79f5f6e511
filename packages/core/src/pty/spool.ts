/** Where a terminal's output waits between the kernel and the session's actor. */
export interface Spool {
  /** The buffer that the terminal is read into; `keep` is then told how many bytes came. */
  readonly window: Buffer
  keep(length: number): void
  /** The output that waits. The buffer is valid until the next call of any method. */
  waiting(): Buffer
  /** How many bytes of the run came before the output that waits. */
  offset(): number
  /** Drops the first `length` bytes of the waiting output, which have been recorded. */
  drop(length: number): void
  /** How much of the queue's bound is used. */
  used(): number
}

/** The bound of the output queue. A full spool pauses the terminal, so the kernel holds the program back. */
export const spoolCapacity = 64 * 1024

/** The most that is read after the exit: more than the kernel buffers, so only a background writer reaches it. */
export const drainLimit = 256 * 1024

/** All terminals read into this one buffer. */
const window = Buffer.allocUnsafe(64 * 1024)

/** Buffers that no spool is using. A quiet session holds none, and a flood makes no garbage. */
const spare: Array<Buffer> = []
const maxSpare = 8
const nothing = Buffer.alloc(0)

/** A spool in this process's own memory. */
export const makePrivateSpool = (): Spool => {
  let buffer: Buffer | undefined
  let [offset, bytes] = [0, 0]
  return {
    window,
    keep: (length) => {
      buffer ??= spare.pop() ?? Buffer.allocUnsafeSlow(2 * spoolCapacity)
      // Only the last reads after an exit, which cannot be refused, go past the bound by more than one read.
      if (bytes + length > buffer.length) buffer = Buffer.concat([buffer.subarray(0, bytes)], 2 * (bytes + length))
      bytes += window.copy(buffer, bytes, 0, length)
    },
    waiting: () => buffer?.subarray(0, bytes) ?? nothing,
    offset: () => offset,
    drop: (length) => {
      buffer?.copyWithin(0, length, bytes)
      offset += length
      bytes -= length
      if (bytes > 0) return
      if (buffer && spare.length < maxSpare) spare.push(buffer)
      buffer = undefined
    },
    used: () => bytes,
  }
}
