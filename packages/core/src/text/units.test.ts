import fc from "fast-check"
import { expect, test } from "vitest"
import { formatDuration, parseDuration, parseSize } from "./units.ts"

test.each([
  ["500ms", 500],
  ["2s", 2000],
  ["1.5m", 90_000],
  ["1h", 3_600_000],
  ["0s", 0],
])("%s is %i ms", (text, millis) => expect(parseDuration(text)).toBe(millis))

test.each(["5", "", "s", "-1s", "1e3s", "2 days", "1sec"])("%j is no duration", (text) =>
  expect(parseDuration(text)).toBeUndefined(),
)

test("any text is either refused or a finite duration", () =>
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.stringMatching(/^[0-9.]{0,20}[msh]{0,2}$/)), (text) => {
      const millis = parseDuration(text)
      return millis === undefined || (Number.isFinite(millis) && millis >= 0 && /[sm h]$/.test(text))
    }),
    { seed: 1, numRuns: 2000 },
  ))

test.each([
  [250, "250ms"],
  [1500, "1.5s"],
  [200_000, "3m20s"],
  [7_200_000, "2h"],
  [273_600_000, "3d4h"],
])("%i ms reads %s", (millis, text) => expect(formatDuration(millis)).toBe(text))

test("a size has its columns first", () => {
  expect(parseSize("120x40")).toEqual({ cols: 120, rows: 40 })
  expect(parseSize("120")).toBeUndefined()
})
