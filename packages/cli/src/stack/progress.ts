import { type Info, Sessions } from "@ptyard/core"
import { sentence } from "@ptyard/core/internal"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { warn } from "../output.ts"

/**
 * Tells stderr of each process of a stack that comes to one of `states`, until the scope closes. It then looks once
 * more, since the last events may still be on their way.
 */
export const showProgress = Effect.fnUntraced(function* (stack: string, states: ReadonlyArray<Info["state"]>) {
  const sessions = yield* Sessions
  const shown = new Map<string, string>()
  const show = ({ id, name, state, why, stack: own }: Info) => {
    if (own !== stack || state === null || why === null || shown.get(id) === state) return
    shown.set(id, state)
    if (states.includes(state)) warn(sentence(name, state, why))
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
