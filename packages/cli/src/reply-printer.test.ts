import { expect, it } from "vitest"
import { continuationOf } from "./reply-printer.ts"

it.each([
  ["", "one", "one"],
  ["one\ntwo", "one two three", " three"],
  ["first\none two", "first\none 2 three", "\none 2 three"],
])("after %j, the reply %j goes on with %j", (printed, reply, more) =>
  expect(continuationOf(printed, reply)).toBe(more),
)
