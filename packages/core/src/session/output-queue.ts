/** The bound. A full queue pauses the PTY, so the kernel holds the program back. */
const capacity = 64 * 1024

/** Reads that follow each other within this time are gathered, so that Effect runs once a batch. */
const gatherMs = 2

/** Buffers that no queue is using. A quiet session holds none, and a flood makes no garbage. */
const spare: Array<Buffer> = []
const maxSpare = 8

/** The bounded queue between the PTY's callback and the actor. */
export interface OutputQueue {
  /** Copies `data` in, and says whether there is room for more. */
  offer(data: Uint8Array): boolean
  /** Empties the queue into `use`, whose argument is valid only during the call. */
  takeAll(use: (batch: Uint8Array) => void): void
  /** The next read is likely an echo: announce it at once. */
  expectEcho(): void
}

/** `onReady` is called when a batch is worth taking, and not again until it has been taken. */
export const makeOutputQueue = (onReady: () => void): OutputQueue => {
  let buffer: Buffer | undefined
  let bytes = 0
  let announced = false
  let takenAt = -Infinity
  let timer: NodeJS.Timeout | undefined

  const announce = () => {
    clearTimeout(timer)
    timer = undefined
    announced = true
    onReady()
  }

  return {
    offer: (data) => {
      buffer ??= spare.pop() ?? Buffer.allocUnsafeSlow(2 * capacity)
      // Only the last reads after an exit, which cannot be refused, go past the bound by more than one read.
      if (bytes + data.length > buffer.length)
        buffer = Buffer.concat([buffer.subarray(0, bytes)], 2 * (bytes + data.length))
      buffer.set(data, bytes)
      bytes += data.length
      if (!announced) {
        if (bytes >= capacity || performance.now() - takenAt >= gatherMs) announce()
        else timer ??= setTimeout(announce, gatherMs)
      }
      return bytes < capacity
    },
    takeAll: (use) => {
      const [taken, length] = [buffer, bytes]
      clearTimeout(timer)
      buffer = timer = undefined
      bytes = 0
      announced = false
      takenAt = performance.now()
      if (!taken) return
      use(taken.subarray(0, length))
      if (spare.length < maxSpare) spare.push(taken)
    },
    expectEcho: () => void (takenAt = -Infinity),
  }
}
