// The daemon's end of an attached terminal: frames on a connection of its own, joined to a session's `link`.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import type { Duplex } from "node:stream"
import { openTerminalLink } from "../client/terminal-link.ts"
import { AttachRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { readGreeting } from "../rpc/greeting.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "../rpc/terminal-frames.ts"

const [incoming, outgoing] = [fromClient(), fromDaemon()]

const relay = Effect.fnUntraced(function* (sessions: SessionsApi, stream: Duplex, request: AttachRequest) {
  const link = yield* openTerminalLink(sessions, request)
  const fork = yield* FiberSet.makeRuntime<never>()
  const read = makeFrameReader(inputFrameBytes, {
    bytes: (data) => {
      if (link.type(data) || stream.isPaused()) return
      stream.pause()
      fork(Effect.map(link.settled, () => stream.resume()))
    },
    json: (body) => link.resize(incoming.decode(body)),
  })
  stream.on("data", (data: Buffer) => {
    try {
      read(data)
    } catch {
      stream.destroy()
    }
  })
  stream.resume()
  // While the terminal is behind we wait for it, and it is the session that decides when that is a gap.
  const drained = Effect.callback<void>((resume) =>
    stream.writableNeedDrain ? void stream.once("drain", () => resume(Effect.void)) : resume(Effect.void),
  )
  yield* link.watch((message) =>
    stream.write(message._tag === "Output" ? bytesFrame(message.data) : outgoing.frame(message)) ? undefined : drained,
  )
}, Effect.scoped)

const serve = Effect.fnUntraced(function* (sessions: SessionsApi, stream: Duplex) {
  const request = yield* readGreeting(stream, AttachRequest)
  if (!request || stream.destroyed) return
  const closed = Effect.callback<void>((resume) => void stream.on("close", () => resume(Effect.void)))
  // Reading goes on, or the client's end of the connection would never be seen.
  const end = (last: Buffer) => Effect.sync(() => stream.end(last).removeAllListeners("data").resume())
  yield* relay(sessions, stream, request).pipe(
    Effect.match({ onSuccess: () => null, onFailure: (error) => error }),
    Effect.flatMap((last) => end(outgoing.frame(last))),
    Effect.andThen(Effect.never),
    Effect.raceFirst(closed),
  )
})

/** Joins each stream from `clients`, which has greeted already, to the session that it asks for. */
export const serveTerminals = (sessions: SessionsApi, clients: Queue.Dequeue<Duplex>) =>
  Queue.take(clients).pipe(
    Effect.flatMap((stream) =>
      serve(sessions, stream).pipe(
        Effect.ignoreCause({ log: "Unhandled" }),
        Effect.ensuring(Effect.sync(() => stream.destroy())),
        Effect.forkChild,
      ),
    ),
    Effect.forever,
    Effect.forkScoped,
  )
