import { type InvalidRequest, type ProcessSupervisor, Sessions, type Unreachable } from "@ptyard/core"
import { isEngine } from "@ptyard/core/internal/daemon"
import { RemoteSessions } from "@ptyard/core/remote"
import * as Flag from "effect/cli/Flag"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { usageError } from "./finished.ts"
import { text } from "./flags.ts"
import { preferringNearestStack } from "./nearest-stack.ts"

/** The hosts given with `--host`. */
export const HostFlag = GlobalFlag.Setting("host")({
  flag: text(
    "host",
    "HOST",
    "Act on an ssh host, or on nomad://JOB, k8s://NAMESPACE/POD or docker://NAME; may be repeated",
  ).pipe(Flag.atLeast(0)),
})

/** Whether a person is there for ssh to ask. It asks on the terminal, so piped input is no obstacle. */
export const mayPrompt = (): boolean => process.stdin.isTTY === true || process.stderr.isTTY === true

const ownDaemon = Layer.provideMerge(
  Layer.effect(Sessions, Effect.map(Sessions, preferringNearestStack)),
  RemoteSessions.layer,
)

const daemonOf = (host: string | undefined): Layer.Layer<Sessions | ProcessSupervisor, InvalidRequest | Unreachable> =>
  host === undefined ? ownDaemon : RemoteSessions.layerHost(host, { prompts: mayPrompt() })

/** Whether these names can stand for more than one daemon. */
export const areSeveral = (hosts: ReadonlyArray<string>): boolean => hosts.length > 1 || hosts.some(isEngine)

/** Provides the sessions of the daemon, or of the hosts that were named. */
export const withSessions = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(HostFlag, (hosts) =>
    Effect.provide(command, areSeveral(hosts) ? RemoteSessions.layerHosts(hosts) : daemonOf(hosts[0])),
  )

/** The host that was named, for a command that takes at most one. */
export const oneHost = Effect.flatMap(HostFlag, (hosts) =>
  hosts.length > 1 ? Effect.fail(usageError("this command takes one --host at most")) : Effect.succeed(hosts[0]),
)

/** Provides the sessions and the supervisor of one daemon. */
export const withDaemon = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(oneHost, (host) => Effect.provide(command, daemonOf(host)))

/** Refuses `--host`, for something that happens on this machine only. */
export const refuseHostFlag = (what: string) =>
  Effect.flatMap(HostFlag, (hosts) =>
    hosts.length > 0
      ? Effect.fail(usageError(`${what} works on this machine only, so it takes no --host`))
      : Effect.void,
  )

/** Provides sessions and a supervisor that this process owns, and that end with it. */
export const withLocalSessions = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(
    Effect.promise(() => import("./local.ts")),
    ({ localLayer }) => Effect.provide(command, localLayer),
  )
