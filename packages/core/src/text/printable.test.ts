import { expect, it } from "vitest"
import { shortened } from "./printable.ts"

it("shortens text without cutting a character in half", () => {
  expect(["abcd", "abcde", "ab😀c"].map((text) => shortened(text, 4))).toEqual(["abcd", "abc…", "ab…"])
  expect(shortened("abcd", 0)).toBe("…")
})
