// `Sessions.restartStack` for a stack that is supervised here: one message to its actor, and a wait for the outcome.
import * as Effect from "effect/Effect"
import { InvalidRequest, WaitFailed } from "../domain/errors.ts"
import type { RestartStackRequest } from "../domain/requests.ts"
import type { CreateError, SessionsApi } from "../domain/sessions.ts"
import type { StackConflict, StackNotReady } from "./api.ts"
import { awaitStackReady } from "./await-ready.ts"
import { processesNamed } from "./order.ts"
import type { StackActor } from "./stack-actor.ts"

export const restartStack = (sessions: SessionsApi, actor: StackActor, stack: string, request: RestartStackRequest) =>
  Effect.gen(function* () {
    const { signal, keys, grace, baseEnv, inherit, dependents = false, timeout } = request
    const before = actor.current().stack.processes
    const specs = Array.from(before.values(), ({ spec }) => spec)
    const asked = { names: yield* processesNamed(request.names, specs), dependents }
    const names = yield* actor.ask<ReadonlyArray<string>, StackConflict | CreateError>((reply) => ({
      _tag: "RestartStack",
      ...asked,
      options: { signal, keys, grace },
      caller: { baseEnv, inherit },
      reply,
    }))
    yield* awaitStackReady(sessions, actor, { stack, names, timeout })
    const { ids } = actor.current()
    return yield* Effect.forEach(names, (name) =>
      Effect.map(sessions.get({ id: ids.get(name) ?? name }), (info) => {
        // The session forgets what its stop had to kill once the next run has begun.
        const killed = before.get(name)?.phase.is === "running" ? actor.killedIn(info.id) : []
        return killed.length > 0 ? { ...info, killed } : info
      }),
    )
  }).pipe(
    Effect.catchTag("StackNotReady", (error) => failWithScreen(sessions, error)),
    Effect.catchTag(["StackNotFound", "StackConflict", "NameTaken"], ({ message }) => new InvalidRequest({ message })),
  )

const failWithScreen = Effect.fnUntraced(function* (sessions: SessionsApi, { id, reason, message }: StackNotReady) {
  const screen = yield* Effect.match(sessions.screen({ id }), { onSuccess: ({ text }) => text, onFailure: () => "" })
  return yield* new WaitFailed({ id, reason, exitCode: null, screen, message })
})
