import { type InvalidRequest, type ProcessSupervisor, Sessions, type Unreachable, Workspaces } from "@ptyard/core"
import { isEngine } from "@ptyard/core/internal/daemon"
import { type Bounds, boundsOf, folderWithin, within } from "@ptyard/core/internal/sessions"
import { RemoteSessions } from "@ptyard/core/remote"
import * as Context from "effect/Context"
import * as Flag from "effect/cli/Flag"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import { usageError } from "./finished.ts"
import { maybe, text } from "./flags.ts"

/** The hosts given with `--host`. */
export const HostFlag = GlobalFlag.Setting("host")({
  flag: text(
    "host",
    "HOST",
    "Act on an ssh host, or on nomad://JOB, k8s://NAMESPACE/POD or docker://NAME; may be repeated",
  ).pipe(Flag.atLeast(0)),
})

/** Whether a person is there for ssh to ask. ssh asks on the terminal, so piped input is no obstacle. */
export const mayPrompt = (): boolean => process.stdin.isTTY === true || process.stderr.isTTY === true

/** The workspace given with `-w`. */
export const WorkspaceFlag = GlobalFlag.Setting("workspace")({
  flag: maybe(
    text("workspace", "NAME", "Act in this workspace only, by its name or a folder; . is this one").pipe(
      Flag.withAlias("w"),
    ),
  ),
})

/** For a command that is not about one workspace. Were `-w` ignored, the command would act on them all. */
export const noWorkspace = Effect.flatMap(WorkspaceFlag, (given) =>
  given === undefined
    ? Effect.void
    : Effect.fail(usageError("this command is not about one workspace, so it takes no -w")),
)

/** The workspace of `-w`, within a command that has sessions. */
export const ChosenWorkspace = Context.Reference<Bounds | undefined>("ptyard/ChosenWorkspace", {
  defaultValue: () => undefined,
})

/** Keeps a command to the workspace of `-w`, if there is one. */
const inChosenWorkspace = Effect.fnUntraced(function* <A, E, R>(command: Effect.Effect<A, E, R>) {
  const given = yield* WorkspaceFlag
  if (given === undefined) return yield* command
  const sessions = yield* Sessions
  const bounds = yield* boundsOf(sessions, given, !sessions.isRemoteHost)
  return yield* command.pipe(
    Effect.provideService(Sessions, within(sessions, bounds)),
    Effect.provideService(ChosenWorkspace, bounds),
  )
})

/** The folder that `-w` leads to, for a command that reads a stack's file. Undefined if that is the current folder. */
export const chosenFolder = Effect.gen(function* () {
  const given = yield* WorkspaceFlag
  if (given === undefined) return undefined
  // The layer connects only if a name has to be looked up.
  const bounds = yield* Effect.provide(
    Sessions.use((sessions) => boundsOf(sessions, given, true)),
    RemoteSessions.layer,
  )
  if (bounds.folder === null && bounds.chosenBy === undefined && Workspaces.folderOf() !== null)
    return yield* usageError("the default workspace has no stack file; name one with -f")
  return folderWithin(bounds)
})

const daemonOf = (host: string | undefined): Layer.Layer<Sessions | ProcessSupervisor, InvalidRequest | Unreachable> =>
  host === undefined ? RemoteSessions.layer : RemoteSessions.layerHost(host, { prompts: mayPrompt() })

/** Whether these names can stand for more than one daemon. */
export const areSeveral = (hosts: ReadonlyArray<string>): boolean => hosts.length > 1 || hosts.some(isEngine)

/** Provides the sessions of the daemon, or of the hosts that were named. */
export const withSessions = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(HostFlag, (hosts) =>
    Effect.provide(
      inChosenWorkspace(command),
      areSeveral(hosts) ? RemoteSessions.layerHosts(hosts) : daemonOf(hosts[0]),
    ),
  )

/** The host that was named, for a command that takes at most one. */
export const oneHost = Effect.flatMap(HostFlag, (hosts) =>
  hosts.length > 1 ? Effect.fail(usageError("this command takes one --host at most")) : Effect.succeed(hosts[0]),
)

/** Provides the sessions and the supervisor of one daemon. */
export const withDaemon = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(oneHost, (host) => Effect.provide(inChosenWorkspace(command), daemonOf(host)))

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
