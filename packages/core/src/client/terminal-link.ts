import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Stream from "effect/Stream"
import type { AttachRequest } from "../domain/requests.ts"
import type { SessionsApi, TerminalLink } from "../domain/sessions.ts"
import { makeTypist } from "./typist.ts"

/** The service's own `link`, or else one made of its `attach` and `write`. */
export const openTerminalLink = Effect.fnUntraced(function* (sessions: SessionsApi, request: AttachRequest) {
  if (sessions.link) return yield* sessions.link(request)
  const { id } = request
  let { size } = request
  const fork = yield* FiberSet.makeRuntime()
  // Keys pressed between two runs have nowhere to go, and a lost daemon ends `watch`.
  const { type, settled } = yield* makeTypist((data) => Effect.ignore(sessions.write({ id, data, size, wait: true })))
  const link: TerminalLink = {
    type: (data) => (type(data), true),
    resize: (next) => void fork(Effect.ignore(sessions.resize({ id, size: (size = next) }))),
    watch: (show) => Stream.runForEach(sessions.attach(request), (message) => show(message) ?? Effect.void),
    settled,
  }
  return link
})
