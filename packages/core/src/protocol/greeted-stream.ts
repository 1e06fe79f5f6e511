// A stream can close between its greeting and its next reader, who would then wait for an event that is past.
import * as NodeSocket from "@effect/platform-node-shared/NodeSocket"
import * as Effect from "effect/Effect"
import { SocketCloseError, SocketError } from "effect/socket/Socket"
import type { Duplex } from "node:stream"

export const whenClosed = (stream: Duplex): Promise<void> =>
  new Promise((resolve) => (stream.destroyed ? resolve() : stream.on("close", () => resolve())))

export const asSocket = (stream: Duplex) => {
  // Each write that waits for room listens to the stream, and Node would print a warning past ten.
  stream.setMaxListeners(0)
  const open = Effect.suspend(() =>
    stream.destroyed
      ? Effect.fail(new SocketError({ reason: new SocketCloseError({ code: 1006 }) }))
      : Effect.succeed(stream),
  )
  return NodeSocket.fromDuplex(open, { disableReconnects: true })
}
