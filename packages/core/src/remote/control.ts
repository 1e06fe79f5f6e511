// What can be done with a daemon of any version, through the greeting alone.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schema from "effect/Schema"
import { Unreachable } from "../domain/errors.ts"
import { fromCaller } from "../process/caller.ts"
import { whenClosed } from "../protocol/greeted-stream.ts"
import { protocol, StopReport, writeGreeting } from "../protocol/greeting.ts"
import type { Link } from "./transport.ts"

const closed = ({ stream }: Link) => Effect.promise(() => whenClosed(stream))

/** How long a stopping daemon may give no sign of life. */
const longestSilence = "15 seconds"

const decodeReport = Schema.decodeUnknownOption(Schema.fromJsonString(StopReport))

/**
 * Asks a daemon to stop its sessions and end, and waits until it has, or has stopped answering. It gives no report if the
 * daemon has died on the way, or is too old to make one.
 */
export const stopDaemon = Effect.fnUntraced(function* (link: Link) {
  const { stream, greeting } = link
  const signs = yield* Queue.sliding<void>(1)
  const received: Array<Buffer> = []
  writeGreeting(stream, { protocol, wants: "stop" })
  stream
    .on("end", () => stream.destroy())
    .on("data", (data: Buffer) => {
      received.push(data)
      Queue.offerUnsafe(signs, undefined)
    })
    .resume()
  const message = `the daemon (pid ${greeting.pid}) has stopped answering, and has not ended; see daemon.log in its home`
  const silent = Effect.timeout(Queue.take(signs), longestSilence).pipe(
    Effect.forever,
    Effect.mapError(() => new Unreachable({ message })),
  )
  yield* Effect.raceFirst(closed(link), silent)
  return Option.getOrUndefined(decodeReport(Buffer.concat(received).toString()))
})

/** Joins this process's standard input and output to a daemon, until either side ends. */
export const proxyDaemon = (link: Link): Effect.Effect<void> =>
  Effect.suspend(() => {
    const { stdin, stdout } = process
    const { cwd, baseEnv: env, inherit } = fromCaller({})
    writeGreeting(stdout, { ...link.greeting, caller: { cwd, env, inherit } })
    stdin.pipe(link.stream).pipe(stdout, { end: false })
    for (const side of [stdin, stdout]) side.on("error", () => link.stream.destroy())
    stdin.on("end", () => link.stream.destroy())
    return closed(link)
  })
