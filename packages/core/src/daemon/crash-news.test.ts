import { Effect } from "effect"
import { expect } from "vitest"
import { pass, rule, settle } from "../../test/virtual.ts"
import { followNews } from "./on-attention.ts"

/** Brings a process up, and follows the news of it as a daemon does. `follow` does so once more, as the next daemon. */
const watch = Effect.fnUntraced(function* ({ supervisor, sessions, host }, restart) {
  const loops = { earlier: [], save: (ids) => (loops.earlier = ids) }
  const follow = () => {
    const told = []
    const tell = ({ attention }) => Effect.sync(() => told.push(attention.reason))
    return Effect.as(followNews(sessions, tell, loops), told)
  }
  const told = yield* follow()
  yield* supervisor.up({ stack: { name: "s", folder: "/", processes: [{ name: "a", command: "a", restart }] } })
  yield* settle
  const crash = Effect.fnUntraced(function* (times) {
    for (let left = times; left > 0; left--) {
      host.program("a").exit(1)
      yield* pass(1000)
    }
  })
  return { told, crash, follow }
})

const forEver = { policy: "always", max: Infinity, maxBackoff: 200 }

rule("a crash loop is told once, and again only after a steady run", function* (world) {
  const { told, crash } = yield* watch(world, forEver)
  yield* crash(20)
  yield* pass("1 minute")
  expect(told).toEqual(["crash-loop"])
  yield* crash(7)
  expect(told).toEqual(["crash-loop", "crash-loop"])
})

rule("a crash loop that reaches its limit is told once", function* (world) {
  const { told, crash } = yield* watch(world, { policy: "always", maxBackoff: 200 })
  yield* crash(6)
  expect((yield* world.sessions.get({ id: "a" })).state).toBe("failed")
  expect(told).toEqual(["crash-loop"])
})

rule("the next daemon does not tell of the same loop", function* (world) {
  const { crash, follow } = yield* watch(world, forEver)
  yield* crash(4)
  const told = yield* follow()
  yield* crash(4)
  expect(told).toEqual([])
})

rule("a single crash is told once the next run is steady", function* (world) {
  const { told, crash } = yield* watch(world, forEver)
  yield* crash(1)
  yield* pass("10 seconds")
  expect(told).toEqual(["crashed"])
})

rule("a crash that no restart follows is told at once", function* (world) {
  const { told, crash } = yield* watch(world, "never")
  yield* crash(1)
  expect(told).toEqual(["crashed"])
})
