// Sessions whose supervisor has ended, as with an earlier daemon, and that somebody runs again by hand.
import * as Effect from "effect/Effect"
import type { Info } from "../domain/info.ts"
import type { RestartRequest, StopOptions } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { StackConflict } from "./api.ts"

/**
 * Restarts a session that is not supervised here. A supervisor elsewhere sets `starting` before each run, so under a final
 * state this run is nobody's, and that state would be untrue of it.
 */
export const restartStray = (sessions: SessionsApi, request: RestartRequest) =>
  Effect.gen(function* () {
    const { id, state } = yield* sessions.get({ id: request.id })
    if (state === "completed" || state === "stopped" || state === "failed")
      yield* Effect.ignore(sessions.update({ id, supervision: { state: null, why: null } }))
    return yield* sessions.restart(request)
  })

/** Stops the running ones among a stack's sessions that are not supervised here, unless one of them is another's. */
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
