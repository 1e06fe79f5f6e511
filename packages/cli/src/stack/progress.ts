import { type Info, Sessions } from "@ptyard/core"
import { sentence } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { warn } from "../output.ts"

const states: ReadonlyArray<Info["state"]> = ["ready", "backoff", "completed", "failed", "blocked"]

/**
 * Prints a line to stderr whenever a process of a stack reaches one of the `states` or has a problem. When the scope
 * closes, it lists the sessions once more, since the last events may still be on their way.
 */
export const showProgress = Effect.fnUntraced(function* (stack: string) {
  const sessions = yield* Sessions
  const shown = new Map<string, string>()
  const show = (info: Info) => {
    const { id, name, state, why, activity, stack: own } = info
    if (own !== stack || state === null || why === null) return
    // While a process starts, each readiness check changes its `why`. Later, only a problem or a failed hook does.
    const isBroken = activity?.source === "rules"
    const news = state === "starting" ? `${state} ${isBroken && activity.message}` : state === "waiting" ? state : why
    if (shown.get(id) === news) return
    shown.set(id, news)
    if (states.includes(state) || isBroken) warn(sentence(name, info))
  }
  yield* Effect.addFinalizer(() => Effect.ignore(Effect.map(sessions.list(), (all) => all.forEach(show))))
  yield* sessions.events({ listed: true }).pipe(
    Stream.map(({ type, properties }) =>
      type === "pty.listed" ? properties.sessions : type === "pty.updated" ? [properties.info] : [],
    ),
    Stream.runForEach((infos) => Effect.sync(() => infos.forEach(show))),
    Effect.ignore,
    Effect.forkScoped({ startImmediately: true }),
  )
})
