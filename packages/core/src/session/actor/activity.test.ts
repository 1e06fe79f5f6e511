import { expect, test } from "vitest"
import { initialActivity, savedFactsOf, stepActivity, takeAnnouncement } from "./activity.ts"

const activity = (source, state, message = null) => ({ state, kind: null, message, progress: null, source })
const silent = { reported: undefined, isOnlyProgressBar: false, onScreen: undefined, wasCurrent: () => false }

/** Plays steps, each an event and what the sources say after it. */
const play = (steps, from = initialActivity) =>
  steps.reduce((record, [event, sources]) => stepActivity(record, event, { ...silent, ...sources }), from)

const [reported, read, submitted, ended] = ["StatusReported", "ScreenRead", "Submitted", "Ended"].map((_tag) => ({
  _tag,
}))
const broken = [{ _tag: "Diagnosed", message: "no port" }]
const shellWorks = [{ _tag: "ShellChanged", shell: activity("shell", "working") }]
const reports = (state, message = null) => ({ reported: activity("report", state, message) })
const asks = { onScreen: { activity: activity("screen", "blocked", "Sure?") } }

test.each([
  ["a shell speaks when nothing else does", [shellWorks], "shell working"],
  ["a report outranks the shell", [shellWorks, [reported, reports("idle")]], "report idle"],
  ["a command that has reported is not taken to work", [shellWorks, [reported, reports("idle")], [read]], null],
  ["a report outranks the screen", [[read, { ...reports("working"), ...asks }]], "report working"],
  ["a progress bar does not", [[read, { ...reports("working"), ...asks, isOnlyProgressBar: true }]], "screen blocked"],
  ["nor does a report from before Enter", [[submitted], [read, { ...reports("done"), ...asks }]], "screen blocked"],
  ["a diagnosis outranks a report", [broken, [reported, reports("working")]], "rules error"],
  ["a question outranks a diagnosis", [broken, [read, asks]], "screen blocked"],
  ["only a report outlasts the run", [shellWorks, broken, [ended, asks]], null],
])("%s", (_, steps, expected) => {
  const { current } = play(steps)
  expect(current && `${current.source} ${current.state}`).toBe(expected)
})

test("a state that only comes back into view is not entered again", () => {
  const record = play([[read, { ...reports("done"), wasCurrent: () => true }]])
  expect(record).toMatchObject({ current: { state: "done" }, isNew: false, entering: [] })
})

test("after a take-over, only a state that was not announced before is new", () => {
  const resume = (before) => play([[{ _tag: "Resumed", before: activity("report", before) }, reports("done")]])
  expect(resume("done")).toMatchObject({ isNew: false, entering: [] })
  expect(resume("working")).toMatchObject({ isNew: true, entering: ["done"] })
})

test("eight new states a second are announced at once, and a forced announcement always is", () => {
  let record = initialActivity
  let count = 0
  for (let n = 0; n < 20; n++) {
    const taken = takeAnnouncement(play([[reported, reports("blocked", `${n}`)]], record), n, false)
    record = taken.record
    if (taken.announcement) count++
  }
  expect(count).toBe(8)
  expect(takeAnnouncement(record, 20, true).announcement).toMatchObject({ activity: { message: "19" }, isNew: true })
  expect(takeAnnouncement(record, 1000, false).announcement).toBeDefined()
})

test("a new message of the same work waits a quarter of a second", () => {
  const first = takeAnnouncement(play([[reported, reports("working", "a")]]), 0, false).record
  const second = play([[reported, reports("working", "b")]], first)
  expect(takeAnnouncement(second, 249, false).announcement).toBeUndefined()
  expect(takeAnnouncement(second, 250, false).announcement).toMatchObject({ activity: { message: "b" }, isNew: false })
})

test("the saved facts keep the keys that running keepers hold", () => {
  const keys = ["reporter", "submittedSinceReport", "submittedSinceEntry", "commandSpeaks", "problem"]
  expect(Object.keys(savedFactsOf(initialActivity))).toEqual(keys)
})
