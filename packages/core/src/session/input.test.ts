import { Effect } from "effect"
import { expect } from "vitest"
import { begin, pass, rule } from "../../test/virtual.ts"
import { maxLineBytes } from "./actor/admission.ts"

rule("keys that wait their turn do not reach the next run", function* ({ spawn, sessions, host }) {
  for (const [text, keys] of [
    ["", ["y", "Enter"]],
    ["", ["Escape", "q"]],
    ["y", ["Enter"]],
  ]) {
    const [{ id }, program] = yield* spawn()
    program.lineMode = { echo: false, canonical: false }
    yield* sessions.send({ id, text })
    const pressing = yield* begin(sessions.keys({ id, keys }))
    yield* sessions.restart({ id })
    yield* pass("1 second")
    expect(host.programs.at(-1).heard).toBe("")
    expect(pressing.outcome()).toMatchObject({ _tag: "SessionExited" })
  }
})

rule("text that goes to a run which has just begun gets its Enter", function* ({ spawn, sessions, host }) {
  const [{ id }, program] = yield* spawn()
  program.lineMode = { echo: false, canonical: false }
  program.terminal.foreground = Effect.delay(Effect.succeed(program.foreground), 10)
  const sending = yield* begin(sessions.send({ id, text: "hello", enter: true }))
  yield* sessions.restart({ id })
  yield* pass(10)
  yield* pass("1 second")
  expect([sending.outcome(), host.programs.at(-1).heard]).toEqual(["done", "hello\r"])
})

rule("a line that the terminal would cut is refused whole, also one that comes in pieces", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  const longest = "x".repeat(maxLineBytes)
  const refused = { _tag: "InvalidRequest", message: expect.stringContaining(`at most ${maxLineBytes} bytes`) }
  expect(yield* Effect.flip(session.send(`short\n${longest}y`, { enter: true }))).toMatchObject(refused)
  expect(program.heard).toBe("")

  yield* session.send(longest)
  expect(yield* Effect.flip(session.send("y"))).toMatchObject(refused)
  expect(yield* Effect.flip(session.write("y"))).toMatchObject(refused)
  yield* session.send(`\n${longest}`, { enter: true })

  program.lineMode = { echo: false, canonical: false }
  yield* session.send(longest + longest)
  expect(program.heard).toBe(`${longest}\n${longest}\r${longest}${longest}`)
})

rule("a send whose Enter comes after a restart fails", function* ({ spawn, sessions, host }) {
  const [{ id }, program] = yield* spawn()
  program.lineMode = { echo: false, canonical: false }
  const sending = yield* begin(sessions.send({ id, text: "hello", enter: true }))
  yield* sessions.restart({ id })
  yield* pass("1 second")
  expect([sending.outcome()._tag, host.programs.at(-1).heard]).toEqual(["SessionExited", ""])
})

rule("a write for another run is refused", function* ({ spawn, sessions, host }) {
  const [{ id }] = yield* spawn()
  yield* sessions.restart({ id })
  expect((yield* Effect.flip(sessions.write({ id, data: "y", run: 1 })))._tag).toBe("SessionExited")
  expect(host.programs.at(-1).heard).toBe("")
})
