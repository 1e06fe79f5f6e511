import { expect, test } from "vitest"
import { chooseTurn } from "./choose.ts"

const done = { kind: "end", end: "done", isFinal: true }
const turn = (conversation, reply, more) => ({
  conversation,
  prompt: "Pick one",
  messages: [reply],
  end: done,
  ...more,
})
const apples = turn("a", "I would choose **apples**, since they keep well.")
const oranges = turn("b", "I would choose oranges, for their juice.")
const choose = (turns, text, more) => chooseTurn(turns, { text, hasTypedPrompt: true, ...more })

test("of two replies to one prompt, the session's is the one on its screen, however that is drawn", () => {
  const text = "> Pick one\n• I would choose apples, since\n  they keep well."
  expect(choose([oranges, apples], text)).toMatchObject({ conversation: "a" })
  expect(choose([oranges, apples], text, { known: "b" })).toMatchObject({ conversation: "a" })
})

test("another session's reply that is written first is never certain", () => {
  for (const other of [oranges, turn("b", "Yes.")])
    expect(choose([other], "> Pick one\n• Working")?.isCertain).not.toBe(true)
  expect(choose([oranges], "> Pick one\n• Something else entirely.")).toBeUndefined()
})

test("a turn in another conversation than the known one waits for the agent to rest", () => {
  expect(choose([oranges], oranges.messages[0], { known: "b" })).toMatchObject({ isCertain: true })
  expect(choose([oranges], oranges.messages[0], { known: "a" })).toMatchObject({ isCertain: false })
})

test("equal replies give the text but no conversation", () => {
  expect(choose([apples, { ...apples, conversation: "b" }], apples.messages[0])).toMatchObject({ conversation: null })
})

test("replies that differ only in what a screen does not show are ambiguous", () => {
  const both = [turn("a", "Run `rm -r a/*` now"), turn("b", "Run `rm -r a *` now")]
  expect(choose(both, "Run rm -r a/* now")).toBe("ambiguous")
})

test("without a typed prompt, a fresh screen claims no neighbour's turn", () => {
  for (const other of [oranges, turn("b", "Yes.")])
    expect(choose([other], "Welcome. Yes.", { hasTypedPrompt: false })).toBeUndefined()
})
