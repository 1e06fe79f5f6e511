import { Effect, Stream } from "effect"
import { createRequire } from "node:module"

const require = createRequire(import.meta.url)
/** The file that the daemon preloads, and what sets off the faults in it. */
export const injectedFaults = require.resolve("../support/injected-faults.cjs")
export const { defectiveCols, unsignallable } = require(injectedFaults)

/** A seeded generator of whole numbers below a limit. It fixes what is asked for; the timing is the machine's. */
export const seeded = (seed) => {
  let state = seed >>> 0
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0
    return Math.floor((state / 2 ** 32) * limit)
  }
}

/** The most lines that a run prints. Ten such runs fit in a log's default cap. */
export const maxLines = 200_000

const numbers = Buffer.from(Array.from({ length: maxLines }, (_, index) => `${index + 1}\r\n`).join(""))

/** Whether `data` is what stands at `offset` of the numbered stream. */
export const isNumbered = (data, offset = 0) => numbers.subarray(offset, offset + data.length).equals(data)

/**
 * The faults in an ended session's log. Each run must be an unbroken beginning of the numbered stream, and the whole
 * of it if the program ended well. Unless a daemon died under it, the log must have every byte that was read.
 */
export const logFaults = (sessions, info) =>
  Effect.gen(function* () {
    const lines = Number(info.title)
    const whole = numbers.indexOf(`\n${lines}\r\n`) + `\n${lines}\r\n`.length
    const faults = []
    let [length, total] = [0, 0]
    for (const record of yield* Stream.runCollect(sessions.logs({ id: info.id }))) {
      if (record._tag === "Gap") faults.push("has a gap")
      if (record._tag === "Start") length = 0
      if (record._tag === "Exit" && record.exitCode === 0 && length !== whole)
        faults.push(`has ${length} of ${whole} bytes`)
      if (record._tag !== "Output") continue
      if (!isNumbered(record.data, length)) faults.push(`is wrong at byte ${length}`)
      length += record.data.length
      total += record.data.length
    }
    const { offset } = yield* sessions.wait({ id: info.id, conditions: [{ exit: true }], timeout: "10 seconds" })
    const { run } = yield* sessions.get({ id: info.id })
    if (run === info.run && offset !== total) faults.push(`has ${total} bytes where ${offset} were read`)
    return faults.map((fault) => `the log of ${info.id} ${fault}`)
  })
