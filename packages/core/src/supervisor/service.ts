import { Clock } from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import { serviceOnClock, withSessionsClock } from "../runtime/sessions-clock.ts"
import type { ProcessSupervisorApi } from "./api.ts"

export * from "./api.ts"

/**
 * `sessions`, in which every supervised session is removed when the scope closes, or when this process dies. Left in a
 * daemon, such a session would have nobody to supervise it.
 */
const owningSupervised = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const owned = new Set<string>()
  yield* Effect.addFinalizer(() =>
    Effect.forEach(owned, (id) => Effect.ignore(sessions.remove({ id })), { concurrency: "unbounded", discard: true }),
  )
  const create: SessionsApi["create"] = (request) =>
    request?.state === undefined
      ? sessions.create(request)
      : Effect.uninterruptible(
          Effect.tap(sessions.create({ ...request, owned: true }), ({ id }) => Effect.sync(() => owned.add(id))),
        )
  const remove: SessionsApi["remove"] = (request) =>
    Effect.tap(sessions.remove(request), () => Effect.sync(() => owned.delete(request.id)))
  return { ...sessions, create, remove }
})

/** Keeps processes running, each in a session of its own. */
export class ProcessSupervisor extends Context.Service<ProcessSupervisor, ProcessSupervisorApi>()(
  "@ptyard/core/ProcessSupervisor",
) {
  /**
   * A supervisor in this process. It also provides a `Sessions` whose `stop`, `restart` and `remove` go through it.
   * When the layer closes, every stack is taken down in order, and its sessions are removed.
   */
  static readonly layer: Layer.Layer<ProcessSupervisor | Sessions, never, Sessions> = Layer.effectContext(
    Effect.gen(function* () {
      // Loaded late, so that a client of a daemon does not pay for it.
      const { makeSupervisor } = yield* Effect.promise(() => import("./supervisor.ts"))
      const { supervisor, sessions } = yield* makeSupervisor(yield* owningSupervised(yield* Sessions))
      const clock = yield* Clock
      return Context.make(ProcessSupervisor, serviceOnClock(supervisor, clock)).pipe(
        Context.add(Sessions, serviceOnClock(sessions, clock)),
      )
    }).pipe(withSessionsClock),
  )
}
