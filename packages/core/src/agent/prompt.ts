// Gets a prompt into an agent's input box, and nothing else with it.
import * as Effect from "effect/Effect"
import type { Observation, Observer } from "./observer.ts"

/** How long an agent is given to show what was typed. */
const echoMs = 15_000
/** Text that is still in the input box this long after clearing it is the box's own placeholder. */
const placeholderMs = 1500

/** A text without its blanks, and without the frame and the scroll arrows of an input box. */
const withoutBlanks = (text: string) => text.replace(/[\s│┃▌↑↓]/g, "")

/** The letters and digits of a text. Agents draw Markdown and wrap lines, which leaves only these as they were. */
export const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "")
/** Agents show a long paste or a picture as a label, such as `[Pasted text #1 +29 lines]`. */
const label = /\[[^\]]*(?:Pasted|Truncated|Image)[^\]]*\]/i

/** A slash command, as opposed to a prompt that begins with a path. */
export const isCommand = (prompt: string): boolean => /^\/[\w:-]+(?:\s|$)/.test(prompt)

/** Whether the text in a box is all from the prompt. A tall prompt shows only in part. */
export const holdsOnly = (draft: string, prompt: string): boolean => {
  const whole = withoutBlanks(prompt)
  return draft !== "" && draft.split(label).every((part) => whole.includes(withoutBlanks(part)))
}

const mayGetLabel = (prompt: string) => prompt.length > 100 || /\n|\.(?:png|jpe?g|gif|webp|svg|pdf)\b/i.test(prompt)

/**
 * Whether a prompt in a transcript can be the one that was sent. Agents shorten it, and draw its Markdown, so the rows
 * that are from it must hold half of its letters, or 20.
 */
export const showsPrompt = (shown: string, prompt: string): boolean => {
  if (label.test(shown) && mayGetLabel(prompt)) return true
  const whole = lettersOf(prompt)
  const rows = shown.split("\n").map((row) => lettersOf(row).slice(0, 60))
  if (whole === "") return rows.join("") === ""
  return rows.filter((row) => whole.includes(row)).join("").length >= Math.min(whole.length / 2, 20)
}

/** Empties the input box, and gives the draft that was in it. Only one line can be read off the screen exactly. */
export const setDraftAside = Effect.fnUntraced(function* (observer: Observer, { reading: { draft } }: Observation) {
  const { sessions, id, quotedName } = observer
  if (!draft) return undefined
  const refuse = observer.fail(
    "failed",
    `has a draft in its input box; send it, or clear it with: ptyard keys ${quotedName} C-c`,
  )
  if (draft.includes("\n") || label.test(draft)) return yield* refuse
  yield* sessions.keys({ id, keys: ["C-e", "C-u"] })
  const { reading } = yield* observer.pollUntil(
    "its draft was cleared",
    (seen) => seen.reading.draft !== draft,
    placeholderMs,
  )
  return reading.draft === draft ? undefined : draft
})

/** Types a draft back, unless a dialog or someone else's text would take it. Says whether it did. */
export const putDraftBack = Effect.fnUntraced(function* (observer: Observer, draft: string, isTurnOver: boolean) {
  const { reading } = yield* observer.pollUntil(
    "its draft was back",
    // The record can tell of a turn's end before the screen does.
    ({ reading: { state } }) => state !== "unknown" && !(isTurnOver && state === "working"),
    echoMs,
  )
  if (reading.state !== "idle" || reading.draft) return false
  yield* observer.sessions.send({ id: observer.id, text: draft, paste: true })
  return true
})

/** Pastes the prompt, and presses Enter once the box shows it and nothing else. */
export const submit = Effect.fnUntraced(function* (observer: Observer, prompt: string) {
  const { sessions, id, quotedName } = observer
  yield* sessions.send({ id, text: prompt, paste: true })
  observer.restartClock()
  const isShown = ({ reading: { draft, state, profile }, screen, steady }: Observation) => {
    // A command gets a hint after it.
    if (draft !== undefined) return holdsOnly(draft, prompt) || (isCommand(prompt) && draft.startsWith(prompt))
    if (state === "idle") return steady >= 100
    // A list of commands can hide the box, and a profile with no rule for drafts may know only an empty box.
    const mayBeHidden = isCommand(prompt) || profile?.draft === undefined
    return mayBeHidden && steady >= 1000 && withoutBlanks(screen.text).includes(withoutBlanks(prompt).slice(-40))
  }
  const seen = yield* observer.pollUntil("it took the prompt", (now) => !!now.reading.dialog || isShown(now), echoMs)
  // An Enter would choose for the user, had a dialog come up meanwhile.
  yield* observer.refuseDialog(seen, "ask again")
  if (!isShown(seen)) {
    const what = `does not show the prompt alone in its input box, so it was not sent; see: ptyard attach ${quotedName}`
    return yield* observer.fail("failed", what)
  }
  yield* sessions.keys({ id, keys: ["Enter"] })
  observer.restartClock()
})
