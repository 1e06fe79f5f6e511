import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import * as Scope from "effect/Scope"
import type { AttachMessage } from "../domain/output.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi, TerminalLink } from "../domain/sessions.ts"
import { greet, lostConnection, succeeds } from "./connection.ts"
import { whenClosed } from "./greeted-stream.ts"
import { writeGreeting } from "./greeting.ts"
import type { Transport } from "./link.ts"
import { afterGap, reattaching } from "./resume.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "./terminal-frames.ts"
import { makeLender } from "./terminal-loan.ts"

const connectLink = Effect.fnUntraced(function* (transport: Transport, attach: AttachRequest) {
  const { stream, greeting } = yield* greet(transport, false, "terminal")
  const [outgoing, incoming] = [fromClient(), fromDaemon()]
  const closed = whenClosed(stream)
  const fork = yield* FiberSet.makeRuntime<never>()
  writeGreeting(stream, attach)
  // The daemon closes its side once it has read all of ours, so no key is lost to the closing.
  const leave = Effect.promise(() => (stream.end().resume(), closed))
  yield* Effect.addFinalizer(() => Effect.timeoutOption(leave, "1 second"))
  const lender = makeLender((message) => void (stream.writable && stream.write(outgoing.frame(message))))
  void closed.then(() => lender.end())
  const link: TerminalLink = {
    type: (data) => {
      for (let at = 0; at < data.length; at += inputFrameBytes)
        stream.write(bytesFrame(data.subarray(at, at + inputFrameBytes)))
      return !stream.writableNeedDrain
    },
    resize: (size) => void stream.write(outgoing.frame(size)),
    watch: (show) =>
      Effect.callback((resume) => {
        const deliver = (message: AttachMessage) => {
          const pause = show(message)
          lender.counted()
          if (!Effect.isEffect(pause)) return
          stream.pause()
          fork(Effect.map(pause, () => stream.resume()))
        }
        const read = makeFrameReader(Infinity, {
          bytes: (data) => deliver({ _tag: "Output", data }),
          json: (body) => {
            const message = incoming.decode(body)
            if (message === null || message instanceof Error) resume(message ? Effect.fail(message) : Effect.void)
            else if (message._tag === "Shown" || message._tag === "Returned") lender.hear(message)
            else deliver(message)
          },
        })
        const onData = (data: Buffer) => (read(data), lender.acknowledge())
        stream.on("data", onData).resume()
        void closed.then(() => resume(Effect.fail(lostConnection(transport))))
        return Effect.sync(() => stream.off("data", onData))
      }),
    // An empty write is done when those before it are.
    settled: Effect.callback((resume) => void stream.write("", () => resume(Effect.void))),
  }
  return { link, lender, greeting, isCut: () => stream.destroyed || stream.readableEnded }
})

/** What may be typed while there is no daemon. */
const maxWaitingBytes = 1024 * 1024

/** Attaches over a connection of its own, and again to the daemon that takes over from a dead one. */
export const directLink = (transport: Transport): NonNullable<SessionsApi["link"]> =>
  Effect.fnUntraced(function* (request) {
    const parent = yield* Effect.scope
    let scope = yield* Scope.fork(parent)
    let current = yield* Scope.provide(connectLink(transport, request), scope)
    let { size } = request
    /** Keys that were sent to the dead daemon are not sent again, since it may have typed them. */
    const waiting: Array<Uint8Array> = []
    let isAway = false
    const connected = Latch.makeUnsafe(true)

    const reconnect = Effect.fnUntraced(
      function* (error: LookupError) {
        if (!current.isCut() || !current.greeting.keeper) return yield* error
        connected.closeUnsafe()
        isAway = true
        yield* Scope.close(scope, Exit.void)
        scope = yield* Scope.fork(parent)
        const next = yield* Effect.mapError(
          Scope.provide(connectLink(transport, reattaching({ ...request, size })), scope),
          () => error,
        )
        if (!succeeds(next.greeting, current.greeting)) return yield* error
        current = next
      },
      Effect.onError(() => connected.open),
    )

    /** A daemon that has sent the screen is ready to type. */
    const comeBack = () => {
      isAway = false
      for (const data of waiting.splice(0)) current.link.type(data)
      connected.openUnsafe()
    }

    const watch: TerminalLink["watch"] = (show) => {
      const attempt = (view: typeof show): Effect.Effect<void, LookupError> =>
        Effect.catch(current.link.watch(view), (error) =>
          Effect.flatMap(reconnect(error), () => attempt((message) => (isAway && comeBack(), show(afterGap(message))))),
        )
      return attempt(show)
    }

    return {
      watch,
      loan: {
        isWanted: () => !isAway && !current.isCut() && current.lender.isWanted(),
        isOut: () => current.lender.isOut(),
        recall: () => current.lender.recall(),
        begin: (loan) => (current.isCut() ? loan.onReturned(undefined) : current.lender.begin(loan)),
      },
      type: (data) => {
        if (!isAway && !current.isCut()) return current.link.type(data)
        waiting.push(Buffer.from(data))
        return waiting.reduce((sum, each) => sum + each.length, 0) < maxWaitingBytes
      },
      resize: (next) => void ((size = next), current.isCut() || current.link.resize(next)),
      settled: connected.whenOpen(Effect.suspend(() => current.link.settled)),
    }
  })
