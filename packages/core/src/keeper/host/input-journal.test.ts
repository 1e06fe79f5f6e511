import fc from "fast-check"
import { afterEach, beforeEach, expect, test, vi } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { makeInputQueue } from "../../pty/input-queue.ts"
import { inputCountsBytes, openInputJournal } from "./input-journal.ts"

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

class Killed extends Error {}

/** A terminal with a keeper. Its daemon is killed just before or after a system call, once `callsLeft` have been made. */
const makeRun = () => {
  const memory = Buffer.from(new ArrayBuffer(inputCountsBytes))
  const run = { memory, notes: new Map(), typed: "", room: 0, callsLeft: Infinity }
  const call = (work) => {
    if (run.callsLeft-- <= 0) throw new Killed()
    const result = work()
    if (run.callsLeft-- <= 0) throw new Killed()
    return result
  }
  const note = (key, value) =>
    call(() => (value === undefined ? run.notes.delete(key) : run.notes.set(key, JSON.parse(JSON.stringify(value)))))
  const countedWrite = (_, data, total) =>
    call(() => {
      const taken = data.subarray(0, run.room)
      run.room -= taken.length
      run.typed += Buffer.from(taken)
      total[0] += BigInt(taken.length)
      return taken.length
    })
  run.takeOver = () => {
    vi.clearAllTimers()
    run.callsLeft = Infinity
    run.journal = openInputJournal({ memory, notes: new Map(run.notes), note, confirm: async () => {}, countedWrite })
    run.queue = makeInputQueue(
      (chunk) => run.journal.write(0, chunk),
      () => {},
      run.journal,
    )
  }
  run.takeOver()
  return run
}

test("each typist's bytes arrive once and in order, wherever the daemon is killed", () => {
  const step = fc.record({
    typist: fc.constantFrom(1, 2),
    length: fc.integer({ min: 1, max: 6 }),
    room: fc.integer({ min: 0, max: 8 }),
    callsLeft: fc.oneof(fc.integer({ min: 0, max: 6 }), fc.constant(Infinity)),
  })
  const alphabets = { 1: "abcdefghijklmnopqrstuvwxyz".repeat(8), 2: "0123456789".repeat(20) }
  fc.assert(
    fc.property(fc.array(step, { maxLength: 25 }), (steps) => {
      const run = makeRun()
      const meant = { 1: 0, 2: 0 }
      /** What a typist does: it sends again all that the run has not had. */
      const send = (typist) => {
        const offset = run.queue.typedBy(typist)
        run.queue.push(Buffer.from(alphabets[typist].slice(offset, meant[typist])), { typist, offset })
      }
      for (const { typist, length, room, callsLeft } of steps) {
        meant[typist] += length
        Object.assign(run, { room, callsLeft })
        try {
          send(typist)
          vi.advanceTimersByTime(32)
        } catch (error) {
          if (!(error instanceof Killed)) throw error
          run.takeOver()
        }
      }
      Object.assign(run, { room: Infinity, callsLeft: Infinity })
      for (const typist of [1, 2]) send(typist)
      vi.advanceTimersByTime(32)
      expect(run.typed.replace(/\d/g, "")).toBe(alphabets[1].slice(0, meant[1]))
      expect(run.typed.replace(/\D/g, "")).toBe(alphabets[2].slice(0, meant[2]))
      expect([...run.notes]).toEqual([])
    }),
    runs(300),
  )
})

test("input that waits is typed by the next daemon, without being sent again", () => {
  const run = makeRun()
  run.room = 2
  run.queue.push(Buffer.from("abcdef"))
  run.room = 1
  vi.advanceTimersByTime(1)
  run.takeOver()
  run.room = Infinity
  vi.advanceTimersByTime(32)
  expect([run.typed, run.journal.hasLostInput]).toEqual(["abcdef", false])
})

test("a death within a write that the kernel does not count leaves that input in doubt, and says so", () => {
  const run = makeRun()
  run.queue.push(Buffer.from("abc"), { typist: 1, offset: 0 })
  new Float64Array(run.memory.buffer)[1] = 1
  run.takeOver()
  run.room = Infinity
  vi.advanceTimersByTime(32)
  expect([run.typed, run.queue.typedBy(1), run.journal.hasLostInput]).toEqual(["", NaN, true])
})
