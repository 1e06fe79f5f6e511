import { Session } from "node:inspector"
import { performance } from "node:perf_hooks"
import { libc } from "../process/libc.ts"

/** The daemon is at rest once its event loop has been this idle for this many checks in a row. */
const restingUtilization = 0.02
const restingChecks = 3

/** The least growth that is worth a collection, which pauses the daemon for some tens of milliseconds. */
const worthwhileBytes = 8 * 1024 * 1024

/** A second collection follows after this many checks, for the garbage of screens that have gone to sleep since. */
const secondLookChecks = 10

/** The process whose memory is handed back. */
interface Subject {
  /** How busy the event loop has been since the last call, from 0 to 1. */
  utilization(): number
  rss(): number
  collect(onDone: () => void): void
}

const thisProcess = (): Subject => {
  let mark = performance.eventLoopUtilization()
  return {
    utilization: () => {
      const { utilization } = performance.eventLoopUtilization(mark)
      mark = performance.eventLoopUtilization()
      return utilization
    },
    rss: process.memoryUsage.rss,
    // V8's most thorough collection, which also shrinks the heap. The inspector is used in-process, and opens no port.
    collect: (onDone) => {
      const session = new Session()
      session.connect()
      session.post("HeapProfiler.collectGarbage", () =>
        setImmediate(() => {
          session.disconnect()
          libc("trimHeap")?.()
          onDone()
        }),
      )
    },
  }
}

/**
 * Gives a check to run each second. V8 and malloc keep what a burst of work made them take, and a daemon may then rest
 * for days, so the memory is handed back when the rest begins.
 */
export const makeMemoryReturner = (subject: Subject = thisProcess()): (() => void) => {
  /** The memory after the last collection, or the least at rest since then. Growth counts from here. */
  let level = subject.rss()
  let rested = 0
  let collectedAgo = Infinity
  return () => {
    rested = subject.utilization() < restingUtilization ? rested + 1 : 0
    collectedAgo++
    if (rested < restingChecks) return
    const rss = subject.rss()
    level = Math.min(level, rss)
    const grown = rss > level + worthwhileBytes
    if (!grown && !(collectedAgo >= secondLookChecks && collectedAgo < Infinity)) return
    collectedAgo = grown ? 0 : Infinity
    subject.collect(() => {
      level = subject.rss()
    })
  }
}
