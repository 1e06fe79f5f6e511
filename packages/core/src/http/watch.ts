// All that a page needs to list the sessions. A browser has only six HTTP connections to a server for all its tabs, and
// an event stream would hold one, so this is a WebSocket.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import type { SessionEvent } from "../domain/events.ts"
import type { HostStatus } from "../domain/hosts.ts"
import type { Usage, Workspace } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { keepAliveInterval, sendText } from "./socket.ts"

export type WatchMessage =
  | SessionEvent
  | { readonly type: "server.heartbeat" }
  | { readonly type: "server.hosts"; readonly properties: { readonly hosts: ReadonlyArray<HostStatus> } }
  | { readonly type: "pty.usage"; readonly properties: { readonly usage: ReadonlyArray<Usage> } }
  | { readonly type: "server.workspaces"; readonly properties: { readonly workspaces: ReadonlyArray<Workspace> } }

/** How often to ask for what changes without an event: usage, and the workspaces' branches. */
const pollInterval = "3 seconds"

export const sendWatch = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  allHosts: Stream.Stream<ReadonlyArray<HostStatus>>,
  socket: WebSocket,
) {
  const send = (message: WatchMessage) => sendText(socket, JSON.stringify(message))
  const poll = (read: Effect.Effect<WatchMessage, unknown>) =>
    read.pipe(
      Effect.flatMap(send),
      // The events report an outage.
      Effect.ignore,
      Effect.andThen(Effect.sleep(pollInterval)),
      Effect.forever,
      Effect.forkScoped,
    )
  yield* poll(Effect.map(sessions.usage(), (usage) => ({ type: "pty.usage", properties: { usage } })))
  yield* poll(
    Effect.map(sessions.workspaces(), (workspaces) => ({ type: "server.workspaces", properties: { workspaces } })),
  )
  yield* Effect.forkScoped(Effect.forever(Effect.delay(send({ type: "server.heartbeat" }), keepAliveInterval)))
  yield* Effect.forkScoped(
    Stream.runForEach(allHosts, (hosts) => send({ type: "server.hosts", properties: { hosts } })),
  )
  yield* Stream.runForEach(sessions.events({ listed: true }), send)
}, Effect.scoped)
