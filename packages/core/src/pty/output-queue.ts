// The timers here are real, like the reads that they gather: a program prints in real time, also under a TestClock.
import { type Spool, spoolCapacity } from "./spool.ts"

/** Reads that follow each other within this time are gathered, so that Effect runs once a batch. */
const gatherMs = 2

/** After input, this many reads are not gathered: an echo, a short answer and a prompt come in several. */
const echoReads = 32

/** The bounded queue between the PTY's callback and the actor. */
interface OutputQueue {
  /** Takes in a read of `length` bytes into the spool's window, and says whether there is room for more. */
  offer(length: number): boolean
  hasRoom(): boolean
  /** As `Terminal.takeOutput`. What is left is announced again once other work has had its turn. */
  take(use: (batch: Uint8Array) => number): boolean
  /** The next reads are likely an echo and an answer: announce them at once. */
  expectEcho(): void
}

/** `onReady` is called when a batch is worth taking, and not again until it has been taken. */
export const makeOutputQueue = (spool: Spool, onReady: () => void): OutputQueue => {
  const hasRoom = () => spool.used() < spoolCapacity
  let announced = false
  let takenAt = -Infinity
  let readsAtOnce = 0
  let timer: NodeJS.Timeout | undefined
  let nextTurn: NodeJS.Immediate | undefined

  const announce = () => {
    clearTimeout(timer)
    timer = undefined
    announced = true
    onReady()
  }

  return {
    offer: (length) => {
      spool.keep(length)
      if (!announced) {
        if (!hasRoom() || readsAtOnce-- > 0 || performance.now() - takenAt >= gatherMs) announce()
        else timer ??= setTimeout(announce, gatherMs)
      }
      return hasRoom()
    },
    hasRoom,
    take: (use) => {
      clearTimeout(timer)
      clearImmediate(nextTurn)
      timer = nextTurn = undefined
      const batch = spool.waiting()
      const used = batch.length > 0 ? use(batch) : 0
      spool.drop(used)
      takenAt = performance.now()
      announced = used < batch.length
      if (announced) nextTurn = setImmediate(announce)
      return !announced
    },
    expectEcho: () => {
      readsAtOnce = echoReads
    },
  }
}
