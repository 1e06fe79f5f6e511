import { Clock, Effect } from "effect"
import { describe, expect } from "vitest"
import { begin, pass, rule } from "../../test/virtual.ts"
import * as Capture from "../capture/capture.ts"

const unmet = (session, condition) =>
  Effect.map(Effect.flip(session.waitFor(condition, { timeout: 0 })), (error) => expect(error.reason).toBe("timeout"))

/** Prints `frame(n)` every 20 ms, for this long. */
const animate = Effect.fnUntraced(function* (program, millis, frame) {
  for (let n = 0; n * 20 < millis; n++)
    yield* Effect.suspend(() => {
      program.print(frame(n))
      return pass(20)
    })
})

describe("time", () => {
  rule("a wait times out after 30 seconds, and one for the exit never", function* ({ spawn }) {
    const [session] = yield* spawn()
    const [text, exit] = [yield* begin(session.waitFor({ text: "x" })), yield* begin(session.waitFor({ exit: true }))]
    yield* pass(29_999)
    expect(text.outcome()).toBeUndefined()
    yield* pass(1)
    expect(text.outcome().message).toContain('timed out after 30s while waiting for "x"')
    yield* pass("365 days")
    expect(exit.outcome()).toBeUndefined()
  })

  rule("idle counts from the start of the wait, and afresh from each byte", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    yield* pass("1 hour")
    const wait = yield* begin(session.waitFor({ idle: 500 }))
    yield* pass(499)
    program.print("x")
    yield* pass(499)
    expect(wait.outcome()).toBeUndefined()
    yield* pass(1)
    expect(wait.outcome()).toMatchObject({ kind: "idle", offset: 1 })
  })

  rule("a match at the very end of the output waits 50 ms for more", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const wait = yield* begin(session.waitFor({ regex: /port (\d+)/ }))
    program.print("port 30")
    yield* pass(49)
    program.print("00")
    yield* pass(50)
    expect(wait.outcome().groups).toEqual(["3000"])
  })

  rule("an endless spinner is never idle, but is settled", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const idle = yield* begin(session.waitFor({ idle: 100, timeout: 600 }))
    const settled = yield* begin(session.waitFor({ settled: 300 }))
    yield* animate(program, 700, (n) => `\r${"⠋⠙⠹⠸"[n % 4]} Working (${n}s)`)
    expect([idle.outcome().reason, settled.outcome().kind]).toEqual(["timeout", "settled"])
  })

  rule("lines that are all alike keep a full screen from settling", function* ({ spawn }) {
    const [session, program] = yield* spawn({ size: { cols: 20, rows: 3 } })
    const plain = yield* begin(session.waitFor({ settled: 300, timeout: 600 }))
    const ignoring = yield* begin(session.waitFor({ settled: 300, ignore: ["tick"] }))
    yield* animate(program, 700, () => "tick\r\n")
    expect([plain.outcome().reason, ignoring.outcome().kind]).toEqual(["timeout", "settled"])
  })

  rule("a counter is change, unless its pattern or its row is ignored", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const waits = yield* Effect.forEach([{}, { ignore: [/frame \d+/] }, { ignoreRows: [-1] }], (ignored) =>
      begin(session.waitFor({ settled: 300, timeout: 600, ...ignored })),
    )
    yield* animate(program, 700, (n) => `\x1b[24;1Hframe ${n}`)
    expect(waits.map(({ outcome }) => outcome().reason ?? outcome().kind)).toEqual(["timeout", "settled", "settled"])
  })
})

describe("while the daemon is stalled", () => {
  for (const kind of ["idle", "settled"]) {
    rule(`a program that prints is not ${kind}`, function* ({ spawn }) {
      const [session, program] = yield* spawn()
      const wait = yield* begin(session.waitFor({ [kind]: 500 }))
      program.printUnnoticed("news")
      yield* pass(999)
      expect(wait.outcome()).toBeUndefined()
      yield* pass(1)
      expect(wait.outcome()).toMatchObject({ kind, offset: 4 })
    })
  }

  rule("a second stall, after a poll that found output, is no silence either", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const clock = yield* Clock.Clock
    const real = clock.monotonicTimeNanosUnsafe.bind(clock)
    let stalled = 0n
    clock.monotonicTimeNanosUnsafe = () => real() + stalled
    const wait = yield* begin(session.waitFor({ idle: 500 }))
    const { poll } = program.terminal
    program.terminal.poll = () => {
      poll()
      // The daemon stalls once more, between the actor's turn and the wait's.
      if (stalled === 0n)
        queueMicrotask(() => {
          stalled = 600_000_000n
          program.printUnnoticed("more")
        })
    }
    program.printUnnoticed("busy")
    yield* pass(500)
    expect(wait.outcome()).toBeUndefined()
  })

  rule("a capture of a program that prints does not end as idle", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print("one")
    const capture = yield* begin(Capture.run({ session, idle: 500 }))
    program.printUnnoticed(" two")
    yield* pass(999)
    expect(capture.outcome()).toBeUndefined()
    yield* pass(1)
    expect(capture.outcome()).toMatchObject({ reason: "idle", raw: "one two" })
  })

  rule("text that was printed in time is found at the deadline", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const wait = yield* begin(session.waitFor({ text: "ready", timeout: 500 }))
    program.printUnnoticed("ready")
    yield* pass(500)
    expect(wait.outcome()).toMatchObject({ kind: "text" })
  })
})

describe("ready", () => {
  rule("is not met by a program that is dead, though its exit is not yet heard", function* ({ spawn }) {
    const [session, program] = yield* spawn({ state: "ready" })
    yield* session.waitFor({ ready: true })
    const tell = program.dieUnnoticed(137, "SIGKILL")
    yield* unmet(session, { ready: true })
    tell()
  })

  rule("is not met while the run is being stopped", function* ({ spawn }) {
    const [session, program] = yield* spawn({ state: "ready" })
    program.ignores = ["SIGTERM"]
    yield* begin(session.stop())
    yield* unmet(session, { ready: true })
  })

  rule("of a completed process follows the supervisor's field, and not its words", function* ({ spawn, sessions }) {
    const [session] = yield* spawn({ state: "starting" })
    const tell = (supervision) =>
      sessions.update({ id: session.id, supervision: { state: "completed", ...supervision } })
    yield* tell({ why: "it printed 'before it was ready'" })
    yield* session.waitFor({ ready: true })
    yield* tell({ why: "it ended", ready: false })
    expect((yield* Effect.flip(session.waitFor({ ready: true }))).reason).toBe("failed")
  })
})

rule("a wait fails when its session is removed before it ever ran", function* ({ spawn }) {
  const [session] = yield* spawn({ pending: true })
  const wait = yield* begin(session.waitFor({ idle: 10 }))
  yield* pass(1000)
  yield* session.remove
  expect((yield* Effect.flip(wait.join))._tag).toBe("SessionNotFound")
})
