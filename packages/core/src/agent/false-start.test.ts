import { expect, it } from "vitest"
import { hasFalseStart, RetryDetector } from "./false-start.ts"

const half = "The build fails because the second step cannot find its"

it.each([
  ["is glued to its broken half", `${half}${half} input.`, true],
  ["is below two broken halves", `${half}\n\n${half}\n\n${half} input.`, true],
  ["says a whole sentence twice", `${half} input.\n${half} input.\nThat is all.`, false],
  ["opens two sentences alike", `${half} input\n${half} output`, false],
  ["is many lines alike", `${`${half}\n`.repeat(30)}end`, false],
  ["is short", "Yes", false],
])("a reply that %s", (_, reply, expected) => expect(hasFalseStart(reply)).toBe(expected))

it.each([
  ["starts a sentence after a pause", 900, `${half}Sorry, it`, 1, true],
  ["starts a paragraph after a pause", 900, `${half}\n\nThe cause`, 1, true],
  ["goes on with a number after a pause", 900, `${half}42 tests`, 1, true],
  ["goes on with a list after a pause", 900, `${half}- one`, 1, true],
  ["goes on in a script without capitals after a pause", 900, `${half}別の答え`, 1, true],
  ["has not gone on yet", 900, half, 1, false],
  ["goes on with a full stop after a pause", 900, `${half}. It`, 1, false],
  ["finishes its sentence after a pause", 900, `${half} input. It`, 1, false],
  ["starts a sentence without a pause", 300, `${half} The`, 1, false],
  ["gets a second message after a tool call", 5000, `${half}\n\nNow the tests`, 2, false],
])("a reply that %s", (_, pause, reply, messages, isDoubtful) => {
  const watch = new RetryDetector()
  const working = { state: "working", profile: { silentRetryMs: 1000 } }
  watch.see({ ...working, reply: half, messages: 1 }, 0)
  watch.see({ ...working, reply, messages }, pause)
  expect(watch.brokenAt).toBe(isDoubtful ? half.slice(-40) : undefined)
})

it("counts a pause that late polls have seen only the middle of", () => {
  const watch = new RetryDetector()
  const see = (reply, time) =>
    watch.see({ state: "working", profile: { silentRetryMs: 1000 }, reply, messages: 1 }, time)
  see(half.slice(0, 10), 0)
  see(half, 400)
  see(half, 700)
  see(`${half}42 tests`, 1100)
  expect(watch.brokenAt).toBe(half.slice(-40))
})
