import { Effect, Fiber, Stream } from "effect"
import { expect } from "vitest"
import { pass, rule, settle } from "../../test/virtual.ts"

const [own, pane, borrowed] = [80, 50, 200].map((cols) => ({ cols, rows: 24 }))

/** Opens a stream, and gives the effect that closes it. */
const open = Effect.fnUntraced(function* (stream) {
  const fiber = yield* Effect.forkScoped(Stream.runDrain(stream))
  yield* settle
  return Effect.andThen(Fiber.interrupt(fiber), pass("1 second"))
})

rule("a pane keeps its size when a lock that borrowed none ends", function* ({ spawn, sessions }) {
  const [{ id }, program] = yield* spawn()
  yield* open(sessions.view({ id, size: pane }))
  yield* yield* open(sessions.lock({ id }))
  expect(program.heard).toBe("[50x24]")
})

rule("a pane has its size again after a borrowed one", function* ({ spawn, sessions }) {
  const [{ id }, program] = yield* spawn()
  const closePane = yield* open(sessions.view({ id, size: pane }))
  const unlock = yield* open(sessions.lock({ id }))
  yield* sessions.resize({ id, size: borrowed, temporary: true })
  yield* unlock
  yield* closePane
  expect(program.heard).toBe("[50x24][200x24][50x24][80x24]")
})

rule("a borrowed size outlasts a pane that closes", function* ({ spawn, sessions }) {
  const [{ id }, program] = yield* spawn()
  const closePane = yield* open(sessions.view({ id, size: pane }))
  const unlock = yield* open(sessions.lock({ id }))
  yield* sessions.resize({ id, size: borrowed, temporary: true })
  yield* closePane
  expect(program.size).toEqual(borrowed)
  yield* unlock
  expect(program.size).toEqual(own)
})
