import { type Info, type SessionError, Sessions, type SessionsApi } from "@ptyard/core"
import { remarksOn } from "@ptyard/core/internal"
import * as Effect from "effect/Effect"
import type { Answer, Ending, Request } from "../model/model.ts"
import type { Post } from "./feeds.ts"
import { readAround } from "./logs.ts"

const accepted = Effect.map((info: Info): Answer => ({ kind: "accepted", info }))

const send = (sessions: SessionsApi, request: Request): Effect.Effect<Answer, SessionError, Sessions> => {
  switch (request.kind) {
    case "create":
      return accepted(sessions.create(request.request))
    case "rename":
      return accepted(sessions.update({ id: request.id, name: request.name }))
    case "resize":
      return accepted(sessions.update({ id: request.id, size: request.size, autoSize: request.autoSize }))
    case "read-history":
      return Effect.map(sessions.screen({ id: request.id, scrollback: true }), (screen) => ({
        ...request,
        kind: "history",
        screen,
      }))
    case "read-log":
      return readAround(request.hit)
  }
}

/** Every request is answered, if only by a refusal. */
export const answer = (request: Request): Effect.Effect<Answer, never, Sessions> =>
  Sessions.use((sessions) => send(sessions, request)).pipe(
    Effect.catch(({ message }) => Effect.succeed<Answer>({ kind: "refused", reason: message })),
  )

const endings: Record<Ending, (sessions: SessionsApi, id: string) => Effect.Effect<Info, SessionError>> = {
  stop: (sessions, id) => sessions.stop({ id }),
  kill: (sessions, id) => sessions.stop({ id, signal: "SIGKILL" }),
  restart: (sessions, id) => sessions.restart({ id }),
  // Stopped first, to learn what was spared.
  remove: (sessions, id) => Effect.tap(sessions.stop({ id }), sessions.remove({ id })),
}

/** Ends a session, and tells of what was left running. */
export const end = (post: Post, sessions: SessionsApi, how: Ending, id: string): Effect.Effect<void, SessionError> =>
  Effect.flatMap(patiently(post, "Waiting for the process to end…", endings[how](sessions, id)), (info) =>
    Effect.forEach(remarksOn(info), (text) => post({ kind: "notice", text, bad: false }), { discard: true }),
  )

/** Shows `text` for as long as `work` takes, unless it is done before a person would wonder. */
export const patiently = <A, E, R>(post: Post, text: string, work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.raceFirst(work, Effect.forever(Effect.delay(post({ kind: "notice", text, bad: false }), "700 millis"))).pipe(
    Effect.ensuring(post({ kind: "retract", text })),
  )
