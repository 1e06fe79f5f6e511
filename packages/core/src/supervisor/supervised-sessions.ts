// A `Sessions` whose commands to supervised sessions go through their stacks' actors.
import * as Effect from "effect/Effect"
import { InvalidRequest, WaitFailed } from "../domain/errors.ts"
import { RestartRequest, RestartStackRequest, StopRequest, WaitRequest } from "../domain/requests.ts"
import type { CreateError, LookupError, SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { fromCaller } from "../process/caller.ts"
import { nothingRuns, type StackConflict } from "./api.ts"
import { untilBrokenTooLong } from "./await-ready.ts"
import type { Stack } from "./model.ts"
import { portNamesOf, variablesOf } from "./ports.ts"
import { isActive } from "./progress.ts"
import { restartStack } from "./restart-stack.ts"
import type { StackActor } from "./stack-actor.ts"
import { unknownKeyIn } from "./validate.ts"

/** A supervised session: its id, its stack's actor, and the name that it has there. */
export interface Supervised {
  readonly id: string
  readonly actor: StackActor
  readonly name: string
}

const validateRestart = validator(RestartRequest)
const validateRestartStack = validator(RestartStackRequest)
const validateStop = validator(StopRequest)
const validateWait = validator(WaitRequest)

const tell = Effect.fnUntraced(function* (
  type: "stop" | "restart",
  { actor, name }: Supervised,
  request: RestartRequest,
) {
  const { signal, keys, grace, baseEnv, inherit } = request
  const options = { signal, keys, grace }
  if (type === "stop") return yield* actor.apply({ type, name, options })
  const [program, caller] = [request.program && fromCaller(request.program), { baseEnv, inherit }]
  return yield* actor
    .ask<Stack, StackConflict | CreateError>((reply) => ({ _tag: "Restart", program, caller, name, options, reply }))
    .pipe(Effect.catchTag(["StackConflict", "NameTaken"], ({ message }) => new InvalidRequest({ message })))
})

/** Returns once the run has ended or is known not to; after a restart, once the next has begun or has to wait. */
const command = (type: "stop" | "restart", found: Supervised, request: RestartRequest) =>
  Effect.gen(function* () {
    const { actor, name } = found
    const asked = yield* tell(type, found, request)
    const epoch = asked.processes.get(name)?.epoch
    const { error } = yield* actor.until(({ processes }) => {
      const process = processes.get(name)
      if (process?.phase.is !== "running") return process ?? { error: undefined }
      const { stage, halt } = process.phase
      return stage !== "spawning" && (!halt || process.epoch !== epoch) && process
    })
    if (error) return yield* error
  }).pipe(Effect.catchTag("StackNotFound", () => Effect.void))

/** Whether a wait has a `ready` condition. The request has not been validated yet, so it may have any shape. */
const asksForReadiness = (request: WaitRequest) =>
  Array.isArray(request?.conditions) && request.conditions.some((condition) => Object(condition).ready)

/** A wait that asks the probe first, and fails once the process has been broken for too long. */
const waitUntilReady = (sessions: SessionsApi, { id, actor, name }: Supervised, request: WaitRequest) => {
  const giveUp = Effect.gen(function* () {
    yield* Effect.catch(untilBrokenTooLong(actor, name), () => Effect.never)
    const [info, { text }] = yield* Effect.all([sessions.get({ id }), sessions.screen({ id })])
    const message = `"${info.name}" is not ready: ${info.why}`
    return yield* new WaitFailed({ id, reason: "failed", exitCode: null, screen: text, message })
  })
  // Another of its conditions may still be met.
  const mayGiveUp = request.conditions.length === 1 ? giveUp : Effect.never
  return Effect.andThen(Effect.ignore(actor.recheck([name])), Effect.raceFirst(sessions.wait(request), mayGiveUp))
}

interface Supervisor {
  readonly find: (id: string) => Supervised | undefined
  /** Called for each session that has been removed. */
  readonly onRemoved: (id: string) => Effect.Effect<void>
  /** `onStrayStopped` and `restartStray` handle the sessions that `find` does not know. */
  readonly onStrayStopped: (id: string) => Effect.Effect<void>
  readonly restartStray: SessionsApi["restart"]
}

export const supervisedSessions = (
  sessions: SessionsApi,
  { find, onRemoved, onStrayStopped, restartStray }: Supervisor,
): SessionsApi => {
  const route = <A, E>(
    validated: Effect.Effect<Pick<StopRequest, "id" | "keys">, InvalidRequest>,
    plain: Effect.Effect<A, E>,
    supervised: (found: Supervised) => Effect.Effect<A, E>,
  ): Effect.Effect<A, E | LookupError> =>
    Effect.gen(function* () {
      const request = yield* validated
      const found = find((yield* sessions.get({ id: request.id })).id)
      if (found === undefined) return yield* plain
      const message = unknownKeyIn(request.keys)
      return yield* message ? Effect.fail(new InvalidRequest({ message })) : supervised(found)
    })

  // `CannotSpawn` stands for survivors here, which a stop gives in its result instead.
  const stop = (found: Supervised, request: RestartRequest) =>
    Effect.catchTag(command("stop", found, request), "CannotSpawn", () => Effect.void)

  /** Restarts a process, and takes `killed` from the actor: the session forgets it once the next run has begun. */
  const restart = Effect.fnUntraced(function* (found: Supervised, request: RestartRequest) {
    const { status, name } = yield* sessions.get({ id: found.id })
    if (request.resume)
      return yield* new InvalidRequest({ message: `"${name}" is supervised, so no conversation in it can be reopened` })
    yield* command("restart", found, request)
    const killed = status === "running" ? found.actor.killedIn(found.id) : []
    return { ...(yield* sessions.get({ id: found.id })), ...(killed.length > 0 && { killed }) }
  })

  const removeStray = (request: StopRequest) =>
    Effect.flatMap(sessions.get({ id: request.id }), ({ id }) => Effect.tap(sessions.remove(request), onRemoved(id)))

  /** Without a supervisor there is no order to keep, so the sessions are restarted together. */
  const restartStrays = Effect.fnUntraced(function* ({ id, names, ...options }: RestartStackRequest) {
    const { stack } = yield* sessions.get({ id })
    if (stack === null) return yield* sessions.restartStack({ id })
    const members = (yield* sessions.list()).filter((info) => info.stack === stack)
    const ids = members.flatMap((info) => ((names?.includes(info.name) ?? info.status === "running") ? info.id : []))
    if (ids.length < new Set(names).size)
      return yield* new InvalidRequest({ message: `the stack "${stack}" is not up; \`ptyard up\` starts it` })
    if (ids.length === 0) return yield* nothingRuns(stack)
    const { signal, keys, grace, baseEnv, inherit } = options
    const restartOne = (each: string) => restartStray({ id: each, signal, keys, grace, baseEnv, inherit })
    return yield* Effect.forEach(ids, restartOne, { concurrency: "unbounded" })
  })

  return {
    ...sessions,
    restartStack: (request) =>
      route(validateRestartStack(request), restartStrays(request), ({ actor }) => {
        const stack = actor.current().order?.stack.name
        return stack === undefined ? sessions.restartStack(request) : restartStack(sessions, actor, stack, request)
      }),
    wait: (request) =>
      asksForReadiness(request)
        ? route(validateWait(request), sessions.wait(request), (found) => waitUntilReady(sessions, found, request))
        : sessions.wait(request),
    stackEnv: (request) =>
      route(Effect.succeed(request), sessions.stackEnv(request), ({ actor }) => {
        const { order, stack } = actor.current()
        if (!order || !isActive(stack)) return sessions.stackEnv(request)
        const ports = [...stack.processes.values()].flatMap(({ spec }) =>
          portNamesOf(spec).flatMap((name) => (typeof spec.port === "number" ? [[name, spec.port] as const] : [])),
        )
        return Effect.succeed(variablesOf(order.stack, new Map(ports)))
      }),
    stop: (request) =>
      route(
        validateStop(request),
        Effect.tap(sessions.stop(request), ({ id }) => onStrayStopped(id)),
        (found) => Effect.andThen(stop(found, request), sessions.get({ id: found.id })),
      ),
    restart: (request) => route(validateRestart(request), restartStray(request), (found) => restart(found, request)),
    remove: (request) =>
      route(validateStop(request), removeStray(request), (found) =>
        Effect.ignore(stop(found, request)).pipe(
          Effect.andThen(sessions.remove({ id: found.id, keepLog: request.keepLog })),
          Effect.ensuring(onRemoved(found.id)),
          Effect.uninterruptible,
        ),
      ),
  }
}
