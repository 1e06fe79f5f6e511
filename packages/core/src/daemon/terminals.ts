// The daemon's end of an attached terminal: frames on a connection of its own, joined to a session's `link`.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import type { Duplex } from "node:stream"
import { openTerminalLink } from "../client/terminal-link.ts"
import type { AttachMessage } from "../domain/output.ts"
import { AttachRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { readGreeting } from "../rpc/greeting.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "../rpc/terminal-frames.ts"
import { type BorrowedTerminal, borrowTerminal } from "./borrowed-terminal.ts"

const [incoming, outgoing] = [fromClient(), fromDaemon()]

const relay = Effect.fnUntraced(function* (sessions: SessionsApi, stream: Duplex, request: AttachRequest) {
  const link = yield* openTerminalLink(sessions, request)
  const fork = yield* FiberSet.makeRuntime<never>()
  let borrowed: BorrowedTerminal | undefined
  /** The daemon writes to a borrowed terminal only when the client has written all that it was sent. */
  let [sent, written] = [0, 0]
  const release = () => borrowed?.release()
  yield* Effect.addFinalizer(() => Effect.sync(release))
  stream.on("end", release)

  const lender: Parameters<typeof borrowTerminal>[1] = {
    type: (data) => link.type(data) || (fork(Effect.map(link.settled, () => borrowed?.resume())), false),
    tell: (message) => void (stream.writable && stream.write(outgoing.frame(message))),
  }

  const read = makeFrameReader(inputFrameBytes, {
    bytes: (data) => {
      if (link.type(data) || stream.isPaused()) return
      stream.pause()
      fork(Effect.map(link.settled, () => stream.resume()))
    },
    json: (body) => {
      const message = incoming.decode(body)
      if ("cols" in message) return link.resize(message)
      if ("written" in message) return void ({ written } = message)
      if ("recall" in message) return borrowed?.recall()
      release()
      borrowed = borrowTerminal(message, lender)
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
  // While the terminal is behind we wait for it, and it is the session that decides when that is a gap.
  const drained = Effect.callback<void>((resume) =>
    stream.writableNeedDrain ? void stream.once("drain", () => resume(Effect.void)) : resume(Effect.void),
  )
  const show = (message: AttachMessage) => {
    const isOutput = message._tag === "Output"
    const rest = isOutput && (borrowed && written === sent ? borrowed.show(message.data) : message.data)
    if (rest && rest.length === 0) return undefined
    borrowed?.flush()
    sent++
    return stream.write(rest ? bytesFrame(rest) : outgoing.frame(message)) ? undefined : drained
  }
  yield* link.watch(show)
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
