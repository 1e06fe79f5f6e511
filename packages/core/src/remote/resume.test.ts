// Calls whose daemon dies under them, on fake sessions.
import { Effect, Stream } from "effect"
import { afterEach, expect, test, vi } from "vitest"
import { Unreachable } from "../domain/errors.ts"
import { resumingSessions } from "./resume.ts"
import { withSuccessor } from "./successor.ts"

afterEach(() => vi.restoreAllMocks())

const lost = (hasSuccessor = true) => withSuccessor(new Unreachable({ message: "lost" }), Effect.succeed(hasSuccessor))

/** Gives the answers in turn, one each time that it is run, and keeps the requests. */
const answering = (wrap, answers) => {
  const requests = []
  return Object.assign((request) => wrap(() => answers[requests.push(request) - 1]), { requests })
}
const call = (...answers) => answering(Effect.suspend, answers)
const stream = (...answers) => answering(Stream.suspend, answers)

const thenLost = (...items) => Stream.concat(Stream.fromIterable(items), Stream.fail(lost()))
const collect = (items) => Effect.runPromise(Stream.runCollect(items))
const failure = (effect) => Effect.runPromise(Effect.flip(effect))
const getting = (info) => () => Effect.succeed({ id: "pty_1", name: "s", state: null, ...info })
const chunk = (offset, text) => ({ offset, data: Buffer.from(text) })
const output = (offset, text) => ({ _tag: "Output", ...chunk(offset, text) })

test("a call that only reads is repeated for as long as daemons take over", async () => {
  const screen = call(Effect.fail(lost()), Effect.fail(lost()), Effect.succeed("drawn"))
  expect(await Effect.runPromise(resumingSessions({ screen }).screen({ id: "s" }))).toBe("drawn")
})

test("a call fails if it changes something, or if no daemon takes over", async () => {
  const [send, get] = [call(Effect.fail(lost()), Effect.void), call(Effect.fail(lost(false)), Effect.void)]
  const sessions = resumingSessions({ send, get })
  for (const name of ["send", "get"]) expect((await failure(sessions[name]({ id: "s" }))).message).toBe("lost")
  expect([send.requests.length, get.requests.length]).toEqual([1, 1])
})

test("a wait is not answered from a later run, unless it follows restarts", async () => {
  const waitFor = (condition) =>
    resumingSessions({
      wait: call(Effect.fail(lost()), Effect.succeed("met")),
      get: getting({ run: 2, startedAt: Date.now() + 60_000 }),
    }).wait({ id: "s", conditions: [condition] })
  expect((await failure(waitFor({ text: "done" }))).message).toContain("has been restarted")
  expect(await Effect.runPromise(waitFor({ ready: true }))).toBe("met")
})

test("once the clock has been set, a run's start says nothing of whether it is the same run", async () => {
  const now = Date.now()
  const setBack = Effect.suspend(() => {
    vi.spyOn(Date, "now").mockReturnValue(now - 3_600_000)
    return Effect.fail(lost())
  })
  const sessions = resumingSessions({
    awaitExit: call(setBack, Effect.succeed("ended")),
    get: getting({ run: 2, startedAt: now - 3_600_000 }),
  })
  expect((await failure(sessions.awaitExit({ id: "s" }))).message).toContain("may have been restarted")
})

test("output goes on at the next byte, and skips none of what follows", async () => {
  const output = stream(thenLost(chunk(5, "ab")), Stream.make(chunk(7, "cd")))
  const sessions = resumingSessions({ output, get: getting({ run: 1, startedAt: 0 }) })
  expect((await collect(sessions.output({ id: "s", skip: true }))).map(({ data }) => data).join("")).toBe("abcd")
  expect(output.requests[1]).toEqual({ id: "s", from: 7, skip: false })
})

test("a log goes on where it was, and repeats no record that has no length", async () => {
  const [exit, start, resize] = ["Exit", "Start", "Resize"].map((_tag) => ({ _tag, offset: 2 }))
  const live = { _tag: "Live" }
  const logs = stream(
    thenLost(output(0, "ab"), exit, live),
    thenLost(exit, start),
    Stream.make(exit, start, resize, output(2, "c"), live),
  )
  const records = await collect(resumingSessions({ logs }).logs({ id: "s", follow: true, lastBytes: 100 }))
  expect(records.map(({ _tag }) => _tag)).toEqual(["Output", "Exit", "Live", "Start", "Resize", "Output"])
  expect(records.filter((record) => "offset" in record)).toEqual([])
  expect(logs.requests[2]).toMatchObject({ from: 2, lastBytes: undefined })
})

test("a viewer gets a snapshot as after a gap, and a subscriber hears that it may have missed events", async () => {
  const snapshot = { _tag: "Snapshot", gap: false }
  const sessions = resumingSessions({
    attach: stream(thenLost(snapshot), Stream.make(snapshot)),
    events: stream(thenLost(), Stream.make({ type: "pty.created" })),
  })
  expect((await collect(sessions.attach({ id: "s" }))).map(({ gap }) => gap)).toEqual([false, true])
  expect((await collect(sessions.events())).map(({ type }) => type)).toEqual(["pty.missed", "pty.created"])
})
