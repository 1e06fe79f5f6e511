import { Clock, Effect, Fiber, Stream } from "effect"
import { TestClock } from "effect/testing"
import { expect, it } from "vitest"
import { screenStream } from "./streams.ts"

it.each([
  { busy: 0, times: [0, 33, 66, 99] },
  { busy: 20, times: [0, 33, 66, 99] },
  { busy: 35, times: [0, 35, 70, 105] },
  { busy: 50, times: [0, 50, 100, 150] },
])("gives a flood's screens one period apart to a reader that takes $busy ms over each", async ({ busy, times }) => {
  const flood = {
    buffer: { end: 0 },
    info: {},
    until: () => Effect.sync(() => flood.buffer.end++),
    screen: { read() {}, copied() {} },
  }
  const program = Effect.gen(function* () {
    const reader = yield* screenStream(flood, { id: "a" }).pipe(
      Stream.mapEffect(() => Effect.tap(Clock.currentTimeMillis, Effect.sleep(busy))),
      Stream.take(4),
      Stream.runCollect,
      Effect.forkChild({ startImmediately: true }),
    )
    for (let time = 0; time < 300; time++) yield* TestClock.adjust(1)
    return yield* Fiber.join(reader)
  })
  expect(await Effect.runPromise(Effect.provide(program, TestClock.layer()))).toEqual(times)
})
