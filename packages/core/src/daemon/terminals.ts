// The daemon's end of an attached terminal. It works on the session itself, since a key's echo is the one path on which
// the cost of a checked request and a stream shows.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import type { Duplex } from "node:stream"
import { AttachRequest } from "../domain/requests.ts"
import { readGreeting } from "../rpc/greeting.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "../rpc/terminal-frames.ts"
import type { Registry } from "../session/registry.ts"
import type { LiveSession } from "../session/session.ts"

const [incoming, outgoing] = [fromClient(), fromDaemon()]

/** Passes the terminal's keys and sizes to the session. */
const takeInput = Effect.fnUntraced(function* (stream: Duplex, session: LiveSession, { size }: AttachRequest) {
  const { state, input } = session
  const fork = yield* FiberSet.makeRuntime<never>()
  const resume = Effect.map(input.room, () => stream.resume())
  /** The last to type or resize decides the size. */
  const claimSize = () => {
    if (size && (size.cols !== state.info.cols || size.rows !== state.info.rows)) fork(session.resize(size))
  }
  const read = makeFrameReader(inputFrameBytes, {
    bytes: (data) => {
      claimSize()
      if (!input.press(data) && !stream.isPaused()) {
        stream.pause()
        fork(resume)
      }
    },
    json: (body) => {
      size = incoming.decode(body)
      claimSize()
    },
  })
  stream.on("data", (data: Buffer) => {
    try {
      read(data)
    } catch {
      stream.destroy()
    }
  })
  stream.resume()
})

const relay = Effect.fnUntraced(function* (registry: Registry, stream: Duplex, request: AttachRequest) {
  const session = yield* registry.find(request.id)
  session.restore()
  const viewer = yield* session.attach(request)
  yield* takeInput(stream, session, request)
  // While the terminal is behind we wait for it, and it is the session that decides when that is a gap.
  const drained = Effect.callback<void>((resume) => void stream.once("drain", () => resume(Effect.void)))
  yield* viewer.push(
    (message) => stream.write(message._tag === "Output" ? bytesFrame(message.data) : outgoing.frame(message)),
    drained,
  )
}, Effect.scoped)

const serve = Effect.fnUntraced(function* (registry: Registry, stream: Duplex) {
  const request = yield* readGreeting(stream, AttachRequest)
  if (!request || stream.destroyed) return
  const closed = Effect.callback<void>((resume) => void stream.on("close", () => resume(Effect.void)))
  // Reading goes on, or the client's end of the connection would never be seen.
  const sayEnded = Effect.sync(() => stream.end(outgoing.frame(null)).removeAllListeners("data").resume())
  yield* Effect.ignore(relay(registry, stream, request)).pipe(
    Effect.andThen(sayEnded),
    Effect.andThen(Effect.never),
    Effect.raceFirst(closed),
  )
})

/** Joins each stream from `clients`, which has greeted already, to the session that it asks for. */
export const serveTerminals = (registry: Registry, clients: Queue.Dequeue<Duplex>) =>
  Queue.take(clients).pipe(
    Effect.flatMap((stream) =>
      Effect.forkChild(
        Effect.ensuring(
          serve(registry, stream),
          Effect.sync(() => stream.destroy()),
        ),
      ),
    ),
    Effect.forever,
    Effect.forkScoped,
  )
