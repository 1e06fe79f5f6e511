// Reads a turn that is taller than the largest alternate screen, by scrolling the agent's own transcript.
import * as Effect from "effect/Effect"
import type { Look, Observer } from "./observer.ts"
import { join, type Page } from "./page.ts"

const goal = "its whole reply was read"

/** How long a page must stand, and how long an agent is given to turn it. */
const [standMs, turnMs] = [300, 10_000]

/** Some agents turn a whole page, which leaves nothing to join it by. These notches of the wheel go back a little. */
const wheelDown = "\x1b[<65;10;5M".repeat(25)

/** Gives the pages up to the turn's start, joined; or the last page alone, if they do not fit together for certain. */
export const pageBack = Effect.fnUntraced(function* (observer: Observer, last: Look) {
  const { sessions, id } = observer
  let [seen, presses] = [last, 0]
  let all: Page | undefined = last.reading.page

  const moved = Effect.fnUntraced(function* () {
    const { text } = seen.screen
    observer.restartClock()
    seen = yield* observer.lookUntil(goal, (now) => now.screen.text !== text && now.steady >= standMs, turnMs)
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
  yield* observer.refuseDialog(seen, `run: ptyard ask ${observer.word} --continue`)
  yield* sessions.keys({ id, keys: [...Array<string>(presses + 1).fill("PageDown"), "C-End"] })
  yield* observer.lookUntil(goal, ({ reading, steady }) => reading.showsEnd && steady >= standMs, turnMs)
  return all ?? last.reading.page
})
