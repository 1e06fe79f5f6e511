import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Scope from "effect/Scope"
import type { AttachMessage } from "../domain/output.ts"
import type { AttachRequest } from "../domain/requests.ts"
import type { InputError, LookupError, SessionsApi, WriteKeys } from "../domain/sessions.ts"
import { whenClosed } from "../protocol/greeted-stream.ts"
import { writeGreeting } from "../protocol/greeting.ts"
import { fromClient, fromDaemon, keysFrame, makeFrameReader } from "../protocol/terminal-frames.ts"
import { makeTerminalLink, type TerminalChannel } from "../typing/link.ts"
import { greet, lostConnection, isSuccessorOf } from "./connection.ts"
import { afterGap, reattaching } from "./resume.ts"
import type { Transport } from "./transport.ts"

const connectLink = Effect.fnUntraced(function* (transport: Transport, attach: AttachRequest) {
  const { stream, greeting } = yield* greet(transport, { start: false, wants: "terminal" })
  const [outgoing, incoming] = [fromClient(), fromDaemon()]
  const closed = whenClosed(stream)
  const fork = yield* FiberSet.makeRuntime<never>()
  writeGreeting(stream, attach)
  // The daemon closes its side once it has read all of ours, so no key is lost to the closing.
  const leave = Effect.promise(() => {
    stream.end().resume()
    return closed
  })
  yield* Effect.addFinalizer(() => Effect.timeoutOption(leave, "1 second"))
  const isDisconnected = () => stream.destroyed || stream.readableEnded

  /** Who waits for the answer to each frame of keys, by its number. */
  const unanswered = new Map<number, Parameters<WriteKeys>[1]>()
  let frames = 0
  const settleFrames = (matches: (frame: number) => boolean, error?: InputError) => {
    const matching = [...unanswered].filter(([frame]) => matches(frame))
    for (const [frame] of matching) unanswered.delete(frame)
    for (const [, done] of matching) done(error)
  }
  void closed.then(() => settleFrames(() => true, lostConnection(transport)))

  const channel: TerminalChannel = {
    write: (keys, done) => {
      if (isDisconnected()) return done(lostConnection(transport))
      unanswered.set(++frames, done)
      stream.write(keysFrame(keys))
    },
    resize: (size) => {
      if (!isDisconnected()) stream.write(outgoing.frame(size))
    },
    watch: (show) =>
      Effect.callback((resume) => {
        const deliver = (message: AttachMessage) => {
          const pause = show(message)
          if (!Effect.isEffect(pause)) return
          stream.pause()
          fork(Effect.map(pause, () => stream.resume()))
        }
        const read = makeFrameReader(Infinity, {
          bytes: (data) => deliver({ _tag: "Output", data }),
          typed: (count) => settleFrames((frame) => frame <= count),
          json: (body) => {
            const message = incoming.decode(body)
            if (message === null || message instanceof Error) resume(message ? Effect.fail(message) : Effect.void)
            else if (message._tag === "Refused") settleFrames((frame) => frame === message.frame, message.error)
            else deliver(message)
          },
        })
        stream.on("data", read).resume()
        void closed.then(() => resume(Effect.fail(lostConnection(transport))))
        return Effect.sync(() => stream.off("data", read))
      }),
  }
  return { channel, greeting, isDisconnected }
})

/** Attaches over a connection of its own, and again to the daemon that takes over from a dead one. */
export const directLink = (
  transport: Transport,
  sessions: Pick<SessionsApi, "get">,
): NonNullable<SessionsApi["link"]> =>
  Effect.fnUntraced(function* (asked) {
    // By its id, since the name may be another session's by the time of a reconnection.
    const { id, run } = yield* sessions.get({ id: asked.id })
    const request = { ...asked, id }
    const parent = yield* Effect.scope
    let scope = yield* Scope.fork(parent)
    let current = yield* Scope.provide(connectLink(transport, request), scope)
    let { size } = request

    const reconnect = Effect.fnUntraced(function* (error: LookupError) {
      // Only a daemon with a keeper can have a successor.
      if (!current.isDisconnected() || !current.greeting.keeper) return yield* error
      yield* Scope.close(scope, Exit.void)
      scope = yield* Scope.fork(parent)
      const next = yield* Effect.mapError(
        Scope.provide(connectLink(transport, reattaching({ ...request, size })), scope),
        () => error,
      )
      if (!isSuccessorOf(next.greeting, current.greeting)) return yield* error
      current = next
    })

    const watch: TerminalChannel["watch"] = (show) => {
      const attempt = (view: typeof show): Effect.Effect<void, LookupError> =>
        Effect.catch(current.channel.watch(view), (error) =>
          Effect.flatMap(reconnect(error), () => attempt((message) => show(afterGap(message)))),
        )
      return attempt(show)
    }

    const channel: TerminalChannel = {
      watch,
      write: (keys, done) => current.channel.write(keys, done),
      resize: (next) => {
        size = next
        current.channel.resize(next)
      },
    }
    return yield* makeTerminalLink(channel, run)
  })
