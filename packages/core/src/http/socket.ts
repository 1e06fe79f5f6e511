// What every WebSocket of the server does.
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { WebSocket } from "ws"
import { closed } from "./upgrade.ts"

export const codes = { ended: 1000, goingAway: 1001, invalid: 1007, failed: 1011, tryLater: 1013 }

/** A peer that leaves this many heartbeats unanswered is dead. */
const missedBeats = 3

/**
 * How often a page is sent a message to show that its connection is alive. A browser does not show pings to scripts.
 */
export const keepAliveInterval = "1 second"

export const close = (socket: WebSocket, code: number, reason = ""): void => {
  // A close reason holds at most 123 bytes. The socket is resumed so that the peer's close frame is read.
  socket.close(code, reason.replace(/[^ -~]/g, "?").slice(0, 123))
  socket.resume()
}

/** Waits until the connection has taken a text frame. */
export const sendText = (socket: WebSocket, data: Buffer | string): Effect.Effect<void> =>
  Effect.callback((resume) => {
    socket.send(data, { binary: false }, () => resume(Effect.void))
  })

/** Sends a control message among a terminal's text frames: a binary frame with a zero byte and then JSON. */
export const sendControl = (socket: WebSocket, note: object): void =>
  socket.send(Buffer.from(`\0${JSON.stringify(note)}`))

const dropWhenDead = Effect.fnUntraced(function* (socket: WebSocket, heartbeat: Duration.Input) {
  let unanswered = 0
  const heard = () => {
    unanswered = 0
  }
  socket.on("pong", heard).on("message", heard)
  while (unanswered++ < missedBeats) {
    socket.ping()
    yield* Effect.sleep(heartbeat)
    // A paused socket's pongs lie behind input that we are not reading.
    if (socket.isPaused) heard()
  }
  socket.terminate()
})

/** Runs `sending`, closes the socket with the code for its end, and returns once the connection has gone. */
export const serveSocket = (
  socket: WebSocket,
  heartbeat: Duration.Input,
  sending: Effect.Effect<void, { readonly message: string }>,
): Effect.Effect<void> => {
  const closing = Effect.match(sending, {
    onSuccess: () => close(socket, codes.ended),
    onFailure: ({ message }) => close(socket, codes.failed, message),
  })
  socket.resume()
  return Effect.all([closing, dropWhenDead(socket, heartbeat)], { concurrency: 2, discard: true }).pipe(
    Effect.raceFirst(closed(socket)),
    Effect.onInterrupt(() => Effect.sync(() => close(socket, codes.goingAway, "the server is stopping"))),
  )
}
