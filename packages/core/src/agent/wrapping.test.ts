import { expect, it } from "vitest"
import { join, pageOf, textOf } from "./page.ts"
import { joinBrokenWords, withoutStretching, withoutWrapping } from "./wrapping.ts"

it("a line break that only one of two drawings has is not the model's", () =>
  expect(withoutWrapping("one\ntwo well-known\nend", "one two well-\nknown\nend")).toBe("one two well-known\nend"))

it("a table that was stretched is narrowed to its cells", () => {
  const table = (width) =>
    [
      `┌${"─".repeat(width)}┐`,
      `│${"a b".padEnd(width)}│`,
      `│${"漢".padEnd(width - 1)}│`,
      `└${"─".repeat(width)}┘`,
    ].join("\n")
  expect(withoutStretching(table(390))).toBe(table(4))
})

it("in one drawing, only a word that is longer than a row is joined", () =>
  expect(joinBrokenWords("see\nabcdefghijklmnopqr\nstu and some words\nmore", 20)).toBe(
    "see\nabcdefghijklmnopqrstu and some words\nmore",
  ))

it("views of a transcript are joined only where they fit in one way", () => {
  const view = (from, to, line) => pageOf(Array.from({ length: to - from }, (_, n) => line(from + n)).join("\n"))
  const numbered = (n) => `line ${n}`
  expect(textOf(join(view(0, 100, numbered), view(30, 130, numbered)).lines)).toBe(textOf(view(0, 130, numbered).lines))
  const alike = (n) => (n < 60 ? `line ${n}` : "again")
  expect(join(view(0, 100, alike), view(200, 300, alike))).toBeUndefined()
})
