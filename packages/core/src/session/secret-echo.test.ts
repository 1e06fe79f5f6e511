import { expect, test } from "vitest"
import { showsTyped, startOf } from "./secret-echo.ts"

test.for([
  ["behind the question", "Key:", "Key: s"],
  ["in capitals", "Key:", "Key: S"],
  ["in a box", "│ Key: _    │", "│ Key: s_   │"],
  ["in place of a placeholder", "Key: paste yours", "Key: s"],
  ["in place of a placeholder that begins with it", "Key: sk-…", "Key: s"],
])("a character is shown %s", ([, before, after]) => {
  expect(showsTyped([before], [after], "s")).toBe(true)
})

test.for([
  ["nothing changes", "Pass:", "Pass:"],
  ["a star follows the same letter", "Pass", "Pass*"],
  ["a star replaces a placeholder", "Key: secret", "Key: *"],
  ["a star moves a hint", "Key: (stays unseen)", "Key: * (stays unseen)"],
])("a character is hidden if %s", ([, before, after]) => {
  expect(showsTyped([before], [after], "s")).toBe(false)
})

test("a secret's start reaches to a character whose echo can be told from a mask", () => {
  expect(["abc", " abc", "**bc", "😀b", ""].map(startOf)).toEqual(["a", " a", "**b", "😀", ""])
})
