import { Effect } from "effect"
import { expect } from "vitest"
import { begin, pass, rule } from "../../test/virtual.ts"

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
