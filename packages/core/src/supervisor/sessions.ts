// A `Sessions` whose commands to supervised sessions go through their keepers.
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../domain/errors.ts"
import { fromCaller } from "../domain/program.ts"
import { RestartRequest, type StopRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import type { Keeper, Slot } from "./keeper.ts"
import { restartUnkept } from "./strays.ts"
import { unknownKeyIn } from "./validate.ts"

/** A supervised session: its keeper, and the name that it has there. */
export interface Kept {
  readonly keeper: Keeper
  readonly name: string
  readonly slot: Slot
}

const validate = validator(RestartRequest)

const stopKept = Effect.fnUntraced(function* ({ keeper, name }: Kept, { signal, keys, grace }: StopRequest) {
  const epoch = yield* keeper.transact((apply) =>
    Effect.as(
      apply({ type: "stop", name, options: { signal, keys, grace } }),
      keeper.stack().processes.get(name)?.epoch,
    ),
  )
  yield* keeper.until(
    ({ processes }) => processes.get(name)?.phase.is !== "running" || processes.get(name)?.epoch !== epoch,
  )
})

/** Returns once the new run has begun, or is known to be waiting for its dependencies. */
const restartKept = Effect.fnUntraced(function* ({ keeper, name, slot }: Kept, request: RestartRequest) {
  const { signal, keys, grace, program } = request
  const epoch = yield* keeper.transact((apply) => {
    if (program) slot.program = fromCaller(program)
    slot.spawnError = undefined
    return Effect.as(
      apply({ type: "restart", name, options: { signal, keys, grace } }),
      keeper.stack().processes.get(name)?.epoch,
    )
  })
  yield* keeper.until(({ processes }) => {
    const process = processes.get(name)
    return process?.phase.is !== "running" || (process.epoch !== epoch && process.phase.stage !== "spawning")
  })
  if (slot.spawnError) return yield* slot.spawnError
})

/** Wraps `sessions`. `forget` is told of each supervised session that has been removed. */
export const throughKeepers = (
  sessions: SessionsApi,
  find: (id: string) => Kept | undefined,
  forget: (id: string) => Effect.Effect<void>,
): SessionsApi => {
  const route = <A, E>(
    request: RestartRequest,
    plain: Effect.Effect<A, E>,
    supervised: (kept: Kept, id: string) => Effect.Effect<A, E>,
  ): Effect.Effect<A, E | LookupError> =>
    Effect.gen(function* () {
      const { id } = yield* Effect.andThen(validate(request), sessions.get({ id: request.id }))
      const kept = find(id)
      if (kept === undefined) return yield* plain
      const message = unknownKeyIn(request.keys)
      return yield* message ? Effect.fail(new InvalidRequest({ message })) : supervised(kept, id)
    })

  return {
    ...sessions,
    stop: (request) =>
      route(request, sessions.stop(request), (kept, id) =>
        Effect.andThen(stopKept(kept, request), sessions.get({ id })),
      ),
    restart: (request) =>
      route(request, restartUnkept(sessions, request), (kept, id) =>
        Effect.andThen(restartKept(kept, request), sessions.get({ id })),
      ),
    remove: (request) =>
      route(request, sessions.remove(request), (kept, id) =>
        stopKept(kept, request).pipe(
          Effect.andThen(sessions.remove({ id })),
          Effect.andThen(forget(id)),
          Effect.uninterruptible,
        ),
      ),
  }
}
