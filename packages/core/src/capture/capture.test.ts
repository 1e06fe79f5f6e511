import { it as effectTest } from "@effect/vitest"
import { Effect, Fiber, Queue, Stream } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, test } from "vitest"
import { atDeadline, whenIdle } from "./timing.ts"
import { makeTranscript } from "./transcript.ts"

describe("on virtual time", () => {
  effectTest.effect("each output restarts the idle clock", () =>
    Effect.gen(function* () {
      const activity = yield* Queue.sliding(1)
      const fiber = yield* Effect.forkChild(Stream.runCollect(whenIdle(Stream.fromQueue(activity), "2 seconds")))
      for (let round = 0; round < 5; round++) {
        yield* TestClock.adjust(1999)
        yield* Queue.offer(activity, round)
        yield* Effect.replicateEffect(Effect.yieldNow, 10)
      }
      yield* TestClock.adjust(1999)
      expect(fiber.pollUnsafe()).toBeUndefined()
      yield* TestClock.adjust(1)
      expect(yield* Fiber.join(fiber)).toEqual(["idle"])
    }),
  )

  effectTest.effect("the deadline comes once, on time", () =>
    Effect.gen(function* () {
      const fiber = yield* Effect.forkChild(Stream.runHead(atDeadline("1 minute")))
      yield* TestClock.adjust(59_999)
      expect(fiber.pollUnsafe()).toBeUndefined()
      yield* TestClock.adjust(1)
      expect((yield* Fiber.join(fiber)).value).toBe("timeout")
    }),
  )
})

test("a transcript keeps whole characters, across reads and at its cap", () => {
  const transcript = makeTranscript(100)
  const bytes = Buffer.from("aé中")
  transcript.push(bytes.subarray(0, 2))
  const first = transcript.cut(4)
  transcript.push(bytes.subarray(2))
  const second = transcript.cut(4)
  for (let round = 0; round < 100; round++) transcript.push(Buffer.from("later"))
  expect([first.raw(), first.delta, first.truncated]).toEqual(["a", "a", false])
  expect([second.raw(), second.delta, second.truncated]).toEqual(["中", "é中", true])
})
