// Beside its daemon, a home can have stacks that run in the foreground, each on a socket of its own. Each of them, and
// the daemon, offers the sessions of all the others with its own, so that a client needs only one connection.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { Unreachable } from "../domain/errors.ts"
import { dial, runFolder, socketPath } from "./home.ts"
import type { Transport } from "./link.ts"
import { findDaemon } from "./socket-transport.ts"

export const foregroundPath = (home: string, key: string): string => join(runFolder(home), `stack-${key}.sock`)

/** The sockets of all that serve a home. */
export const socketsIn = (home: string): Array<string> =>
  Result.getOrElse(
    Result.try(() => readdirSync(runFolder(home))),
    () => [],
  )
    .filter((name) => /^(?:daemon|stack-\w+)\.sock$/.test(name))
    .map((name) => join(runFolder(home), name))

/** A foreground stack that was killed has left its socket. One that only hangs up, for want of descriptors, keeps it. */
const removeIfDead = async (path: string) => {
  const socket = await dial(path)
  if (socket) socket.destroy()
  else rmSync(path)
}

const findAt = (home: string, path: string) =>
  Effect.tap(findDaemon(home, path), (link) =>
    link || path === socketPath(home) ? Effect.void : Effect.ignore(Effect.tryPromise(() => removeIfDead(path))),
  )

/** Any stack that runs in the foreground in this home. */
export const findForeground = Effect.fnUntraced(function* (home: string) {
  for (const path of socketsIn(home)) {
    const link = path !== socketPath(home) && (yield* findAt(home, path))
    if (link) return link
  }
  return undefined
})

export const neighbourTransport = (home: string, path: string): Transport => {
  const name = path === socketPath(home) ? "the daemon" : "a stack in the foreground"
  const gone = new Unreachable({ message: `${name} has ended` })
  return {
    name,
    stopCommand: "Ctrl-C",
    wants: "own",
    open: () => Effect.flatMap(findAt(home, path), (link) => (link ? Effect.succeed(link) : gone)),
  }
}
