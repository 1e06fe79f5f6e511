import * as Effect from "effect/Effect"
import { SessionExited, WaitFailed } from "../domain/errors.ts"
import { isUp } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"

/** The port that a session's stack has given it, or else the only port that it listens on. */
export const portOf = Effect.fnUntraced(function* (sessions: SessionsApi, id: string) {
  const info = yield* sessions.get({ id })
  const { name, status, port } = info
  if (status !== "running" && !isUp(info))
    return yield* new SessionExited({ id, message: `"${name}" is not running, so it has no port` })
  if (port) return port
  const [only, ...others] = (yield* sessions.usage({ id }))[0]?.ports ?? []
  if (only !== undefined && others.length === 0) return only
  const why = only === undefined ? "listens on no port" : `listens on several ports: ${[only, ...others].join(", ")}`
  return yield* new WaitFailed({ id, reason: "failed", exitCode: null, screen: "", message: `"${name}" ${why}` })
})
