import { expect, it } from "vitest"
import { clashesIn } from "./dashboard.ts"

const clashes = (keys) => clashesIn(keys).map(({ path, message }) => `${path.join(".")}: ${message.split(";")[0]}`)

it.each([
  [{ list: { remove: "r" } }, "keys.list.remove: r is the key of restart too"],
  [{ list: { remove: ["d", "Tab"] } }, "keys.list.remove: Tab is the key of attention too"],
  [{ direct: { zoom: "ctrl+l" } }, "keys.direct.zoom: ctrl+l is the key of redraw too"],
  [{ direct: { zoom: "C-m" } }, "keys.direct.zoom: C-m is the key of attach too"],
  [{ detach: "C-c" }, "keys.detach: C-c is the key of quit too"],
  [{ detach: "C-a", list: { zoom: "C-a" } }, "keys.list.zoom: C-a is the key of detach too"],
])("%j is refused with both actions", (keys, message) => expect(clashes(keys)).toEqual([message]))

it.each([
  {},
  { list: { remove: "r", restart: "d" } },
  { list: { remove: "r", restart: [] } },
  { list: { stop: ["x", "C-x"] }, direct: { redraw: "C-l", session1: "M-1", session2: "C-2" } },
])("%j gives each key one meaning", (keys) => expect(clashes(keys)).toEqual([]))

it("lets settings use a key whose default action gives way", () => {
  expect(clashes({ list: { new: "c", previous: "p", zoom: [">", "v"] }, direct: { next: "S-Down" } })).toEqual([])
})
