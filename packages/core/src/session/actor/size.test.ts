import { expect, test } from "vitest"
import { initialSizing, isTypingNeutral, stepSize } from "./size.ts"

const sized = (cols) => ({ cols, rows: 24 })
const [a, b] = [Symbol("a"), Symbol("b")]
const claimed = (id, cols, fit) => ({ _tag: "Claimed", claim: { id, size: sized(cols), fit } })
const terminal = (id, cols) => claimed(id, cols, "own")
const pane = (id, cols) => claimed(id, cols, "temporary")
const typed = (id, cols) => ({ _tag: "TerminalTyped", id, size: sized(cols) })
const terminalLeft = (id) => ({ _tag: "TerminalLeft", id })
const paneLeft = (id) => ({ _tag: "PaneLeft", id })
const lingerEnded = { _tag: "PaneLingerEnded" }

/** Plays events on a session of 80 columns. */
const play = (events, isOver = false) =>
  events.reduce((last, event) => stepSize(last, event, { size: last.size, isOver }), {
    ...initialSizing,
    size: sized(80),
  })

test.each([
  ["a terminal's size stays after it has left", [terminal(a, 100), terminalLeft(a)], 100, 100],
  ["the terminal that typed last wins", [terminal(a, 100), terminal(b, 120), typed(a, 100)], 100, 100],
  ["the other terminal wins when one leaves", [terminal(a, 100), terminal(b, 120), terminalLeft(b)], 100, 100],
  ["a terminal outranks a later pane", [terminal(a, 100), pane(b, 50)], 100, 100],
  ["a pane's size lingers", [pane(a, 50), paneLeft(a)], 50, 80],
  ["the session's own size returns after a pane", [pane(a, 50), paneLeft(a), lingerEnded], 80, 80],
  ["a bound shrinks", [claimed(a, 50, "bound")], 50, 80],
  ["a bound does not grow", [claimed(a, 150, "bound")], 80, 80],
  ["a size that is set ends a temporary size", [pane(a, 50), { _tag: "Set", size: sized(90) }], 90, 90],
])("%s", (_, events, cols, ownCols) => {
  const { size, ownSize = size } = play(events)
  expect([size.cols, ownSize.cols]).toEqual([cols, ownCols])
})

test("viewers do not resize a session that is over", () => {
  expect(play([pane(a, 50), terminal(b, 100), typed(b, 100)], true).size).toEqual(sized(80))
})

test("a key is neutral just when its step would change nothing", () => {
  const before = play([terminal(a, 100), terminal(b, 100)])
  for (const event of [typed(a, 100), typed(b, 100), typed(b, 90), typed(undefined, 100), typed(undefined, 90)]) {
    const after = expect(stepSize(before, event, { size: before.size, isOver: false }))
    if (isTypingNeutral(before, before.size, event.size, event.id)) after.toEqual(before)
    else after.not.toEqual(before)
  }
})
