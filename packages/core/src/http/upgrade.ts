// Effect's own upgrade cannot ping, and queues without limit for a slow peer, so `ws` gets the connection itself.
import * as Effect from "effect/Effect"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import { IncomingMessage } from "node:http"
import { type WebSocket, WebSocketServer } from "ws"
import { InvalidRequest } from "../domain/errors.ts"
import { maxMessageBytes } from "./options.ts"

/** Completes a WebSocket's handshake. The socket comes paused, so that nothing arrives before it has listeners. */
export const upgrade = ({ source, headers }: HttpServerRequest): Effect.Effect<WebSocket, InvalidRequest> =>
  Effect.callback((resume) => {
    const refuse = (why: string) => resume(Effect.fail(new InvalidRequest({ message: why })))
    if (!(source instanceof IncomingMessage)) return refuse("WebSockets need Node's HTTP/1.1 server")
    if (headers.upgrade?.toLowerCase() !== "websocket" || !/\bupgrade\b/i.test(headers.connection ?? "")) {
      return refuse("this route is a WebSocket; ask for an upgrade")
    }
    if (!source.socket.readable || !source.socket.writable) return refuse("the connection has closed")
    new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: maxMessageBytes })
      .on("wsClientError", (error) => refuse(error.message))
      .handleUpgrade(source, source.socket, Buffer.alloc(0), (socket) => {
        // `ws` closes the socket after an error, with the code that fits.
        socket.on("error", () => {}).pause()
        resume(Effect.succeed(socket))
      })
  })

/** Waits until the connection has gone. */
export const closed = (socket: WebSocket): Effect.Effect<void> =>
  Effect.callback((resume) => {
    if (socket.readyState === socket.CLOSED) resume(Effect.void)
    else socket.once("close", () => resume(Effect.void))
  })
