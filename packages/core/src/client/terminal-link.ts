import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Size } from "../domain/basics.ts"
import type { AttachMessage } from "../domain/output.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { makeTypist } from "./typist.ts"

/** A terminal's two-way tie to a session. */
interface TerminalLink {
  type(data: Uint8Array): void
  /** The terminal has a new size. */
  resize(size: Size): void
  /** Gives each message to `show`, until the session has ended. */
  watch(show: (message: AttachMessage) => void): Effect.Effect<void, LookupError>
  /** Waits until all that was typed has been handed over. */
  readonly settled: Effect.Effect<void>
}

export type OpenTerminalLink = (request: AttachRequest) => Effect.Effect<TerminalLink, LookupError, Scope>

/** The link that any `Sessions` can give. */
const plainLink = Effect.fnUntraced(function* (sessions: SessionsApi, request: AttachRequest) {
  const { id } = request
  let { size } = request
  const fork = yield* FiberSet.makeRuntime()
  // Keys pressed between two runs have nowhere to go, and a lost daemon ends `watch`.
  const typist = yield* makeTypist((data) => Effect.ignore(sessions.write({ id, data, size, wait: true })))
  const link: TerminalLink = {
    ...typist,
    resize: (next) => void fork(Effect.ignore(sessions.resize({ id, size: (size = next) }))),
    watch: (show) =>
      Stream.runForEachArray(sessions.attach(request), (batch) => Effect.sync(() => batch.forEach(show))),
  }
  return link
})

/** Quicker links, for the services that have one. */
export const directLinks = new WeakMap<SessionsApi, OpenTerminalLink>()

export const openTerminalLink = (sessions: SessionsApi, request: AttachRequest): ReturnType<OpenTerminalLink> =>
  directLinks.get(sessions)?.(request) ?? plainLink(sessions, request)
