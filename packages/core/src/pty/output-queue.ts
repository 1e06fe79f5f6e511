// Its timers are real, like the reads that they gather: a program prints in real time, also under a TestClock.
import { makeFloodBrake } from "./flood-brake.ts"

/** The bound. A full queue pauses the PTY, so the kernel holds the program back. */
const capacity = 64 * 1024

/** Reads that follow each other within this time are gathered, so that Effect runs once a batch. */
const gatherMs = 2

/** After input, so many reads are not gathered: an echo, a short answer and a prompt come in several. */
const promptReads = 32

/** Buffers that no queue is using. A quiet session holds none, and a flood makes no garbage. */
const spare: Array<Buffer> = []
const maxSpare = 8

/** The bounded queue between the PTY's callback and the actor. */
export interface OutputQueue {
  /** Copies `data` in, and says whether there is room for more. */
  offer(data: Uint8Array): boolean
  hasRoom(): boolean
  /** As `Terminal.takeOutput`. What is left is announced again once other work has had its turn. */
  take(use: (batch: Uint8Array) => number): boolean
  /** The next reads are likely an echo and an answer: announce them at once. */
  expectEcho(): void
}

/** `onReady` is called when a batch is worth taking, and not again until it has been taken. */
export const makeOutputQueue = (onReady: () => void): OutputQueue => {
  let buffer: Buffer | undefined
  let bytes = 0
  let announced = false
  let takenAt = -Infinity
  let readsAtOnce = 0
  const brake = makeFloodBrake()
  let brakedUntil = 0
  let timer: NodeJS.Timeout | undefined
  let nextTurn: NodeJS.Immediate | undefined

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
        const now = performance.now()
        if (now < brakedUntil) timer ??= setTimeout(announce, brakedUntil - now)
        else if (bytes >= capacity || readsAtOnce-- > 0 || now - takenAt >= gatherMs) announce()
        else timer ??= setTimeout(announce, gatherMs)
      }
      return bytes < capacity
    },
    hasRoom: () => bytes < capacity,
    take: (use) => {
      clearTimeout(timer)
      clearImmediate(nextTurn)
      timer = nextTurn = undefined
      const used = buffer ? use(buffer.subarray(0, bytes)) : 0
      buffer?.copyWithin(0, used, bytes)
      bytes -= used
      takenAt = performance.now()
      brakedUntil = brake.afterBatch(used, takenAt)
      announced = bytes > 0
      if (announced) nextTurn = setImmediate(announce)
      else {
        if (buffer && spare.length < maxSpare) spare.push(buffer)
        buffer = undefined
      }
      return !announced
    },
    expectEcho: () => {
      readsAtOnce = promptReads
      brakedUntil = -Infinity
      brake.onInput(performance.now())
    },
  }
}
