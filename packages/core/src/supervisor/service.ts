import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Sessions } from "../domain/sessions.ts"
import type { ProcessSupervisorApi } from "./api.ts"

export * from "./api.ts"

/** Keeps processes running, each in a session of its own. */
export class ProcessSupervisor extends Context.Service<ProcessSupervisor, ProcessSupervisorApi>()(
  "@ptyard/core/ProcessSupervisor",
) {
  /**
   * A supervisor in this process. It also provides a `Sessions` whose `stop`, `restart` and `remove` go through it.
   * When the layer closes, every stack is taken down in order.
   */
  static readonly layer: Layer.Layer<ProcessSupervisor | Sessions, never, Sessions> = Layer.effectContext(
    Effect.gen(function* () {
      // Loaded late, so that a client of a daemon does not pay for it.
      const { makeSupervisor } = yield* Effect.promise(() => import("./supervisor.ts"))
      const { supervisor, sessions } = yield* makeSupervisor(yield* Sessions)
      return Context.make(ProcessSupervisor, supervisor).pipe(Context.add(Sessions, sessions))
    }),
  )
}
