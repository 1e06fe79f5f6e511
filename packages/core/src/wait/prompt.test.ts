import { expect, it } from "vitest"
import { containsPrompt, endsInPrompt, startsWithPrompt } from "./prompt.ts"

it.each(["$ ", "[dev@box src]$ ", ">>> ", "❯ ", "(Pdb) ", "In [12]: ", "➜  src "])(
  "%j is a prompt to every test",
  (prompt) => {
    expect(endsInPrompt(prompt)).toBe(true)
    expect(startsWithPrompt(`${prompt}ls`)).toBe(true)
    expect(containsPrompt(`earlier\n${prompt}ls\n`)).toBe(true)
  },
)

it("dots are a prompt, but do not make a command of the text after them", () => {
  expect([endsInPrompt("   ...: "), containsPrompt("... x"), startsWithPrompt("... sure?")]).toEqual([
    true,
    true,
    false,
  ])
})

it("a sign in prose does not make a command of the line", () => {
  expect(startsWithPrompt("It is 50% done. Go on?")).toBe(false)
})
