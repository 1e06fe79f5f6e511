// Reads a turn that is taller than the largest alternate screen, by scrolling the agent's own transcript.
import * as Effect from "effect/Effect"
import type { Observation, Observer } from "./observer.ts"
import { join, type Page } from "./page.ts"

const goal = "its whole reply was read"

/** How long a page must stay unchanged to count as drawn, and how long an agent is given to scroll to it. */
const [steadyMs, scrollMs] = [300, 10_000]

/**
 * Some agents scroll by a whole page, which leaves no overlap to join pages by. These mouse wheel events scroll back
 * down a little.
 */
const wheelDown = "\x1b[<65;10;5M".repeat(25)

/** Gives the pages up to the turn's start, joined; or the last page alone, if they do not fit together for certain. */
export const pageBack = Effect.fnUntraced(function* (observer: Observer, last: Observation) {
  const { sessions, id } = observer
  let [seen, presses] = [last, 0]
  let all: Page | undefined = last.reading.page

  const moved = Effect.fnUntraced(function* () {
    const { text } = seen.screen
    observer.restartClock()
    seen = yield* observer.pollUntil(goal, (now) => now.screen.text !== text && now.steady >= steadyMs, scrollMs)
    return seen.screen.text !== text
  })

  while (all && !seen.reading.dialog && !(yield* observer.inspect(all)).showsStart) {
    const below: Page = all
    presses++
    yield* sessions.keys({ id, keys: ["PageUp"] })
    if (!(yield* moved()) || seen.reading.dialog) break
    all = join(seen.reading.page, below)
    if (all || seen.screen.modes.mouseEncoding !== "sgr") continue
    yield* sessions.write({ id, data: wheelDown })
    if (yield* moved()) all = join(seen.reading.page, below)
  }
  // More keys would move a dialog's selection.
  yield* observer.refuseDialog(seen, `run: ptyard ask ${observer.quotedName} --continue`)
  yield* sessions.keys({ id, keys: [...Array<string>(presses + 1).fill("PageDown"), "C-End"] })
  yield* observer.pollUntil(goal, ({ reading, steady }) => reading.showsEnd && steady >= steadyMs, scrollMs)
  return all ?? last.reading.page
})
