// Joins a WebSocket to a session.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import type { Size } from "../domain/basics.ts"
import { type Info, isOver } from "../domain/info.ts"
import type { AttachMessage } from "../domain/output.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { InputError, LookupError, SessionsApi } from "../domain/sessions.ts"
import { runAfter } from "../typing/link.ts"
import { makeTypist, writesTo } from "../typing/typist.ts"
import { makeFramer, maxFrameBytes } from "./frames.ts"
import { close, codes, sendText } from "./socket.ts"

/** How long the input of a client that has left may wait for a program that is not reading. */
const inputGrace = "30 seconds"

/** Gives a function that sends frames no faster than the peer takes them, which leaves `attach` to skip ahead for a slow one. */
export const makeSender = (socket: WebSocket) => {
  let sincePing = 0
  const send = (data: Buffer) =>
    Effect.map(sendText(socket, data), () => {
      // A heartbeat would wait behind megabytes of output. Pings among them tell a slow peer from a dead one.
      sincePing += data.length
      if (sincePing < maxFrameBytes) return
      sincePing = 0
      socket.ping()
    })
  return (frames: ReadonlyArray<Buffer>): Effect.Effect<void> => Effect.forEach(frames, send, { discard: true })
}

export const sendOutput = (
  sessions: SessionsApi,
  request: AttachRequest,
  socket: WebSocket,
): Effect.Effect<void, LookupError> => {
  const [frame, send] = [makeFramer(), makeSender(socket)]
  return Stream.runForEachArray(sessions.attach(request), (messages) => send(frame(messages)))
}

interface InputOptions {
  readonly size?: () => Size | undefined
  /** Called with the number of bytes that have just been typed. */
  readonly onTyped?: (bytes: number) => void
}

/**
 * Types a socket's input into the run that its client sees, which `watched` learns from the `attach` that the client is
 * sent. If some input cannot be typed, the socket is closed and no more is typed.
 */
export const makeInput = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  info: Info,
  socket: WebSocket,
  { size, onTyped }: InputOptions = {},
) {
  const fork = yield* FiberSet.makeRuntime<never>()
  let run = Math.max(1, info.run)
  let isRefused = false

  const refuse = Effect.fnUntraced(function* ({ _tag, message }: InputError) {
    isRefused = true
    if (_tag === "InputQueueFull") return close(socket, codes.tryLater, "the program is not reading its input")
    // A session that has ended is not an error here: its socket is closed after the last output has been sent.
    const hasEnded = yield* Effect.match(sessions.get({ id: info.id }), { onSuccess: isOver, onFailure: () => false })
    if (!hasEnded && _tag !== "SessionNotFound") close(socket, codes.failed, message)
  })
  const typist = yield* makeTypist(yield* writesTo(sessions, info.id, size), {
    onLost: (error) => fork(refuse(error)),
    onTyped,
  })

  const see = (message: AttachMessage) => {
    run = runAfter(message, run)
    return message
  }
  const watched: SessionsApi = { ...sessions, attach: (request) => Stream.map(sessions.attach(request), see) }

  return {
    watched,
    type: (data: Buffer): void => {
      if (isRefused || typist.type(run, data) || socket.isPaused) return
      socket.pause()
      fork(Effect.map(typist.settled, () => socket.resume()))
    },
    settled: Effect.asVoid(Effect.timeoutOption(typist.settled, inputGrace)),
  }
})

/** One client's connection: `sending` sends it the output, and `settled` waits until its last input has been typed. */
export interface Viewer {
  readonly sending: Effect.Effect<void, LookupError>
  readonly settled: Effect.Effect<void>
}

/** A client without acknowledgements. Every frame that it sends is input. */
export const plainViewer = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  info: Info,
  socket: WebSocket,
  send: (sessions: SessionsApi) => Viewer["sending"],
) {
  const { watched, type, settled } = yield* makeInput(sessions, info, socket)
  socket.on("message", type)
  return { sending: send(watched), settled } satisfies Viewer
})
