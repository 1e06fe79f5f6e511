import { expect, test } from "vitest"
import { isOlder } from "./versions.ts"

test.each([
  ["0.9.0", "0.10.0", true],
  ["0.3.0-rc.1", "0.3.0", true],
  ["0.3.0-rc.2", "0.3.0-rc.10", true],
  ["0.3.0", "0.3.0-rc.1", false],
  ["0.3.0+build.1", "0.3.0", false],
  ["unknown", "0.3.0", false],
])("%s is older than %s: %s", (other, own, expected) => {
  expect(isOlder(other, own)).toBe(expected)
})
