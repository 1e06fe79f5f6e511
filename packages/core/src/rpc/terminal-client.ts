import * as Effect from "effect/Effect"
import type { OpenTerminalLink } from "../client/terminal-link.ts"
import { greet, lostConnection } from "./connection.ts"
import { writeGreeting } from "./greeting.ts"
import type { Transport } from "./link.ts"
import { bytesFrame, fromClient, fromDaemon, inputFrameBytes, makeFrameReader } from "./terminal-frames.ts"

/** Attaches over a connection of its own. */
export const directLink = (transport: Transport): OpenTerminalLink =>
  Effect.fnUntraced(function* (attach) {
    const { stream } = yield* greet(transport, false, "terminal")
    const [outgoing, incoming] = [fromClient(), fromDaemon()]
    const closed = new Promise<void>((resolve) => stream.on("close", resolve))
    let leaving = false
    writeGreeting(stream, attach)
    return {
      type: (data) => {
        for (let at = 0; at < data.length; at += inputFrameBytes)
          stream.write(bytesFrame(data.subarray(at, at + inputFrameBytes)))
      },
      resize: (size) => void stream.write(outgoing.frame(size)),
      watch: (show) =>
        Effect.callback((resume) => {
          const read = makeFrameReader(Infinity, {
            bytes: (data) => show({ _tag: "Output", data }),
            json: (body) => {
              const message = incoming.decode(body)
              if (message) show(message)
              else resume(Effect.void)
            },
          })
          stream.on("data", read).resume()
          void closed.then(() => leaving || resume(Effect.fail(lostConnection(transport))))
          return Effect.sync(() => stream.off("data", read))
        }),
      // The daemon closes its side once it has read all of ours.
      settled: Effect.promise(() => {
        leaving = true
        stream.end()
        return closed
      }),
    }
  })
