import { Effect, Fiber, Stream } from "effect"
import { expect, it } from "vitest"
import { remoteLayer, runOn, sh } from "../../support/layers.ts"
import { Sessions } from "../../../packages/core/src/index.ts"

it("keeps its connection when a stream is left while another fiber reads it", () =>
  runOn(remoteLayer, function* () {
    const sessions = yield* Sessions
    const { id } = yield* sessions.create(sh("read x; exit 3"))
    const exit = yield* Effect.forkChild(sessions.awaitExit({ id }), { startImmediately: true })
    const events = sessions.events({ listed: true })
    yield* Stream.runHead(Stream.debounce(events, 10))
    yield* Stream.runHead(Stream.debounce(Stream.mergeAll([events, events], { concurrency: 2 }), 10))
    yield* Stream.runHead(Stream.merge(events, Stream.never))
    yield* sessions.write({ id, data: "\r" })
    expect((yield* Fiber.join(exit)).exitCode).toBe(3)
  }))
