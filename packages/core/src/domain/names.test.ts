import { expect, test } from "vitest"
import { resolveName } from "./names.ts"

const session = (id, name, stack = null, host = undefined) => ({ id, name, stack, host })
const [loose, shop, blog] = [session("1", "api"), session("2", "api", "shop"), session("3", "api", "blog")]
const outcome = (...args) => {
  const found = resolveName(...args)
  return found instanceof Error ? found.message : found.id
}

test.each([
  ["an id wins over a name", [session("9", "1"), loose], "1", "1"],
  ["the only one of its name needs no stack", [shop], "api", "2"],
  ["a session outside any stack wins", [shop, loose], "api", "1"],
  ["a stack chooses", [shop, blog, loose], "blog/api", "3"],
  ["no stack wins", [shop, blog], "api", 'several sessions are named "api"; say which: shop/api, blog/api'],
  ["no host wins", [session("1", "api", null, "a"), session("2", "api", "s", "b")], "api", /which: a:api, b:api$/],
  ["one stack that runs twice needs an id", [shop, { ...shop, id: "4" }], "shop/api", /by its id: 2, 4$/],
  ["a slip is pointed out", [shop], "apu", /^no session "apu".*"api"/],
])("%s", (_, sessions, wanted, expected) => {
  expect(outcome(sessions, wanted)).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected)
})

test("a preference decides only among stacks", () => {
  expect(outcome([shop, blog], "api", () => blog)).toBe("3")
  expect(outcome([shop, blog, loose], "api", () => blog)).toBe("1")
})
