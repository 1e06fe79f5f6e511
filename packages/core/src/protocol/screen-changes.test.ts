import { Effect, Stream } from "effect"
import { expect, test } from "vitest"
import { fromChanges, toChanges } from "./screen-changes.ts"

test("only new rows are sent, also when the screen scrolls, and the screens come back whole", () => {
  const screens = ["a\nb\nc", "b\nc\nd", "b\n\nb\nd", ""].map((text) => ({ text, ansi: text.toUpperCase(), cols: 9 }))
  const all = (stream) => Effect.runSync(Stream.runCollect(stream))
  const changes = toChanges(Stream.fromIterable(screens))
  expect(all(changes).map(({ text }) => text.fresh)).toEqual([["a", "b", "c"], ["d"], [""], []])
  expect(all(fromChanges(changes))).toEqual(screens)
})
