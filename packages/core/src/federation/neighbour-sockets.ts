// Beside its daemon, a home can have stacks that run in the foreground, each on a socket of its own. Each of them, and
// the daemon, offers the sessions of all the others with its own, so that a client needs only one connection.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { Unreachable } from "../domain/errors.ts"
import { dial, removeSocket, runFolder, socketPath } from "../home/paths.ts"
import { protocol } from "../protocol/greeting.ts"
import { findDaemon } from "../remote/socket-transport.ts"
import type { Transport } from "../remote/transport.ts"
import { afterSilence } from "../runtime/silence.ts"

/** A foreground stack's socket. Its name has this process's pid, which a suspended stack cannot be asked for. */
export const foregroundPath = (home: string, key: string): string =>
  join(runFolder(home), `stack-${process.pid}_${key}.sock`)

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
  else removeSocket(path)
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

/** A stack in the foreground can be suspended by Ctrl-Z, and must not hold up the others. */
export const neighbourTimeoutMs = 1000

const whyUnreachable = Effect.fnUntraced(function* (home: string, path: string) {
  const pid = /^stack-(\d+)_/.exec(basename(path))?.[1]
  const name = `a stack in the foreground${pid ? ` (pid ${pid})` : ""}`
  const silent = `${name} is unreachable: it does not answer, and may be suspended`
  const greeted = Effect.match(findAt(home, path), {
    onFailure: () => [silent],
    onSuccess: (link) =>
      link && link.greeting.protocol !== protocol
        ? [`${name} is unreachable: it runs ptyard ${link.greeting.ptyard}`]
        : [],
  })
  const timedOut = Effect.callback<Array<string>>((resume) =>
    Effect.sync(afterSilence(neighbourTimeoutMs, () => setImmediate(resume, Effect.succeed([silent])))),
  )
  return yield* Effect.raceFirst(greeted, timedOut)
}, Effect.scoped)

/** A sentence for each stack in the foreground whose sessions cannot be had now, other than the one on `ownPath`. */
export const unreachableStacks = (home: string, ownPath?: string): Effect.Effect<Array<string>> =>
  Effect.suspend(() => {
    const paths = socketsIn(home).filter((path) => path !== socketPath(home) && path !== ownPath)
    const asked = Effect.forEach(paths, (path) => whyUnreachable(home, path), { concurrency: "unbounded" })
    return Effect.map(asked, (all) => all.flat())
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
