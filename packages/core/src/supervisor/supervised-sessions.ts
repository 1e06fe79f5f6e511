// A `Sessions` whose commands to supervised sessions go through their stacks' actors.
import * as Effect from "effect/Effect"
import { InvalidRequest, WaitFailed } from "../domain/errors.ts"
import { RestartRequest, type WaitRequest } from "../domain/requests.ts"
import type { CreateError, LookupError, SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { fromCaller } from "../process/caller.ts"
import type { StackConflict, StackReader } from "./api.ts"
import { untilHopeless } from "./await-ready.ts"
import type { Stack } from "./model.ts"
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

type Reader = (typeof StackReader)["Service"]

/** Tells the actor. A restart runs what the stack's file says now, and a file that cannot be used changes nothing. */
const tell = Effect.fnUntraced(function* (
  type: "stop" | "restart",
  { actor, name }: Supervised,
  { signal, keys, grace, program }: RestartRequest,
  reader: Reader,
) {
  const options = { signal, keys, grace }
  const { order } = actor.current()
  if (type === "stop" || program || !reader || !order?.source)
    return yield* actor.apply({ type, name, options }, program && fromCaller(program))
  const fresh = yield* Effect.mapError(
    reader(order.source, order.baseEnv),
    ({ message }) => new InvalidRequest({ message: `${message}\n${name} was left as it is` }),
  )
  return yield* actor
    .ask<Stack, StackConflict | CreateError>((reply) => ({ _tag: "Revise", fresh, name, options, reply }))
    .pipe(Effect.catchTag(["StackConflict", "NameTaken"], ({ message }) => new InvalidRequest({ message })))
})

/** Returns once the run has ended or is known not to; after a restart, once the next has begun or has to wait. */
const command = (type: "stop" | "restart", found: Supervised, request: RestartRequest, reader?: Reader) =>
  Effect.gen(function* () {
    const { actor, name } = found
    const asked = yield* tell(type, found, request, reader)
    const epoch = asked.processes.get(name)?.epoch
    const { error } = yield* actor.until(({ processes }) => {
      const process = processes.get(name)
      if (process?.phase.is !== "running") return process ?? { error: undefined }
      const { stage, halt } = process.phase
      return stage !== "spawning" && (!halt || process.epoch !== epoch) && process
    })
    if (error) return yield* error
  }).pipe(Effect.catchTag("StackNotFound", () => Effect.void))

/** The request has not been validated yet. */
const asksForReadiness = (request: WaitRequest) =>
  Array.isArray(request?.conditions) && request.conditions.some((condition) => Object(condition).ready)

/** A wait that asks the probe first, and fails once the process has been broken for too long. */
const waitUntilReady = (sessions: SessionsApi, { id, actor, name }: Supervised, request: WaitRequest) => {
  const giveUp = Effect.gen(function* () {
    yield* Effect.catch(untilHopeless(actor, name), () => Effect.never)
    const [info, { text }] = yield* Effect.all([sessions.get({ id }), sessions.screen({ id })])
    const message = `"${info.name}" is not ready: ${info.why}`
    return yield* new WaitFailed({ id, reason: "failed", exitCode: null, screen: text, message })
  })
  // Another of its conditions may still be met.
  const mayGiveUp = request.conditions.length === 1 ? giveUp : Effect.never
  return Effect.andThen(Effect.ignore(actor.recheck([name])), Effect.raceFirst(sessions.wait(request), mayGiveUp))
}

/** Wraps `sessions`. `onRemoved` is told of each supervised session that has been removed. */
export const supervisedSessions = (
  sessions: SessionsApi,
  find: (id: string) => Supervised | undefined,
  onRemoved: (id: string) => Effect.Effect<void>,
  reader: Reader,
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
    wait: (request) =>
      asksForReadiness(request)
        ? route({ id: request.id }, sessions.wait(request), (found) => waitUntilReady(sessions, found, request))
        : sessions.wait(request),
    stop: (request) =>
      route(request, sessions.stop(request), (found) =>
        Effect.andThen(stop(found, request), sessions.get({ id: found.id })),
      ),
    restart: (request) =>
      route(request, restartStray(sessions, request), (found) =>
        Effect.andThen(command("restart", found, request, reader), sessions.get({ id: found.id })),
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
