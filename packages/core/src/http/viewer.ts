// Joins a WebSocket to a session.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import { makeTypist } from "../client/typist.ts"
import type { SessionError } from "../domain/errors.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { makeFramer, maxFrameBytes } from "./frames.ts"
import { close, codes, sendText } from "./socket.ts"

/** With this much input on its way to the program, the socket is read no further. */
const maxUntypedBytes = 256 * 1024
/** How long the input of a client that has left may wait for a program that is not reading. */
const inputGrace = "30 seconds"

/** Gives a function that sends frames no faster than the peer takes them, which leaves `attach` to skip ahead for a slow one. */
export const makeSender = (socket: WebSocket) => {
  let sincePing = 0
  const send = (data: Buffer) =>
    Effect.map(sendText(socket, data), () => {
      // A heartbeat would wait behind megabytes of output. Pings among them tell a slow peer from a dead one.
      if ((sincePing += data.length) < maxFrameBytes) return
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

/** Gives a function that types a socket's input through `write`. After a failure, the socket is closed and no more is typed. */
export const makeInput = Effect.fnUntraced(function* (
  socket: WebSocket,
  write: (data: Uint8Array) => Effect.Effect<void, SessionError>,
) {
  let untyped = 0
  let refused = false
  const refuse = ({ _tag, message }: SessionError) => {
    refused = true
    if (_tag === "InputQueueFull") close(socket, codes.tryLater, "the program is not reading its input")
    else close(socket, codes.failed, message)
  }
  const typist = yield* makeTypist((data) =>
    (refused ? Effect.void : write(data)).pipe(
      Effect.catch((error) => Effect.sync(() => refuse(error))),
      Effect.map(() => void ((untyped -= data.length) < maxUntypedBytes && socket.resume())),
    ),
  )
  return {
    type: (data: Buffer): void => {
      if ((untyped += data.length) >= maxUntypedBytes) socket.pause()
      typist.type(data)
    },
    settled: Effect.asVoid(Effect.timeoutOption(typist.settled, inputGrace)),
  }
})

/** What a kind of client is sent, and the wait for its last input. */
export interface Viewer {
  readonly sending: Effect.Effect<void, LookupError>
  readonly settled: Effect.Effect<void>
}

/** A client all of whose frames are typed. */
export const plainViewer = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  id: string,
  socket: WebSocket,
  sending: Viewer["sending"],
) {
  const { type, settled } = yield* makeInput(socket, (data) =>
    // Keys pressed between two runs have nowhere to go, and the output's end reports any other failure.
    Effect.catch(sessions.write({ id, data, wait: true }), (error) =>
      error._tag === "InputQueueFull" ? error : Effect.void,
    ),
  )
  socket.on("message", type)
  return { sending, settled } satisfies Viewer
})
