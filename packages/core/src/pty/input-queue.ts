/** Input on its way to a program that may be slow to read it. */
export interface InputQueue {
  push(data: Uint8Array): void
  /** The bytes that the terminal has not yet taken. */
  pending(): number
  /** Gives up those bytes, for another to write. */
  withdraw(): Buffer
  /** Drops what is left, so that it can never reach a later owner of the descriptor. */
  close(): void
}

/** A full terminal gives no signal when it has room again, so we retry: soon at first, then at next to no cost. */
const firstRetryMs = 1
const lastRetryMs = 32

/** `write` takes what it can and returns the count. `onProgress` follows each retry that moved something. */
export const makeInputQueue = (write: (data: Uint8Array) => number, onProgress: () => void): InputQueue => {
  const chunks: Array<Uint8Array> = []
  let pending = 0
  let retryMs = firstRetryMs
  let timer: NodeJS.Timeout | undefined
  let closed = false

  const flush = () => {
    const before = pending
    let done = 0
    for (let chunk = chunks[0]; chunk !== undefined; chunk = chunks[done]) {
      const taken = write(chunk)
      pending -= taken
      if (taken === 0) break
      if (taken === chunk.length) done++
      else chunks[done] = chunk.subarray(taken)
    }
    chunks.splice(0, done)
    const moved = pending < before
    retryMs = moved ? firstRetryMs : Math.min(2 * retryMs, lastRetryMs)
    timer = pending === 0 ? undefined : setTimeout(() => flush() && onProgress(), retryMs)
    return moved
  }

  const clear = () => {
    clearTimeout(timer)
    timer = undefined
    pending = 0
    return chunks.splice(0)
  }

  return {
    push: (data) => {
      if (closed || data.length === 0) return
      chunks.push(data)
      pending += data.length
      if (timer === undefined) flush()
    },
    pending: () => pending,
    withdraw: () => Buffer.concat(clear()),
    close: () => {
      closed = true
      clear()
    },
  }
}
