import { Effect, Stream } from "effect"
import { TestClock } from "effect/testing"
import { expect } from "vitest"
import { pass, rule, settle } from "../../../test/virtual.ts"

const attentionOf = (session) => Effect.map(Effect.andThen(settle, session.info), (info) => info.attention)
const question = { reason: "prompt", evidence: "Sure? [y/N]" }

rule("a question counts once the output has paused for a quarter of a second", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("Sure? [y/N] ")
  yield* pass(249)
  expect(yield* attentionOf(session)).toBeNull()
  yield* pass(1)
  expect(yield* attentionOf(session)).toEqual(question)
})

rule("an answer clears a question, even an empty one, and the next question raises it again", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("Sure? [y/N] ")
  yield* pass(250)
  yield* session.keys("Enter")
  program.print("\r\n")
  yield* pass("1 minute")
  expect(yield* attentionOf(session)).toBeNull()
  program.print("Sure? [y/N] ")
  yield* pass(250)
  expect(yield* attentionOf(session)).toEqual(question)
})

rule("a question stays while its answer is typed, until Enter sends the line", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.lineMode = { echo: true, canonical: true }
  program.print("Sure? [y/N] ")
  yield* pass(250)
  yield* session.keys("y")
  expect(yield* attentionOf(session)).toEqual(question)
  program.print("y")
  yield* pass("1 minute")
  expect(yield* attentionOf(session)).toEqual(question)
  yield* session.keys("Enter")
  program.print("\r\n")
  yield* pass("1 minute")
  expect(yield* session.info).toMatchObject({ attention: null, activity: null })
})

for (const [what, canonical, output] of [
  ["a program that reads keys has had one", false, "y"],
  ["the program gives up on a half-typed answer", true, "y\r\ntoo late\r\n"],
]) {
  rule(`a question goes when ${what}`, function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.lineMode = { echo: true, canonical }
    program.print("Sure? [y/N] ")
    yield* pass(250)
    yield* session.keys("y")
    program.print(output)
    yield* pass("1 minute")
    expect(yield* session.info).toMatchObject({ attention: null, activity: null })
  })
}

rule("a report of the focus answers no question, before or after that is noticed", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.lineMode = { echo: false, canonical: false }
  program.print("\x1b[?1004hSure? [y/N] ")
  yield* settle
  yield* session.write("\x1b[I")
  yield* pass(250)
  yield* session.write("\x1b[O")
  expect(yield* attentionOf(session)).toEqual(question)
})

rule("a bell that answers a person's key is no news, but a later one is", function* ({ spawn, sessions }) {
  const [session, program] = yield* spawn()
  yield* sessions.write({ id: session.id, data: Buffer.from("\t"), run: 1, origin: { typist: 1, offset: 0 } })
  program.print("\x07")
  expect(yield* attentionOf(session)).toBeNull()
  yield* pass("3 seconds")
  program.print("\x07")
  expect(yield* attentionOf(session)).toMatchObject({ reason: "bell" })
})

rule("a question that was seen is not raised again, though a clock ticks beside it", function* ({ spawn, sessions }) {
  const [session, program] = yield* spawn()
  const tick = Effect.replicateEffect(
    Effect.suspend(() => {
      program.print("\x1b7\x1b[H12:00\x1b8")
      return pass(100)
    }),
    25,
  )
  program.print("\r\nSure? [y/N] ")
  yield* tick
  expect(yield* attentionOf(session)).toEqual(question)
  yield* sessions.update({ id: session.id, seen: true })
  yield* tick
  expect(yield* attentionOf(session)).toBeNull()
})

rule("a question that the program gives up is withdrawn", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("Sure? [y/N] ")
  yield* pass(250)
  expect(yield* attentionOf(session)).toEqual(question)
  program.print("moving on\r\n")
  yield* pass(250)
  expect(yield* attentionOf(session)).toBeNull()
})

rule("a quiet server needs nobody, and costs no timer", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("Listening on:\r\n")
  yield* pass("10 seconds")
  expect(yield* attentionOf(session)).toBeNull()
  expect((yield* TestClock.testClockWith((clock) => Effect.sync(clock.stateUnsafe))).sleeps).toEqual([])
})

rule("a notification is the evidence, as plain text, and attaching clears it", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("\x07\x1b]9;Build \u202edone\x07\x07")
  expect(yield* attentionOf(session)).toEqual({ reason: "bell", evidence: "Build \ufffddone" })
  yield* Stream.runHead(session.attach())
  expect(yield* attentionOf(session)).toBeNull()
})

rule("a flood of bells is one event", function* ({ spawn, events }) {
  const [, program] = yield* spawn()
  for (let batch = 0; batch < 20; batch++) {
    program.print("\x07\r\n".repeat(100))
    yield* settle
  }
  program.exit(0)
  yield* settle
  expect(events.flatMap(({ properties }) => properties.info?.attention?.reason ?? [])).toEqual(["bell", "finished"])
})

rule("neither a bell nor an exit raises anything while someone is attached", function* ({ spawn, sessions }) {
  const [session, program] = yield* spawn()
  yield* sessions.link({ id: session.id })
  program.print("\x07")
  expect(yield* attentionOf(session)).toBeNull()
  program.exit(1)
  expect(yield* attentionOf(session)).toBeNull()
})

for (const [what, size] of [
  ["wider than the screen", { cols: 20, rows: 24 }],
  ["taller than the screen", { cols: 10, rows: 2 }],
]) {
  rule(`a crash shows its whole last line, though that is ${what}`, function* ({ spawn }) {
    const [session, program] = yield* spawn({ size })
    program.print("starting\r\nError: no database for the environment development\r\n")
    program.exit(3)
    const evidence = "exited with code 3: Error: no database for the environment development"
    expect(yield* attentionOf(session)).toEqual({ reason: "crashed", evidence })
  })
}

rule("a run that a user ended needs nobody", function* ({ spawn }) {
  const [[stopped], [interrupted, program]] = [yield* spawn(), yield* spawn()]
  yield* stopped.stop()
  yield* interrupted.keys("C-c")
  program.exit(130, "SIGINT")
  expect([yield* attentionOf(stopped), yield* attentionOf(interrupted)]).toEqual([null, null])
})
