/** The bound. A full queue pauses the PTY, so the kernel holds the program back. */
const capacity = 64 * 1024

/** Reads that follow each other within this time are gathered, so that Effect runs once a batch. */
const gatherMs = 2

/** The bounded queue between the PTY's callback and the actor. */
export interface OutputQueue {
  /** Copies `data` in, and says whether there is room for more. */
  offer(data: Uint8Array): boolean
  takeAll(): Uint8Array
  /** The next read is likely an echo: announce it at once. */
  expectEcho(): void
}

/** `onReady` is called when a batch is worth taking, and not again until it has been taken. */
export const makeOutputQueue = (onReady: () => void): OutputQueue => {
  let reads: Array<Uint8Array> = []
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
      reads.push(Buffer.from(data))
      bytes += data.length
      if (!announced) {
        if (bytes >= capacity || performance.now() - takenAt >= gatherMs) announce()
        else timer ??= setTimeout(announce, gatherMs)
      }
      return bytes < capacity
    },
    takeAll: () => {
      const batch = reads.length === 1 && reads[0] ? reads[0] : Buffer.concat(reads)
      clearTimeout(timer)
      timer = undefined
      reads = []
      bytes = 0
      announced = false
      takenAt = performance.now()
      return batch
    },
    expectEcho: () => void (takenAt = -Infinity),
  }
}
