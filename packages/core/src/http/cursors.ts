// opencode's client counts the UTF-16 units that it has been sent, and comes back with that count as `cursor`. A session
// counts bytes, and keeps only the last of them. So the server notes, here and there, which count goes with which offset.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import type { AttachMessage } from "../domain/output.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { framesOf } from "./frames.ts"
import { close, codes, sendControl } from "./socket.ts"
import { makeSender } from "./viewer.ts"

/** A byte offset in a session's output, and the count of UTF-16 units that goes with it. */
interface Anchor {
  readonly offset: number
  readonly units: number
}

const spacingBytes = 32 * 1024
/** The most anchors kept for a session: enough to span its buffer. */
const maxAnchors = 80
const maxSessions = 1024

/** Gives a function that sends a session's output from a cursor on. With -1 it sends only what is new. */
export const makeCursors = () => {
  /** The anchors of each session, with the most recently used session last. */
  const known = new Map<string, Array<Anchor>>()
  const anchorsOf = (id: string) => {
    const anchors = known.get(id) ?? []
    known.delete(id)
    known.set(id, anchors)
    if (known.size > maxSessions) known.delete(known.keys().next().value!)
    return anchors
  }

  const sendFrom = (
    sessions: SessionsApi,
    request: AttachRequest,
    cursor: number,
    socket: WebSocket,
    start: Anchor,
  ): Effect.Effect<void, LookupError> => {
    const anchors = anchorsOf(request.id)
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true })
    const send = makeSender(socket)
    let units: number | undefined
    let skipTo = cursor < 0 ? Infinity : cursor
    let later: Anchor | undefined

    /** Sends one message's text. Gives false if the stream should end. */
    const take = Effect.fnUntraced(function* (message: AttachMessage) {
      if (message._tag === "Snapshot") {
        close(socket, codes.tryLater, "output was skipped; come back with your cursor")
        return false
      }
      const { reached, live } = message._tag === "Output" ? message : {}
      if (units === undefined) {
        const offset = reached ?? 0
        // The buffer has moved on. To agree with other clients, the count must start from one of their anchors.
        later = offset > start.offset ? anchors.find((anchor) => anchor.offset >= offset) : undefined
        if (later) return false
        // For output that no client has counted, each byte counts as one unit. That is never too few, so nothing is
        // skipped by mistake.
        units = start.units + Math.max(0, offset - start.offset)
      }
      const text = message._tag === "Exit" ? decoder.decode() : decoder.decode(message.data, { stream: true })
      yield* send(framesOf(text.slice(Math.max(0, skipTo - units))))
      units += text.length
      if (reached !== undefined && reached >= (anchors.at(-1)?.offset ?? -Infinity) + spacingBytes)
        anchors.push({ offset: reached, units })
      if (anchors.length > maxAnchors) anchors.shift()
      if (live) {
        skipTo = 0
        sendControl(socket, { cursor: units })
      }
      return true
    })

    return Effect.andThen(
      Stream.runForEachWhile(sessions.attach({ ...request, replay: "buffer", from: start.offset }), take),
      () => (later ? sendFrom(sessions, request, cursor, socket, later) : Effect.void),
    )
  }

  return (
    sessions: SessionsApi,
    request: AttachRequest,
    cursor: number,
    socket: WebSocket,
  ): Effect.Effect<void, LookupError> =>
    Effect.suspend(() => {
      const start = anchorsOf(request.id).findLast(({ units }) => cursor < 0 || units <= cursor)
      return sendFrom(sessions, request, cursor, socket, start ?? { offset: 0, units: 0 })
    })
}
