import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import type { Duplex } from "node:stream"
import type { Size } from "../domain/basics.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "./terminal-frames.ts"

/** With this many writes waiting for a program that does not read, we stop reading from its terminal. */
const maxWaitingWrites = 16

const [incoming, outgoing] = [fromClient(), fromDaemon()]

const serve = Effect.fnUntraced(function* (sessions: SessionsApi, stream: Duplex) {
  const requested = yield* Deferred.make<AttachRequest>()
  let id = ""
  let size: Size | undefined
  let waiting = 0

  const read = makeFrameReader(inputFrameBytes, {
    bytes: (data) => {
      if (++waiting === maxWaitingWrites) stream.pause()
      // Keys pressed between two runs have nowhere to go, so a failure is no news.
      Effect.runCallback(sessions.write({ id, data, size, wait: true }), {
        onExit: () => waiting-- === maxWaitingWrites && stream.resume(),
      })
    },
    json: (body) => {
      const { attach, size: resized } = incoming.decode(body)
      id = attach?.id ?? id
      size = resized ?? attach?.size
      if (attach) Deferred.doneUnsafe(requested, Effect.succeed(attach))
      if (resized) Effect.runFork(Effect.ignore(sessions.resize({ id, size: resized })))
    },
  })
  const closed = Effect.callback<void>((resume) => {
    if (stream.destroyed) return resume(Effect.void)
    stream.on("close", () => resume(Effect.void))
    stream.on("data", (data: Buffer) => {
      try {
        read(data)
      } catch {
        stream.destroy()
      }
    })
    stream.resume()
  })

  const drained = Effect.callback<void>((resume) => void stream.once("drain", () => resume(Effect.void)))
  const forward = Effect.flatMap(Deferred.await(requested), (request) =>
    Stream.runForEach(sessions.attach(request), (message) =>
      // While the terminal is behind we wait here, and it is the session that decides when that is a gap.
      stream.write(message._tag === "Output" ? bytesFrame(message.data) : outgoing.frame(message))
        ? Effect.void
        : drained,
    ),
  )
  const sayEnded = Effect.sync(() => stream.end(outgoing.frame(null)))
  yield* Effect.raceFirst(closed, Effect.ignore(forward).pipe(Effect.andThen(sayEnded), Effect.andThen(Effect.never)))
})

/** Joins each stream from `clients`, which has greeted already, to the session that it asks for. */
export const serveTerminals = (sessions: SessionsApi, clients: Queue.Dequeue<Duplex>) =>
  Queue.take(clients).pipe(
    Effect.flatMap((stream) =>
      Effect.forkChild(
        Effect.ensuring(
          serve(sessions, stream),
          Effect.sync(() => stream.destroy()),
        ),
      ),
    ),
    Effect.forever,
    Effect.forkScoped,
  )
