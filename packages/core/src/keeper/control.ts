// What a client can ask of a home's keeper, whatever the version of its daemon.
import * as Effect from "effect/Effect"
import { randomBytes } from "node:crypto"
import { rm, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { Unreachable } from "../domain/errors.ts"
import { daemonCommand } from "../home/launch-daemon.ts"
import { daemonLogPath } from "../home/paths.ts"
import { findServers } from "../process/of-home.ts"
import type { DaemonGreeting } from "../protocol/greeting.ts"
import { dialKeeper, keeperEndMs, type KeeperLink, KeeperSilent } from "./client.ts"

/** The keeper's failure, with what to do about its silence. */
const explain = async (home: string, error: Error) => {
  const servers = error instanceof KeeperSilent ? await findServers(home).catch(() => []) : []
  const pid = servers.find(({ role }) => role === "keeper")?.pid
  return pid ? new Error(`${error.message}; if it is suspended, "kill -CONT ${pid}" lets it go on`) : error
}

/** Runs `use` on a connection to the keeper. Undefined if the home has no keeper. */
const withKeeper = <A>(home: string, use: (link: KeeperLink) => Promise<A>) =>
  Effect.tryPromise({
    try: async (signal) => {
      const link = await dialKeeper(home)
      signal.addEventListener("abort", () => link?.close())
      try {
        return link && (await use(link).finally(link.close))
      } catch (error) {
        throw await explain(home, error as Error)
      }
    },
    catch: (error) => new Unreachable({ message: (error as Error).message }),
  })

/** The keeper's status. Undefined if the home has no keeper. It fails if the keeper does not answer. */
export const askKeeperStatus = (home: string) =>
  withKeeper(home, (link) =>
    link.ask("status", {}).catch((error) => {
      // Any other failure means that the keeper has just ended.
      if (error instanceof KeeperSilent) throw error
      return undefined
    }),
  )

/** The keeper's status. Undefined if there is no keeper, or if it does not answer soon. */
export const keeperStatus = (home: string) =>
  askKeeperStatus(home).pipe(
    Effect.timeout("2 seconds"),
    Effect.orElseSucceed(() => undefined),
  )

/** For a home without a daemon: has its keeper end every session, and itself. Says whether there was one. */
export const endKeeper = (home: string): Effect.Effect<boolean, Unreachable> =>
  withKeeper(home, async (link) => {
    link.tell("end", {})
    await link.closed
    return true
  }).pipe(
    Effect.map(Boolean),
    Effect.timeoutOrElse({
      duration: keeperEndMs,
      orElse: () => new Unreachable({ message: "the keeper has not ended" }),
    }),
  )

/** Why a daemon cannot be replaced without ending sessions, if it cannot. */
export const whyIrreplaceable = ({ ptyard, keeper }: DaemonGreeting): string | undefined => {
  if (!keeper) return `the daemon (ptyard ${ptyard}) has no keeper, so its sessions would end with it`
  if (keeper.unkept > 0) return `${keeper.unkept} of its sessions have lost their keeper, and would end with it`
  return undefined
}

/** The size of a trial write: more than the odd blocks that a full disk has left. */
const trialBytes = 256 * 1024

/** Why the home cannot be written, if it cannot. */
const whyUnwritable = async (home: string) => {
  const path = join(home, `trial-${process.pid}`)
  try {
    await writeFile(path, randomBytes(trialBytes), { mode: 0o600 })
    return null
  } catch (error) {
    return (error as Error).message.split(",", 1).join()
  } finally {
    await rm(path, { force: true }).catch(() => {})
  }
}

/**
 * Fails if a daemon may hold what it could not write. A daemon that does not say, being older or hung, tries its
 * writes again each second and as it leaves, so it holds nothing if the disk has room.
 */
const requireWritten = Effect.fnUntraced(function* (home: string, greeting: DaemonGreeting | undefined) {
  const told = greeting?.unwritten
  const cause = told === undefined ? yield* Effect.promise(() => whyUnwritable(home)) : told
  if (cause === null) return
  const loss = `what it could not write ${told ? "would" : "may"} be lost (${cause})`
  return yield* new Unreachable({ message: `${loss}; see to the disk of ${home}, and try again` })
})

const unreachableKeeper = (greeting: DaemonGreeting | undefined) => {
  const advice = greeting?.keeper?.pid
    ? `; after "kill -KILL ${greeting.pid}", the keeper makes its socket again and starts a daemon that can be replaced`
    : ""
  return new Unreachable({ message: `its keeper cannot be reached${advice}` })
}

/**
 * Has the keeper put this installation's daemon in place of the one that has sent `greeting`, or that hangs or is dead.
 * If the new daemon fails, the old one comes back.
 */
export const replaceDaemon = Effect.fnUntraced(
  function* (home: string, greeting: DaemonGreeting | undefined) {
    // The status is asked for first, since a suspended keeper would carry out the order when it wakes. A keeper whose
    // socket was deleted makes a new one within a second, unless it is of 0.2.0.
    let status = yield* askKeeperStatus(home)
    for (let tries = 0; !status && tries < 30; tries++) {
      yield* Effect.promise(() => sleep(100))
      status = yield* askKeeperStatus(home)
    }
    if (!status) return yield* unreachableKeeper(greeting)
    if (status.daemon !== null) yield* requireWritten(home, greeting)
    const replaced = yield* withKeeper(home, (link) =>
      link.ask("replace", { command: daemonCommand(home) }).catch((error: Error) => {
        throw new Error(`${error.message} (see ${daemonLogPath(home)})`)
      }),
    )
    if (!replaced) return yield* unreachableKeeper(greeting)
  },
  Effect.mapError(({ message }) => new Unreachable({ message: `cannot replace the daemon: ${message}` })),
)
