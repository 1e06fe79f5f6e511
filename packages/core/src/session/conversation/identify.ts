// Learns which conversation a session's agent is in while it runs, since a power cut leaves no time to look.
import * as Effect from "effect/Effect"
import { inspect } from "../../agent/inspect.ts"
import { pageOf } from "../../agent/page.ts"
import { profiles } from "../../agent/profiles.ts"
import type { Activity } from "../../domain/info.ts"
import { monotonicNow } from "../../runtime/monotonic.ts"
import type { Actor } from "../actor/actor.ts"
import type { TurnReader } from "./read-turn.ts"

/** A search that finds nothing is made again after the first of these times, which doubles up to the second. */
const [firstRetryMs, lastRetryMs] = [500, 60_000]

/** Gives the function to call whenever a look at the screen has found an agent. It searches once for each activity. */
export const makeIdentifier = (actor: Actor, readTurn: TurnReader) => {
  let seen: { readonly agent: string; readonly activity: Activity; dueAt: number; retryMs: number } | undefined
  let isSearching = false

  const searchWhileDue = Effect.gen(function* () {
    for (let search = seen; search && search.dueAt <= (yield* monotonicNow); search = seen) {
      const { agent, activity } = search
      const { run } = actor.view.info
      const isUnderWay = activity.state === "working" || activity.state === "blocked"
      const { turn } = yield* readTurn({ agent, isUnderWay, isAtRest: !isUnderWay })
      search.dueAt = turn?.conversation ? Infinity : (yield* monotonicNow) + search.retryMs
      search.retryMs = Math.min(2 * search.retryMs, lastRetryMs)
      if (turn?.conversation || actor.record().conversation || activity.state !== "done") continue
      // A turn that no record has must still be known, so that `resume` says what it cannot bring back.
      if (inspect(pageOf(actor.view.screen.read())).reply !== "")
        actor.send({ _tag: "Conversation", run, agent, id: null })
    }
  })

  return (agent: string, activity: Activity): Effect.Effect<void> =>
    Effect.suspend(() => {
      if (seen?.activity !== activity) seen = { agent, activity, dueAt: -Infinity, retryMs: firstRetryMs }
      if (isSearching || !profiles.some(({ name }) => name === agent)) return Effect.void
      isSearching = true
      return Effect.ensuring(
        searchWhileDue,
        Effect.sync(() => {
          isSearching = false
        }),
      )
    })
}
