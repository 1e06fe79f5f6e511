import { Effect, Fiber, Redacted, Stream } from "effect"
import { expect } from "vitest"
import { begin, pass, rule, settle } from "../../test/virtual.ts"
import { Session } from "./session.ts"

rule("expect consumes its match, and gives what came before it", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("a id=1 b \x1b[1mid=2\x1b[0m.\r\nc\r\nd id=3.")
  expect(yield* session.expect(/id=(\d)/)).toMatchObject({ before: "a ", groups: ["1"], truncated: false })
  yield* session.send("typing", { enter: true })
  expect(yield* session.expect(["none", /id=(\d)/])).toMatchObject({ before: " b ", groups: ["2"], index: 1 })
  expect((yield* Effect.flip(session.expect("id=2", { timeout: 0 }))).reason).toBe("timeout")
  expect((yield* session.expect("id=3")).before).toBe(".\nc\nd ")
  program.print("\r\nbye\r\n")
  program.exit(2)
  expect(yield* session.expect({ exit: true })).toMatchObject({ before: ".\nbye\n", exitCode: 2 })
})

rule("what came before a match has no echo, and is whole however long the wait", function* ({ spawn }) {
  const [session, program] = yield* spawn({ hold: true })
  program.lineMode = { echo: true, canonical: true }
  program.print("$ ")
  yield* session.expect("$ ")
  yield* session.send("count", { enter: true })
  const found = yield* begin(session.expect("$ "))
  const lines = Array.from({ length: 3000 }, (_, n) => `line ${n}\n`).join("")
  program.print(`count\n${lines}$ `.replaceAll("\n", "\r\n"))
  expect((yield* found.join).before).toBe(lines)
})

rule("two fibers that expect the same text get a match each", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  const both = yield* begin(Effect.all([session.expect(/n=(\d);/), session.expect(/n=(\d);/)], { concurrency: 2 }))
  program.print("n=1; n=2; ")
  expect((yield* both.join).map(({ groups }) => groups[0])).toEqual(["1", "2"])
})

rule("an expect behind another still times out", function* ({ spawn }) {
  const [session] = yield* spawn()
  yield* begin(session.expect({ exit: true }))
  const second = yield* begin(session.expect("a", { timeout: "1 second" }))
  yield* pass("1 second")
  expect(second.outcome()).toMatchObject({ reason: "timeout", message: expect.stringContaining("behind another") })
})

rule("a secret is kept from a program whose echo is late", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.lineMode = { echo: false, canonical: false }
  program.print("Token: ")
  const sending = yield* begin(session.send(Redacted.make("zq9")))
  yield* pass("900 millis")
  program.print("z")
  yield* settle
  program.print("\b \b")
  yield* pass("1 second")
  expect(program.heard).toBe("z\x7f")
  expect(sending.outcome()).toMatchObject({ reason: "failed", screen: "Token:" })
})

rule("a secret is not left for a later reader by a program that only has its echo off", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("Working...")
  yield* begin(session.send(Redacted.make("zq9")))
  yield* pass("1 second")
  expect(program.heard).toBe("")
  program.print("\r\nPasswort: ")
  yield* pass("1 second")
  expect(program.heard).toBe("zq9")
})

rule("a program that ends at a secret's last character needs no Enter", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.lineMode = { echo: false, canonical: false }
  program.print("PIN: ")
  program.onInput = () => program.heard === "123" && program.exit(0)
  const sending = yield* begin(session.send(Redacted.make("123"), { enter: true }))
  yield* pass("5 seconds")
  expect(sending.outcome()).toBe("done")
})

rule("a hand-over is not met by what met the last", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  for (const message of ["Enter the first code", "Enter the second"]) {
    const step = yield* begin(session.handOver(message, { until: "Accepted" }))
    expect(step.outcome()).toBeUndefined()
    program.print("Accepted\r\n")
    yield* step.join
  }
})

rule("a hand-over needs a person until its condition is met, or it is given up", function* ({ spawn, sessions }) {
  const [session, program] = yield* spawn()
  const asking = { handOver: "Enter the code", attention: { reason: "prompt", evidence: "Enter the code" } }
  const step = yield* begin(session.handOver("Enter the code", { until: "Welcome" }))
  expect(yield* session.info).toMatchObject(asking)

  const viewer = yield* Effect.forkChild(Stream.runDrain(session.attach()))
  yield* settle
  expect(yield* session.info).toMatchObject({ ...asking, attention: null })
  yield* Fiber.interrupt(viewer)
  expect(yield* session.info).toMatchObject(asking)

  yield* sessions.write({ id: session.id, data: "123\r" })
  program.print("Welcome\r\n")
  yield* step.join
  expect(yield* session.info).toMatchObject({ handOver: null, attention: null })

  const givenUp = yield* Effect.forkChild(session.handOver("Again", { until: "never" }))
  yield* Effect.andThen(settle, Fiber.interrupt(givenUp))
  expect(yield* session.info).toMatchObject({ handOver: null, attention: null })
})

rule("followed lines go on through a restart, and end when none is to come", function* ({ supervisor, host }) {
  const restart = { policy: "on-failure", backoff: 100 }
  const session = yield* Session.get((yield* supervisor.start({ command: "job", baseEnv: {}, restart })).id)
  const lines = yield* begin(Stream.runCollect(session.lines({ follow: true })))
  for (const exitCode of [1, 0]) {
    expect(lines.outcome()).toBeUndefined()
    host.program("job").print(`code ${exitCode}`)
    host.program("job").exit(exitCode)
    yield* pass("1 second")
  }
  expect(lines.outcome()).toEqual(["code 1", "── restarted ──", "code 0"])
})
