import { Hosts, type InvalidRequest, type ProcessSupervisor, Sessions } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import * as Flag from "effect/cli/Flag"
import * as GlobalFlag from "effect/cli/GlobalFlag"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { usageError } from "./finished.ts"
import { text } from "./flags.ts"
import { warn } from "./output.ts"

/** The hosts given with `--host`. */
export const HostFlag = GlobalFlag.Setting("host")({
  flag: text("host", "HOST", "Act on that host's daemon, through ssh; may be repeated").pipe(Flag.atLeast(0)),
})

/** Whether a person is there for ssh to ask. It asks on the terminal, so piped input is no obstacle. */
export const mayPrompt = (): boolean => process.stdin.isTTY === true || process.stderr.isTTY === true

const daemonOf = (host: string | undefined): Layer.Layer<Sessions | ProcessSupervisor, InvalidRequest> =>
  host === undefined ? RemoteSessions.layer : RemoteSessions.layerSsh(host, { prompts: mayPrompt() })

/** Provides the sessions of the daemon, or of the hosts that were named. */
export const withSessions = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(HostFlag, (hosts) =>
    Effect.provide(command, hosts.length > 1 ? RemoteSessions.layerHosts(hosts) : daemonOf(hosts[0])),
  )

/** The host that was named, for a command that takes at most one. */
export const oneHost = Effect.flatMap(HostFlag, (hosts) =>
  hosts.length > 1 ? Effect.fail(usageError("this command takes one --host at most")) : Effect.succeed(hosts[0]),
)

/** Provides the sessions and the supervisor of one daemon. */
export const withDaemon = <A, E, R>(command: Effect.Effect<A, E, R>) =>
  Effect.flatMap(oneHost, (host) => Effect.provide(command, daemonOf(host)))

/** Refuses `--host`, for something that happens on this machine only. */
export const noHost = (what: string) =>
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

/** Names each of several hosts that a listing has left out, and says whether there was one. */
export const warnOfMissingHosts = Effect.gen(function* () {
  const [hosts = []] = yield* Stream.runCollect(Stream.take(yield* Hosts, 1))
  const missing = hosts.filter(({ state }) => state !== "up")
  for (const { host, error } of missing) warn(`${host} is down: ${error ?? "no answer yet"}`)
  return missing.length > 0
})

/** The same names, each once, with the ids of a stack's sessions in place of `STACK/`. */
export const withStacksExpanded = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const all = names.some((name) => name.endsWith("/")) ? yield* (yield* Sessions).list() : []
  const expanded = names.flatMap((name) => {
    const members = all.filter(({ host, stack }) => stack !== null && [`${stack}/`, `${host}:${stack}/`].includes(name))
    return members.length === 0 || all.some((info) => info.name === name) ? name : members.map(({ id }) => id)
  })
  return new Set(expanded)
})

/** The named sessions, or all of them when none is named. */
export const sessionsNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const sessions = yield* Sessions
  return names.length === 0
    ? yield* Effect.tap(sessions.list(), warnOfMissingHosts)
    : yield* Effect.forEach(yield* withStacksExpanded(names), (id) => sessions.get({ id }))
})
