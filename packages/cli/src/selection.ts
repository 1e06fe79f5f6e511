// Which sessions a command's names stand for.
import { Hosts, type HostStatus, type Info, type ListRequest, SessionNotFound, Sessions } from "@ptyard/core"
import { defaultHome, isEngine, unreachableStacks } from "@ptyard/core/internal/daemon"
import { isCalled, isId, nameKeyOf, resolveName } from "@ptyard/core/internal/sessions"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { HostFlag } from "./connection.ts"
import { Finished } from "./finished.ts"
import { warn } from "./output.ts"

/** Before a name, it stands for every host. */
const everyHost = "*:"

/** Empty unless the command spans several hosts. */
export const hostsNow = Effect.map(
  Effect.flatMap(Hosts, (hosts) => Stream.runCollect(Stream.take(hosts, 1))),
  ([hosts = []]) => hosts,
)

/** Why each of this machine's stacks in the foreground cannot be reached. Empty if the command is about other hosts. */
const stacksNow = Effect.flatMap(Effect.serviceOption(HostFlag), (named) =>
  Option.exists(named, (hosts) => hosts.length === 0) ? unreachableStacks(defaultHome()) : Effect.succeed([]),
)

/** What a listing may have left out. */
interface Coverage {
  readonly hosts: ReadonlyArray<HostStatus>
  readonly stacks: ReadonlyArray<string>
}

export const missingNow = Effect.all({ hosts: hostsNow, stacks: stacksNow })

/** All sessions, and the hosts as they stood then: one that is up a moment later may have been left out. */
export const listWithHosts = (request?: ListRequest) =>
  Effect.zipWith(
    Effect.all({ all: Sessions.use((sessions) => sessions.list(request)), hosts: hostsNow }),
    stacksNow,
    (listing, stacks) => ({ ...listing, stacks }),
    { concurrent: true },
  )

/** Names each host and each stack in the foreground that a listing has left out, and says whether there was one. */
export const warnOfMissing = ({ hosts, stacks }: Coverage): boolean => {
  const down = hosts.filter(({ state }) => state !== "up")
  const missing = [...down.map(({ host, error }) => `${host} is down: ${error ?? "no answer yet"}`), ...stacks]
  missing.forEach(warn)
  return missing.length > 0
}

/** Runs `printing`, and then fails if its sessions were not all that were meant, even if nobody reads the output. */
export const failingIfIncomplete = <E, R>(isWhole: boolean, printing: Effect.Effect<void, E, R>) => {
  if (isWhole) return printing
  const isClosedPipe = (error: unknown) => error instanceof Finished && error.exitCode === 0
  return Effect.andThen(
    Effect.catchIf(printing, isClosedPipe, () => Effect.void),
    Effect.fail(new Finished({ exitCode: 4 })),
  )
}

/** A session's name as it is shown among those of other hosts. */
export const labelOf = ({ host, name }: Info): string => (host === undefined ? name : `${host}:${name}`)

/** Whether a name comes without a host. */
export const isBare = (name: string, hosts: ReadonlyArray<HostStatus>) =>
  !hosts.some(({ host }) => name.startsWith(`${host}:`))

/** Whether a name's lines say their host even if only one has it: an engine's hosts can be more the next time. */
export const spansHosts = (name: string, hosts: ReadonlyArray<HostStatus>): boolean =>
  name.startsWith(everyHost) || (isBare(name, hosts) && hosts.some(({ host }) => isEngine(host)))

/** Whether a name without a host could mean this session. `STACK/` means all of a stack. */
export const isMeantBy = (info: Info, given: string): boolean => {
  const name = given.startsWith(everyHost) ? given.slice(everyHost.length) : given
  return (
    isCalled(info, name) || (info.stack !== null && [`${info.stack}/`, `${info.host}:${info.stack}/`].includes(name))
  )
}

/** The sessions of the stack that a name means to the caller. The name may come with its `/` or without. */
export const findStack = (name: string) =>
  Sessions.use((sessions) => sessions.find({ name: `${name.replace(/\/$/, "")}/` }))

/** What names stand for: ids or names, each once. `isWhole` is false if a host that may have more is missing. */
export interface Selection {
  readonly ids: ReadonlyArray<string>
  readonly isWhole: boolean
}

/** The ids that a name stands for. One that is not found is passed on, so that it fails in its turn and the rest are acted on. */
export const lookUp = Effect.fnUntraced(function* (name: string) {
  if (isId(name)) return [name]
  return yield* (yield* Sessions).find({ name }).pipe(
    Effect.map((found) => found.map(({ id }) => id)),
    Effect.catchTag("SessionNotFound", () => Effect.succeed([name])),
  )
})

/**
 * Spreads names over the hosts. `STACK/` stands for all of a stack, and `*:NAME` for a session on every host. With
 * `wherever`, a name without a host stands for the session on each host that has one; otherwise it must be unique.
 */
export const selectOnHosts = Effect.fnUntraced(function* (names: ReadonlyArray<string>, wherever: boolean) {
  const given = yield* hostsNow
  const needsList = names.some((name) => name.endsWith("/") || isBare(name, given))
  const { all, hosts, stacks } = needsList ? yield* listWithHosts() : { all: [], hosts: given, stacks: [] }
  let needsAllHosts = false

  const onHost = (host: string | undefined, name: string): Array<string> => {
    const meant = all.filter((info) => info.host === host && isMeantBy(info, name))
    const [first] = meant
    if (!first || meant.length === 1 || name.endsWith("/")) return meant.map(({ id }) => id)
    const found = resolveName(meant, name)
    return [found instanceof SessionNotFound ? `${host}:${name}` : found.id]
  }

  const expand = (name: string): Array<string> => {
    if (name.startsWith(everyHost)) {
      needsAllHosts = true
      return hosts.flatMap(({ host, state }) => {
        const found = onHost(host, name.slice(everyHost.length))
        // Where it is not found, that host says so when it is asked.
        return found.length > 0 || state !== "up" ? found : `${host}:${name.slice(everyHost.length)}`
      })
    }
    const isStack = name.endsWith("/") && !all.some((info) => info.name === name)
    if (!isStack && !(wherever && isBare(name, hosts))) return [name]
    const found = [...new Set(all.map(({ host }) => host))].flatMap((host) => onHost(host, name))
    needsAllHosts ||= isBare(name, hosts) && !all.some(({ id }) => id === name)
    return found.length > 0 ? found : [name]
  }

  const ids = [...new Set(names.flatMap(expand))]
  const isAnyMissing = needsList && names.some((name) => isBare(name, hosts)) && warnOfMissing({ hosts, stacks })
  return { ids, isWhole: !(isAnyMissing && (needsAllHosts || stacks.length > 0)) }
})

/** The sessions that names stand for, with every replica of a process. `wherever` is as for `selectOnHosts`. */
export const select = Effect.fnUntraced(function* (names: ReadonlyArray<string>, wherever = false) {
  if ((yield* hostsNow).length === 0) {
    const found = yield* Effect.forEach(names, lookUp, { concurrency: 16 })
    const stacks = names.some((name) => name.endsWith("/")) ? yield* stacksNow : []
    return { ids: [...new Set(found.flat())], isWhole: !warnOfMissing({ hosts: [], stacks }) }
  }
  const { ids, isWhole } = yield* selectOnHosts(names, wherever)
  // A host that is down must not keep the others from being acted on.
  const onHost = (name: string) => Effect.orElseSucceed(lookUp(name), () => [name])
  const found = yield* Effect.forEach(ids, onHost, { concurrency: 16 })
  return { ids: [...new Set(found.flat())], isWhole }
})

/** The named sessions, on each host that has them, or all when none is named. `isWhole` is false if a host is missing. */
export const sessionsNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  if (names.length === 0) {
    const { all, hosts, stacks } = yield* listWithHosts()
    return { infos: all, isWhole: !warnOfMissing({ hosts, stacks }) }
  }
  const sessions = yield* Sessions
  const { ids, isWhole } = yield* select(names, true)
  return { infos: yield* Effect.forEach(ids, (id) => sessions.get({ id }), { concurrency: 16 }), isWhole }
})

/** Whether a name, with or without its host, could mean this session. */
export const isMeantOnHost = (info: Info, name: string) =>
  isMeantBy(info, name) || (name.startsWith(`${info.host}:`) && isMeantBy(info, name.slice(`${info.host}:`.length)))

/** For each name, the archived sessions that had it, oldest first. Without names, all of them are one group. */
const archivedNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const sessions = yield* Sessions
  const { all, hosts, stacks } = yield* listWithHosts({ all: true })
  const archived = all.filter((info) => info.archived)
  const named = (name: string) =>
    hosts.length > 0
      ? Effect.succeed(archived.filter((info) => isMeantOnHost(info, name)))
      : Effect.catchTag(sessions.find({ name, archived: true }), "SessionNotFound", () => Effect.succeed([]))
  return { groups: names.length === 0 ? [archived] : yield* Effect.forEach(names, named), all, hosts, stacks }
})

/** For each name, the session that had it before the one that has it now. */
export const previousNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const { groups, hosts, stacks } = yield* archivedNamed(names)
  const isWhole = !warnOfMissing({ hosts, stacks })
  const id = names.find((_, at) => groups[at]?.length === 0)
  if (id !== undefined && !isWhole) return yield* new Finished({ exitCode: 4 })
  if (id !== undefined) return yield* new SessionNotFound({ id, message: `no earlier session was named "${id}"` })
  const latest = new Map(groups.flat().map((info) => [nameKeyOf(info), info]))
  return { infos: [...latest.values()], isWhole }
})

/** As `sessionsNamed`, after the archived sessions that had these names. A name need not be in use any more. */
export const sessionsEverNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const { groups, all, hosts, stacks } = yield* archivedNamed(names)
  const archived = [...new Map(groups.flat().map((info) => [info.id, info])).values()]
  const isHeld = (name: string, earlier: Info) =>
    all.some(
      (info) =>
        !info.archived &&
        (hosts.length > 0
          ? isMeantOnHost(info, name)
          : name.endsWith("/")
            ? info.stack === earlier.stack
            : nameKeyOf(info) === nameKeyOf(earlier) && name !== earlier.id),
    )
  const inUse = names.filter((name, at) => !groups[at]?.[0] || groups[at].some((earlier) => isHeld(name, earlier)))
  if (names.length > 0 && inUse.length === 0) return { infos: archived, isWhole: !warnOfMissing({ hosts, stacks }) }
  const { infos, isWhole } = yield* sessionsNamed(inUse)
  return { infos: [...archived, ...infos], isWhole }
})
