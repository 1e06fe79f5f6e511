import { expect, test } from "vitest"
import { pauseMs } from "./backoff.ts"

test("the pause doubles up to half a minute, but stays short after SIGKILL", () => {
  const streaks = [1, 2, 3, 4, 6, 2000]
  expect(streaks.map((streak) => pauseMs(streak, false))).toEqual([0, 0, 100, 200, 800, 30_000])
  expect(streaks.map((streak) => pauseMs(streak, true))).toEqual([0, 0, 100, 200, 400, 400])
})
