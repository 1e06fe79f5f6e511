import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Stream from "effect/Stream"
import type { AttachRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeTerminalLink, type TerminalChannel } from "../typing/link.ts"
import { writesTo } from "../typing/typist.ts"

/**
 * Opens a terminal link: the service's own `link` if it has one, or else a link built from its `attach` and `write`.
 */
export const openTerminalLink = Effect.fnUntraced(function* (sessions: SessionsApi, request: AttachRequest) {
  if (sessions.link) return yield* sessions.link(request)
  const { id, run } = yield* sessions.get({ id: request.id })
  let { size } = request
  const fork = yield* FiberSet.makeRuntime()
  const channel: TerminalChannel = {
    write: yield* writesTo(sessions, id, () => size),
    resize: (next) => {
      size = next
      fork(Effect.ignore(sessions.resize({ id, size })))
    },
    watch: (show) => Stream.runForEach(sessions.attach(request), (message) => show(message) ?? Effect.void),
  }
  return yield* makeTerminalLink(channel, run)
})
