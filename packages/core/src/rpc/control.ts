// What can be done with a daemon of any version, through the greeting alone.
import * as Effect from "effect/Effect"
import { once } from "node:events"
import { currentEnv } from "../domain/program.ts"
import { protocol, writeGreeting } from "./greeting.ts"
import type { Link } from "./link.ts"

const closed = ({ stream }: Link) =>
  Effect.ignore(Effect.tryPromise(async (signal) => stream.destroyed || once(stream, "close", { signal })))

/** Asks a daemon to stop its sessions and end, and waits until it has. */
export const stopDaemon = (link: Link): Effect.Effect<void> =>
  Effect.suspend(() => {
    writeGreeting(link.stream, { protocol, wants: "stop" })
    link.stream.on("end", () => link.stream.destroy()).resume()
    return closed(link)
  })

/** Joins this process's standard input and output to a daemon, until either side ends. */
export const proxyDaemon = (link: Link): Effect.Effect<void> =>
  Effect.suspend(() => {
    const { stdin, stdout } = process
    writeGreeting(stdout, { ...link.greeting, caller: { cwd: process.cwd(), env: currentEnv() } })
    stdin.pipe(link.stream).pipe(stdout, { end: false })
    for (const side of [stdin, stdout]) side.on("error", () => link.stream.destroy())
    stdin.on("end", () => link.stream.destroy())
    return closed(link)
  })
