import { expect, it } from "vitest"
import { continuationOf, replacementOf } from "./reply-printer.ts"

it.each([
  ["", "one", "one"],
  ["one\ntwo", "one two three", " three"],
  ["first\none two", "first\none 2 three", "\none 2 three"],
])("after %j, the reply %j goes on with %j", (printed, reply, more) =>
  expect(continuationOf(printed, reply)).toBe(more),
)

it.each([
  ["is continued", "one", "one two", " two"],
  ["is erased, wrapped rows too", "0123456789ab\nall:", "```\nall:", "\r\x1b[A\x1b[A\x1b[J```\nall:"],
  ["that has scrolled away is followed", "1\n2\n3\n4", "**1**", "\n\n**1**"],
  ["never gives way to the model's control characters", "", "\ta\x1b[2J", "\ta\ufffd[2J"],
])("a preview %s", (_, printed, reply, more) =>
  expect(replacementOf(printed, reply, { columns: 10, rows: 3 })).toBe(more),
)
