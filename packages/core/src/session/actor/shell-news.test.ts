import { Effect, Stream } from "effect"
import { expect } from "vitest"
import { playShell } from "../../../test/fake-shell.ts"
import { pass, rule, settle } from "../../../test/virtual.ts"

const attentionOf = (session) => Effect.map(Effect.andThen(pass(1000), session.info), (info) => info.attention)

/** A shell in which a person has typed `line`. */
const shellAfter = function* (spawn, line) {
  const [session, program] = yield* spawn({ command: "zsh" })
  playShell(program)
  yield* settle
  if (line) yield* session.write(`${line}\r`)
  yield* settle
  return [session, program]
}

for (const [code, reason] of [
  [0, "finished"],
  [2, "problem"],
])
  rule(`a long command that exits with ${code} is news, until the next key`, function* ({ spawn }) {
    const [session, program] = yield* shellAfter(spawn, "sleep long")
    yield* pass("65 seconds")
    program.finishCommand(code)
    yield* pass("1 hour")
    expect(yield* attentionOf(session)).toEqual({ reason, evidence: `sleep long exited with code ${code} after 1m5s` })
    yield* session.write("x")
    expect(yield* attentionOf(session)).toBeNull()
  })

rule("a short command is no news", function* ({ spawn }) {
  const [session, program] = yield* shellAfter(spawn, "sleep short")
  yield* pass("9 seconds")
  program.finishCommand(1)
  expect(yield* attentionOf(session)).toBeNull()
})

rule("an editor that a person quits is no news, but a build that began with a password is", function* ({ spawn }) {
  const [session, program] = yield* shellAfter(spawn, "sleep editor")
  yield* pass("1 hour")
  yield* session.write(":q\r")
  program.finishCommand(0)
  expect(yield* attentionOf(session)).toBeNull()
  yield* session.write("sleep build\r")
  yield* pass("2 seconds")
  yield* session.write("secret\r")
  yield* pass("20 seconds")
  program.finishCommand(0)
  expect((yield* attentionOf(session)).evidence).toBe("sleep build exited with code 0 after 22s")
})

rule("a long command is no news to a person who is attached", function* ({ spawn }) {
  const [session, program] = yield* shellAfter(spawn, "sleep long")
  yield* Effect.forkChild(Stream.runDrain(session.attach()))
  yield* pass("1 minute")
  program.finishCommand(0)
  expect(yield* attentionOf(session)).toBeNull()
})

rule("a long command of exec is no news", function* ({ spawn }) {
  const [session, program] = yield* shellAfter(spawn)
  yield* Effect.forkChild(session.exec("sleep long"))
  yield* pass("1 minute")
  expect((yield* session.info).activity.state).toBe("working")
  program.finishCommand(1)
  expect(yield* attentionOf(session)).toBeNull()
})

rule("a shell that is told to exit has not crashed, whatever its last command did", function* ({ spawn }) {
  const [session, program] = yield* shellAfter(spawn, "false")
  yield* session.keys("C-d")
  program.exit(1)
  expect(yield* attentionOf(session)).toBeNull()
})

rule("a shell that ends long after its last input has crashed", function* ({ spawn }) {
  const [session, program] = yield* shellAfter(spawn, "sleep long")
  yield* pass("1 minute")
  program.exit(1)
  expect((yield* attentionOf(session)).reason).toBe("crashed")
})
