// Ends all that runs in a home, whatever has died there before.
import * as Effect from "effect/Effect"
import { setTimeout as sleep } from "node:timers/promises"
import { Unreachable } from "../domain/errors.ts"
import { launchDaemon } from "../home/launch-daemon.ts"
import { keeperEndMs } from "../keeper/client.ts"
import { askKeeperStatus, endKeeper } from "../keeper/control.ts"
import { findServers, findSessionProcesses, type HomeServer } from "../process/of-home.ts"
import { isDying, sendSignal } from "../process/signal.ts"
import type { StopReport } from "../protocol/greeting.ts"
import { stopDaemon } from "./control.ts"
import { attempt, awaitDaemon, findDaemon, socketTransport } from "./socket-transport.ts"
import type { Link } from "./transport.ts"

const scanning = <A>(scan: () => Promise<A>) => attempt("cannot list the system's processes", scan)

const awaitEnd = Effect.fnUntraced(function* (servers: ReadonlyArray<HomeServer>) {
  const deadline = performance.now() + keeperEndMs
  for (const { role, pid } of servers) {
    while (!isDying(pid)) {
      if (performance.now() > deadline)
        return yield* new Unreachable({ message: `the ${role} (pid ${pid}) has not ended` })
      yield* Effect.promise(() => sleep(10))
    }
  }
})

/** Stops a daemon, and waits for the end of its keeper too. */
const stopWithKeeper = Effect.fnUntraced(function* (home: string, link: Link) {
  const { pid, keeper } = link.greeting
  // Any other process is a daemon that a later command has started, or that daemon's keeper.
  const own = (yield* scanning(() => findServers(home))).filter((each) => each.pid === pid || each.pid === keeper?.pid)
  let report = yield* stopDaemon(link)
  const status = keeper && (yield* askKeeperStatus(home))
  if (status && status.pid === keeper?.pid) {
    // The daemon has died before it could tell the keeper, which starts another.
    const successor = status.ending ? undefined : yield* awaitDaemon(home)
    if (successor) report = yield* stopDaemon(successor)
    yield* endKeeper(home)
  }
  yield* awaitEnd(own)
  return report
})

/** Starts a daemon when the keeper's daemons keep dying. Only a daemon stops stacks in order, and reports kills. */
const tryOwnDaemon = Effect.fnUntraced(function* (home: string) {
  if ((yield* askKeeperStatus(home))?.ending !== false) return undefined
  yield* Effect.ignore(Effect.tryPromise(() => launchDaemon(home)))
  return yield* findDaemon(home)
})

/** Ends a keeper that has no daemon, and whatever has lost its socket. Says whether there was any. */
const endUnserved = Effect.fnUntraced(function* (home: string) {
  const servers = yield* scanning(() => findServers(home))
  const hadKeeper = yield* endKeeper(home)
  // On SIGTERM a daemon ends in good order. So does a keeper, but only while it has no daemon.
  if (!hadKeeper) for (const { pid } of servers) sendSignal(pid, "SIGTERM")
  yield* awaitEnd(hadKeeper ? servers.filter(({ role }) => role === "keeper") : servers)
  return hadKeeper || servers.length > 0
})

/** Has a new daemon end the processes that an earlier one has left, if there are any. It knows which to spare. */
const endLeftovers = Effect.fnUntraced(function* (home: string) {
  const left = yield* scanning(() => findSessionProcesses(home))
  if (left.length === 0) return undefined
  const names = left.map(({ name, pid }) => `${name} (${pid})`).join(", ")
  const failure = (why: string) => new Unreachable({ message: `cannot end ${names}: ${why}` })
  const link = yield* Effect.mapError(socketTransport(home).open({ start: true }), ({ message }) => failure(message))
  return (yield* stopWithKeeper(home, link)) ?? (yield* failure("the daemon has died"))
})

/** Stops the daemon of a home, its keeper and its sessions' processes. Undefined if none of them was running. */
export const stopHome = Effect.fnUntraced(function* (home: string) {
  // This fails if the keeper is suspended. Without it, sessions would end with no exit code, and it would stay.
  yield* askKeeperStatus(home)
  const link = (yield* awaitDaemon(home)) ?? (yield* tryOwnDaemon(home))
  const report = link && (yield* stopWithKeeper(home, link))
  const wasRunning = link !== undefined || (yield* endUnserved(home))
  const nothingToTell: StopReport = { remarks: [], survivors: [] }
  return report ?? (yield* endLeftovers(home)) ?? (wasRunning ? nothingToTell : undefined)
}, Effect.scoped)
