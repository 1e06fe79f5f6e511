import { expect, test } from "vitest"
import { makeFloodBrake } from "./flood-brake.ts"

test("for a second after a key, the floods of other sessions share 16 MB/s", () => {
  const [typed, first, second, quiet] = Array.from({ length: 4 }, makeFloodBrake)
  expect(first.afterBatch(64_000, 0)).toBe(0)

  typed.onInput(100)
  expect([first.afterBatch(64_000, 100), second.afterBatch(32_000, 101)]).toEqual([104, 106])
  expect([typed.afterBatch(64_000, 101), quiet.afterBatch(80, 101)]).toEqual([101, 101])
  // An allowance that was not used is not saved up.
  expect(first.afterBatch(64_000, 1000)).toBe(1004)

  expect(first.afterBatch(64_000, 1101)).toBe(1101)
})
