// The daemon's end of an attached terminal: frames on a connection of its own, joined to a session's `link`.
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type { Duplex } from "node:stream"
import { openTerminalLink } from "../client/terminal-link.ts"
import type { AttachMessage } from "../domain/output.ts"
import { AttachRequest } from "../domain/requests.ts"
import type { InputError, SessionsApi } from "../domain/sessions.ts"
import { readGreeting } from "../protocol/greeting.ts"
import {
  bytesFrame,
  fromClient,
  fromDaemon,
  inputFrameBytes,
  keysIn,
  makeFrameReader,
  typedFrame,
} from "../protocol/terminal-frames.ts"

const [incoming, outgoing] = [fromClient(), fromDaemon()]

/** Keys are acknowledged this much later, so that the acknowledgement does not stand in the way of their echo. */
const acknowledgeMs = 50

/** Answers a client's frames of keys. */
const makeAnswerer = (send: (frame: Buffer) => void) => {
  let [received, typed] = [0, 0]
  let timer: NodeJS.Timeout | undefined

  const flush = (): void => {
    if (timer) send(typedFrame(typed))
    clearTimeout(timer)
    timer = undefined
  }

  /** Gives the function to call when the next frame has been typed or refused. */
  const next = () => {
    const frame = ++received
    return (error?: InputError) => {
      if (error) {
        flush()
        return send(outgoing.frame({ _tag: "Refused", frame, error }))
      }
      typed = Math.max(typed, frame)
      timer ??= setTimeout(flush, acknowledgeMs)
    }
  }
  return { next, flush }
}

const relay = Effect.fnUntraced(function* (sessions: SessionsApi, stream: Duplex, request: AttachRequest) {
  const link = yield* openTerminalLink(sessions, request)
  const answerer = makeAnswerer((frame) => stream.writable && stream.write(frame))
  yield* Effect.addFinalizer(() => Effect.sync(answerer.flush))

  const read = makeFrameReader(inputFrameBytes, {
    bytes: (body) => link.write(keysIn(body), answerer.next()),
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
  const drained = Effect.callback<void>((resume) => {
    if (stream.writableNeedDrain) stream.once("drain", () => resume(Effect.void))
    else resume(Effect.void)
  })
  const show = (message: AttachMessage) => {
    const isPlain = message._tag === "Output" && message.run === undefined
    return stream.write(isPlain ? bytesFrame(message.data) : outgoing.frame(message)) ? undefined : drained
  }
  yield* link.watch(show)
}, Effect.scoped)

const serve = Effect.fnUntraced(function* (sessions: SessionsApi, stream: Duplex) {
  const request = yield* readGreeting(stream, AttachRequest)
  if (!request || stream.destroyed) return
  const closed = Effect.callback<void>((resume) => {
    stream.on("close", () => resume(Effect.void))
  })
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
