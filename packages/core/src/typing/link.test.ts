import { Effect } from "effect"
import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../test/fuzz.ts"
import { begin, pass, rule, runVirtually, settle } from "../../test/virtual.ts"
import { Unreachable } from "../domain/errors.ts"
import { makeTypist, writesTo } from "./typist.ts"

const cut = new Unreachable({ message: "lost the connection" })

test("keys arrive once and in order, whichever writes and acknowledgements are lost", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.constantFrom("arrives", "write lost", "answer lost"), { maxLength: 20 }), (fates) =>
      runVirtually(function* ({ spawn, sessions }) {
        const [{ id }, program] = yield* spawn()
        const write = yield* writesTo(sessions, id)
        const left = [...fates]
        const unreliable = (keys, done) => {
          const fate = left.shift()
          if (fate === "write lost") done(cut)
          else write(keys, (error) => done(fate === "answer lost" ? cut : error))
        }
        const typist = yield* makeTypist(unreliable, { onLost: expect.unreachable })
        for (const key of "abcdefgh") typist.type(1, Buffer.from(key))
        for (let round = 0; round < 30 && typist.isTyping(); round++) yield* pass(50)
        expect([program.heard, typist.isTyping()]).toEqual(["abcdefgh", false])
      }),
    ),
    runs(25),
  ))

rule("keys are given up, and the person is told, after 20 seconds without the session", function* () {
  const lost = []
  const typist = yield* makeTypist((_, done) => done(cut), { onLost: (error, keys) => lost.push([error, `${keys}`]) })
  typist.type(1, Buffer.from("a"))
  typist.type(1, Buffer.from("b"))
  yield* pass("19 seconds")
  expect(lost).toEqual([])
  yield* pass("1 second")
  expect([lost, typist.isTyping()]).toEqual([[[cut, "ab"]], false])
})

const attached = Effect.fnUntraced(function* ({ spawn, sessions }) {
  const [session, program] = yield* spawn()
  const link = yield* sessions.link({ id: session.id })
  const told = []
  yield* begin(
    link.watch(
      () => {},
      (message) => told.push(message),
    ),
  )
  const type = (text) =>
    Effect.andThen(
      Effect.sync(() => link.type(Buffer.from(text))),
      settle,
    )
  return { session, program, told, type }
})

rule("the rest of a line does not reach the next run", function* (world) {
  const { session, told, type } = yield* attached(world)
  yield* type("ki")
  yield* Effect.andThen(session.restart(), settle)
  yield* type("ll -9 %1")
  yield* type("\rls\r")
  expect(world.host.programs.map(({ heard }) => heard)).toEqual(["ki", "ls\r"])
  expect(told).toEqual([expect.stringMatching(/restarted.*until you press Enter/)])
})

rule("typing goes on in the next run if no line was begun", function* (world) {
  const { session, told, type } = yield* attached(world)
  yield* type("ls\r\x1b[A")
  yield* Effect.andThen(session.restart(), settle)
  yield* type("q")
  expect([world.host.programs.at(-1).heard, told]).toEqual(["q", []])
})

rule("a person is told of a pasted line that the terminal would cut", function* (world) {
  const { program, told, type } = yield* attached(world)
  yield* type("x".repeat(6000))
  yield* type("end\r")
  expect([program.heard, told]).toEqual(["", [expect.stringMatching(/not typed: .* at most \d+ bytes/)]])
})
