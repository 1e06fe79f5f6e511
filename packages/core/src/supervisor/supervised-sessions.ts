// A `Sessions` whose commands to supervised sessions go through their stacks' actors.
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../domain/errors.ts"
import { fromCaller } from "../domain/program.ts"
import { RestartRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import type { StackActor } from "./stack-actor.ts"
import { restartStray } from "./strays.ts"
import { unknownKeyIn } from "./validate.ts"

/** A supervised session: its id, its stack's actor, and the name that it has there. */
export interface Supervised {
  readonly id: string
  readonly actor: StackActor
  readonly name: string
}

const validate = validator(RestartRequest)

/** Returns once the run has ended or is known not to; after a restart, once the next has begun or has to wait. */
const command = (type: "stop" | "restart", { actor, name }: Supervised, request: RestartRequest) =>
  Effect.gen(function* () {
    const { signal, keys, grace, program } = request
    const asked = yield* actor.apply({ type, name, options: { signal, keys, grace } }, program && fromCaller(program))
    const epoch = asked.processes.get(name)?.epoch
    const { error } = yield* actor.until(({ processes }) => {
      const process = processes.get(name)
      if (process?.phase.is !== "running") return process ?? { error: undefined }
      const { stage, halt } = process.phase
      return stage !== "spawning" && (!halt || process.epoch !== epoch) && process
    })
    if (error) return yield* error
  }).pipe(Effect.catchTag("StackNotFound", () => Effect.void))

/** Wraps `sessions`. `onRemoved` is told of each supervised session that has been removed. */
export const supervisedSessions = (
  sessions: SessionsApi,
  find: (id: string) => Supervised | undefined,
  onRemoved: (id: string) => Effect.Effect<void>,
): SessionsApi => {
  const route = <A, E>(
    request: RestartRequest,
    plain: Effect.Effect<A, E>,
    supervised: (found: Supervised) => Effect.Effect<A, E>,
  ): Effect.Effect<A, E | LookupError> =>
    Effect.gen(function* () {
      const found = find((yield* Effect.andThen(validate(request), sessions.get({ id: request.id }))).id)
      if (found === undefined) return yield* plain
      const message = unknownKeyIn(request.keys)
      return yield* message ? Effect.fail(new InvalidRequest({ message })) : supervised(found)
    })

  // `CannotSpawn` stands for survivors here, which a stop gives in its result instead.
  const stop = (found: Supervised, request: RestartRequest) =>
    Effect.catchTag(command("stop", found, request), "CannotSpawn", () => Effect.void)

  return {
    ...sessions,
    stop: (request) =>
      route(request, sessions.stop(request), (found) =>
        Effect.andThen(stop(found, request), sessions.get({ id: found.id })),
      ),
    restart: (request) =>
      route(request, restartStray(sessions, request), (found) =>
        Effect.andThen(command("restart", found, request), sessions.get({ id: found.id })),
      ),
    remove: (request) =>
      route(request, sessions.remove(request), (found) =>
        Effect.ignore(stop(found, request)).pipe(
          Effect.andThen(sessions.remove({ id: found.id })),
          Effect.ensuring(onRemoved(found.id)),
          Effect.uninterruptible,
        ),
      ),
  }
}
