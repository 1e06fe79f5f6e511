import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { existsSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { Unreachable } from "../domain/errors.ts"
import { launchDaemon } from "../home/launch-daemon.ts"
import { checkRunFolder, daemonLogPath, dial, runFolder, socketPath } from "../home/paths.ts"
import { startThroughUnit } from "../home/service.ts"
import { keeperStatus, replaceDaemon, whyIrreplaceable } from "../keeper/control.ts"
import { findServers, isStartedByPtyard } from "../process/of-home.ts"
import { whenClosed } from "../protocol/greeted-stream.ts"
import { DaemonGreeting, protocol, readGreeting } from "../protocol/greeting.ts"
import type { Link, Transport } from "./transport.ts"

const greetingTimeout = "15 seconds"
/** Long enough for a daemon that is stopping to end its sessions, and the next to start. */
const startTimeout = "2 minutes"

/** Runs a promise whose failure means that `what` cannot be done. */
export const attempt = <A>(what: string, action: () => Promise<A>) =>
  Effect.tryPromise({
    try: action,
    catch: (error) => new Unreachable({ message: `${what}: ${(error as Error).message}` }),
  })

/** The daemon of a home, or whoever else listens on `path` there, if one is running. It starts none. */
export const findDaemon = Effect.fnUntraced(function* (
  home: string,
  path: string = socketPath(home),
): Effect.fn.Return<Link | undefined, Unreachable, Scope> {
  const stream = yield* Effect.acquireRelease(
    attempt(`cannot reach the daemon in ${home}`, async () => {
      if (!existsSync(runFolder(home))) return undefined
      checkRunFolder(home)
      return dial(path)
    }),
    (socket) => Effect.sync(() => socket?.destroy()),
  )
  if (!stream) return undefined
  const greeting = yield* Effect.timeoutOrElse(readGreeting(stream, DaemonGreeting), {
    duration: greetingTimeout,
    orElse: () => new Unreachable({ message: `the daemon in ${home} does not answer; see ${daemonLogPath(home)}` }),
  })
  return greeting && { stream, greeting }
})

/** How long the keeper's next daemon is waited for, by a client that may start its own and by one that may not. */
const successorMs = { starter: 2000, follower: 45_000 }

/** Whether a daemon is about to listen: the keeper starts one, or a deleted socket is made again. */
const isDaemonComing = Effect.fnUntraced(function* (home: string) {
  const status = yield* keeperStatus(home)
  if (status) return !status.ending
  return (yield* Effect.promise(() => findServers(home).catch(() => []))).length > 0
})

/** The daemon that runs, or the one that the keeper is about to start. */
export const awaitDaemon = Effect.fnUntraced(function* (home: string, patienceMs: number = successorMs.starter) {
  for (const deadline = performance.now() + patienceMs; ; yield* Effect.promise(() => sleep(25))) {
    const link = yield* findDaemon(home)
    if (link || performance.now() > deadline || !(yield* isDaemonComing(home))) return link
  }
})

const isOutdated = (greeting: DaemonGreeting) =>
  greeting.protocol < protocol && !greeting.stopping && whyIrreplaceable(greeting) === undefined

/** The daemon of a home on this machine. */
export const socketTransport = (home: string): Transport => ({
  name: "the daemon",
  stopCommand: "ptyard daemon stop",
  isLocal: true,
  open: ({ start }) =>
    Effect.gen(function* () {
      for (let isReplaced = false; ;) {
        const link = yield* awaitDaemon(home, successorMs[start ? "starter" : "follower"])
        if (link && start && !isReplaced && isOutdated(link.greeting)) {
          yield* replaceDaemon(home, link.greeting)
          isReplaced = true
          continue
        }
        // The stop may be waiting for this very caller, as for a `stop.command`. So a stopping daemon serves it.
        if (link && (!link.greeting.stopping || isStartedByPtyard())) return link
        if (!start) return yield* new Unreachable({ message: `the daemon is ${link ? "stopping" : "not running"}` })
        if (link) {
          yield* Effect.promise(() => whenClosed(link.stream.resume()))
          continue
        }
        const keeper = yield* keeperStatus(home)
        if (isStartedByPtyard() && keeper?.ending) return yield* new Unreachable({ message: "the daemon is stopping" })
        yield* attempt("cannot start the daemon", async () => {
          // Sessions are where their keeper is, so a keeper that lives on needs only a daemon.
          const isStarted = keeper?.ending !== false && (await startThroughUnit(home))
          if (!isStarted) await launchDaemon(home)
        })
      }
    }).pipe(
      Effect.timeoutOrElse({
        duration: startTimeout,
        orElse: () => new Unreachable({ message: `the daemon did not start in time; see ${daemonLogPath(home)}` }),
      }),
    ),
})
