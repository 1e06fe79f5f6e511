import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type { AttachMessage } from "../domain/output.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { greet, lostConnection } from "./connection.ts"
import { writeGreeting } from "./greeting.ts"
import type { Transport } from "./link.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "./terminal-frames.ts"

/** Attaches over a connection of its own. */
export const directLink = (transport: Transport): NonNullable<SessionsApi["link"]> =>
  Effect.fnUntraced(function* (attach) {
    const { stream } = yield* greet(transport, false, "terminal")
    const [outgoing, incoming] = [fromClient(), fromDaemon()]
    const closed = new Promise<void>((resolve) => stream.on("close", resolve))
    const fork = yield* FiberSet.makeRuntime<never>()
    writeGreeting(stream, attach)
    // The daemon closes its side once it has read all of ours, so no key is lost to the closing.
    const leave = Effect.promise(() => (stream.end().resume(), closed))
    yield* Effect.addFinalizer(() => Effect.timeoutOption(leave, "1 second"))
    return {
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
            if (!Effect.isEffect(pause)) return
            stream.pause()
            fork(Effect.map(pause, () => stream.resume()))
          }
          const read = makeFrameReader(Infinity, {
            bytes: (data) => deliver({ _tag: "Output", data }),
            json: (body) => {
              const message = incoming.decode(body)
              if (message === null || message instanceof Error) resume(message ? Effect.fail(message) : Effect.void)
              else deliver(message)
            },
          })
          stream.on("data", read).resume()
          void closed.then(() => resume(Effect.fail(lostConnection(transport))))
          return Effect.sync(() => stream.off("data", read))
        }),
      // An empty write is done when those before it are.
      settled: Effect.callback((resume) => void stream.write("", () => resume(Effect.void))),
    }
  })
