// What a client can ask of a home's keeper, whatever the version of its daemon.
import * as Effect from "effect/Effect"
import { Unreachable } from "../domain/errors.ts"
import type { DaemonGreeting } from "./greeting.ts"
import { daemonLogPath } from "./home.ts"
import { dialKeeper, type KeeperLink } from "./keeper-client.ts"
import { daemonCommand } from "./launch-daemon.ts"

/** Undefined if the home has no keeper. */
const withKeeper = <A>(home: string, use: (link: KeeperLink) => Promise<A>) =>
  Effect.tryPromise({
    try: async (signal) => {
      const link = await dialKeeper(home)
      signal.addEventListener("abort", () => link?.close())
      return link && use(link).finally(link.close)
    },
    catch: (error) => new Unreachable({ message: (error as Error).message }),
  })

/** Undefined also if it does not answer. */
export const keeperStatus = (home: string) =>
  withKeeper(home, (link) => link.ask("status", {})).pipe(
    Effect.timeout("2 seconds"),
    Effect.orElseSucceed(() => undefined),
  )

/** For a home without a daemon: has its keeper end every session, and itself. Says whether there was one. */
export const endKeeper = (home: string): Effect.Effect<boolean, Unreachable> =>
  withKeeper(home, (link) => (link.tell("end", {}), link.closed.then(() => true))).pipe(
    Effect.map(Boolean),
    Effect.timeoutOrElse({
      duration: "30 seconds",
      orElse: () => new Unreachable({ message: "the keeper has not ended" }),
    }),
  )

/** Why a daemon cannot be replaced without ending sessions, if it cannot. */
export const whyIrreplaceable = ({ ptyard, keeper }: DaemonGreeting): string | undefined => {
  if (!keeper) return `the daemon (ptyard ${ptyard}) has no keeper, so its sessions would end with it`
  if (keeper.unkept > 0) return `${keeper.unkept} of its sessions have lost their keeper, and would end with it`
  return undefined
}

/** Has the keeper put this installation's daemon in place of the one that runs. If that fails, the old one comes back. */
export const replaceDaemon = (home: string): Effect.Effect<void, Unreachable> =>
  withKeeper(home, (link) => link.ask("replace", { command: daemonCommand(home) })).pipe(
    Effect.filterOrFail(Boolean, () => new Unreachable({ message: "its keeper cannot be reached" })),
    Effect.mapError(
      ({ message }) =>
        new Unreachable({ message: `cannot replace the daemon: ${message} (see ${daemonLogPath(home)})` }),
    ),
    Effect.asVoid,
  )
