import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import { makeTypist } from "../client/typist.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeFramer, maxFrameBytes } from "./frames.ts"
import { closed } from "./upgrade.ts"

const codes = { ended: 1000, goingAway: 1001, failed: 1011, tryLater: 1013 }

/** A peer that leaves this many heartbeats unanswered is dead. */
const missedBeats = 3
/** With this much input on its way to the program, the socket is read no further. */
const maxUntypedBytes = 256 * 1024
/** How long the input of a client that has left may wait for a program that is not reading. */
const inputGrace = "30 seconds"

const close = (socket: WebSocket, code: number, reason = "") => {
  // A reason holds 123 bytes, and the peer's answer must be read.
  socket.close(code, reason.replace(/[^ -~]/g, "?").slice(0, 123))
  socket.resume()
}

/** Sends output no faster than the peer takes it, which leaves `attach` to skip ahead for a slow one. */
const sendOutput = (sessions: SessionsApi, request: AttachRequest, socket: WebSocket) => {
  const frame = makeFramer()
  let sincePing = 0
  const send = (data: Buffer) =>
    Effect.callback<void>((resume) => {
      socket.send(data, { binary: false }, () => resume(Effect.void))
      // A heartbeat would wait behind megabytes of output. Pings among them tell a slow peer from a dead one.
      if ((sincePing += data.length) < maxFrameBytes) return
      sincePing = 0
      socket.ping()
    })
  return Stream.runForEachArray(sessions.attach(request), (messages) =>
    Effect.forEach(frame(messages), send, { discard: true }),
  ).pipe(
    Effect.catchTag("SessionNotFound", () => Effect.void),
    Effect.match({
      onSuccess: () => close(socket, codes.ended),
      onFailure: ({ message }) => close(socket, codes.failed, message),
    }),
  )
}

const takeInput = Effect.fnUntraced(function* (sessions: SessionsApi, id: string, socket: WebSocket) {
  let untyped = 0
  let refused = false
  const typist = yield* makeTypist((data) =>
    (refused ? Effect.void : sessions.write({ id, data, wait: true })).pipe(
      Effect.catchTag("InputQueueFull", () =>
        Effect.sync(() => {
          refused = true
          close(socket, codes.tryLater, "the program is not reading its input")
        }),
      ),
      // Keys pressed between two runs have nowhere to go, and the output's end reports any other failure.
      Effect.ignore,
      Effect.map(() => void ((untyped -= data.length) < maxUntypedBytes && socket.resume())),
    ),
  )
  socket.on("message", (data: Buffer) => {
    if ((untyped += data.length) >= maxUntypedBytes) socket.pause()
    typist.type(data)
  })
  socket.resume()
  return typist
})

const dropWhenDead = Effect.fnUntraced(function* (socket: WebSocket, heartbeat: Duration.Input) {
  let unanswered = 0
  const heard = () => (unanswered = 0)
  socket.on("pong", heard).on("message", heard)
  while (unanswered++ < missedBeats) {
    socket.ping()
    yield* Effect.sleep(heartbeat)
    // Its answers lie behind input that we are not reading.
    if (socket.isPaused) heard()
  }
  socket.terminate()
})

/** Joins a WebSocket to a session, until the socket has closed. */
export const serveViewer = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  request: AttachRequest,
  socket: WebSocket,
  heartbeat: Duration.Input,
) {
  yield* Effect.addFinalizer(() => Effect.sync(() => close(socket, codes.goingAway, "the server is stopping")))
  const typist = yield* takeInput(sessions, request.id, socket)
  const serving = Effect.all([sendOutput(sessions, request, socket), dropWhenDead(socket, heartbeat)], {
    concurrency: "unbounded",
  })
  yield* Effect.raceFirst(closed(socket), serving)
  yield* Effect.timeoutOption(typist.settled, inputGrace)
}, Effect.scoped)
