// Strays: sessions whose supervisor has ended, as with an earlier daemon. A user can still stop and restart them.
import * as Effect from "effect/Effect"
import { type Info, isOver } from "../domain/info.ts"
import type { RestartRequest, StopOptions } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { StackConflict } from "./api.ts"
import { emptyStack } from "./model.ts"
import { programOf } from "./program.ts"
import { resolveOrder } from "./resolve-order.ts"
import { noLongerInFile, readAgain } from "./revise.ts"
import type { Caller } from "./run.ts"
import type { Shared } from "./slots.ts"

/** What a process of a stack runs, according to its file and the caller's environment. */
const programFromFile = Effect.fnUntraced(function* (shared: Shared, stack: string, info: Info, caller: Caller) {
  const order = yield* readAgain(shared.reader, stack, info.source, caller)
  const resolved = yield* resolveOrder(order, emptyStack, yield* shared.sessions.list(), shared.monitor)
  const spec = resolved.stack.processes.find(({ name }) => name === info.name)
  return spec ? programOf(spec, resolved) : yield* noLongerInFile(info.name)
})

/**
 * Gives the function that restarts a session which is not supervised here. `inherited` are the sessions that an earlier
 * daemon has left. Of those of a stack, only the ones that can be resumed still have their environment.
 */
export const makeStrayRestarter = (shared: Shared, inherited: ReadonlyArray<Info>) => {
  const { sessions } = shared
  const endedRuns = new Map(inherited.flatMap(({ id, run, status }) => (status === "running" ? [] : [[id, run]])))
  return Effect.fnUntraced(function* (request: RestartRequest) {
    const info = yield* sessions.get({ id: request.id })
    const { id, state, stack } = info
    if (request.resume) return yield* sessions.restart(request)
    // A supervisor elsewhere sets `starting` before each run, so a final state means that no supervisor asked for this
    // run.
    const isFinal = state === "completed" || state === "stopped" || state === "failed"
    const lacksSettings = stack !== null && !info.resumable && endedRuns.get(id) === info.run && isOver(info)
    const program =
      request.program ?? (lacksSettings ? yield* programFromFile(shared, stack, info, request) : undefined)
    if (isFinal) yield* Effect.ignore(sessions.update({ id, supervision: { state: null, why: null } }))
    return yield* sessions.restart({ ...request, program })
  })
}

/** Stops a stack's running strays. Fails, and stops none, if one has another supervisor or is not `isOurs`. */
export const stopStrays = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  stack: string,
  strays: ReadonlyArray<Info>,
  isOurs: (info: Info) => boolean,
  options: StopOptions = {},
) {
  const running = strays.filter(({ status }) => status === "running")
  const foreign = running.find((info) => info.state !== null || !isOurs(info))
  if (foreign) {
    const where = foreign.state === null ? `in ${foreign.cwd}` : "under another supervisor"
    const message = `"${foreign.name}" of the stack "${stack}" is running ${where}; stop it first`
    return yield* new StackConflict({ stack, message })
  }
  const stop = ({ id }: Info) => Effect.ignore(sessions.stop({ ...options, id }))
  yield* Effect.forEach(running, stop, { concurrency: "unbounded", discard: true })
})
