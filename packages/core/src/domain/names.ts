// The one rule for which sessions a name means.
import { groupBy } from "effect/Array"
import { basename } from "node:path"
import { didYouMean } from "../text/nearest.ts"
import { SessionNotFound } from "./errors.ts"
import { type Info, isOver } from "./info.ts"

/** What the stack file around a caller's folder says. */
interface Declared {
  readonly stack: string
  readonly processes: ReadonlyArray<string>
}

/** Where a name is asked from. */
export interface Caller extends Pick<Info, "workspaceFolder" | "repository"> {
  /** How many folders down the caller is from a folder; undefined if it is not in that folder. */
  readonly depthIn: (folder: string) => number | undefined
  /** Whether a path is a folder, or is under it, whichever links lead to them. */
  readonly isWithin: (folder: string, path: string) => boolean
  /**
   * The folder of the caller's stack, with what its file says or why that cannot be read. It is needed only before a name
   * can mean something elsewhere.
   */
  readonly declared?: ({ readonly folder: string } & (Declared | { readonly error: string })) | undefined
}

/** The name that stands for the stack that the caller's folder is in. */
export const ownStack = "./"

/** Whether a text has the form of a session's id. */
export const isId = (wanted: string): boolean => /^pty_[\da-f]{16}$/.test(wanted)

/** A session's name with its stack, or else with its workspace. */
export const qualifiedName = ({ stack, workspace, name }: Info): string => `${stack ?? workspace}/${name}`

/** A key that the sessions share which have had one name in one stack and workspace, on one host. */
export const nameKeyOf = ({ host, workspace, stack, name }: Info): string =>
  JSON.stringify([host, workspace, stack, name])

/** Whether a stack is `name`, or has had `@…` added to that name to tell it from another checkout's. */
const asksFor = (stack: string | null, name: string) => stack === name || stack?.startsWith(`${name}@`) === true

/** Whether an id, a name, `STACK/NAME` or `WORKSPACE/NAME` could mean this session, alone or with its fellow replicas. */
export const isCalled = (info: Info, wanted: string): boolean =>
  [info.id, info.name, qualifiedName(info), `${info.workspace}/${info.name}`].includes(wanted) ||
  (info.replicaOf ? isCalled({ ...info, name: info.replicaOf, replicaOf: null }, wanted) : false)

const isOwn = (caller: Caller | undefined) => (info: Info) => info.workspaceFolder === caller?.workspaceFolder

/**
 * Whether a session is of a stack that lies beside the caller's own: neither around the caller, nor inside its stack's
 * folder. Two such stacks share a workspace if they are in one checkout, or if both are a package.json outside git.
 */
const isOfNeighbour = ({ source }: Info, caller: Caller | undefined) =>
  source && caller?.declared
    ? caller.depthIn(source.folder) === undefined && !caller.isWithin(caller.declared.folder, source.folder)
    : false

/** The sessions that pass a test, or all if none does. */
const preferring = (sessions: ReadonlyArray<Info>, test: (info: Info) => boolean) =>
  sessions.some(test) ? sessions.filter(test) : sessions

/** The processes of the stacks whose folder is the closest around the caller. */
const ofNearestStack = (sessions: ReadonlyArray<Info>, caller: Caller | undefined) => {
  const depths = sessions.map(({ source }) => (source ? caller?.depthIn(source.folder) : undefined) ?? Infinity)
  const least = depths.reduce((a, b) => Math.min(a, b), Infinity)
  return least === Infinity ? [] : sessions.filter((_, at) => depths[at] === least)
}

/** Narrows the sessions of one name in one workspace to those that the caller may mean. */
const amongNamesakes = (sessions: ReadonlyArray<Info>, caller: Caller | undefined) => {
  const nearest = ofNearestStack(sessions, caller)
  const loose = sessions.filter(({ stack }) => stack === null)
  const folder = nearest[0]?.source?.folder
  // Where no stack is the caller's, a session outside all stacks wins, since it has no longer name.
  if (folder === undefined) return loose.length > 0 ? loose : sessions
  return preferring(
    [...nearest, ...loose.filter((info) => caller?.isWithin(folder, info.cwd))],
    (info) => !isOver(info),
  )
}

const onlyOne = (found: ReadonlyArray<Info>, wanted: string): Info | string => {
  // What an earlier run of a stack has left gives way to the same stack in the foreground.
  const isRerun = new Set(found.map((info) => `${info.host} ${info.workspace} ${qualifiedName(info)}`)).size === 1
  const [first, ...others] = isRerun ? preferring(found, (info) => !isOver(info)) : found
  if (first && others.length === 0) return first
  const onHosts = [...new Set(found.map(({ host }) => `${host}:${wanted}`))]
  if (onHosts.length > 1) return `several hosts have a session "${wanted}"; say which: ${onHosts.join(", ")}`
  const names = found.map(qualifiedName)
  if (new Set(names).size === names.length)
    return `several sessions are named "${wanted}"; say which: ${names.join(", ")}`
  return `several sessions are named "${wanted}"; say which by its id: ${found.map(({ id }) => id).join(", ")}`
}

const byBareName = (named: ReadonlyArray<Info>, wanted: string, caller: Caller | undefined): Info | string => {
  const { declared, repository } = caller ?? {}
  const mayBeDeclared = declared && ("error" in declared || declared.processes.includes(wanted))
  const own = named.filter((info) => isOwn(caller)(info) && !(mayBeDeclared && isOfNeighbour(info, caller)))
  if (own.length > 0) return onlyOne(amongNamesakes(own, caller), wanted)
  // The name of the caller's own stack leads to no other stack.
  const spelling = (info: Info) =>
    declared && "stack" in declared && declared.stack === info.stack
      ? `one in ${info.source?.folder ?? info.cwd}`
      : qualifiedName(info)
  const elsewhere = `; elsewhere there is ${named.map(spelling).join(", ")}`
  if (declared && "error" in declared)
    return `cannot tell whether "${wanted}" belongs here: ${declared.error}${elsewhere}`
  if (declared?.processes.includes(wanted)) return `${wanted} is not up here${elsewhere}`
  const others = named.filter((info) => repository === undefined || info.repository !== repository)
  if (others.length === 0) return `${wanted} is not up here, but only in another worktree${elsewhere}`
  const isOneWorkspace = new Set(others.map(({ host, workspace }) => `${host} ${workspace}`)).size === 1
  return onlyOne(isOneWorkspace ? amongNamesakes(others, undefined) : others, wanted)
}

/** The sessions of the stack that a name means; none if there is no such stack. */
const membersOf = (
  sessions: ReadonlyArray<Info>,
  name: string,
  caller: Caller | undefined,
): ReadonlyArray<Info> | string => {
  const { declared } = caller ?? {}
  const mayBeDeclared = declared && ("error" in declared || declared.stack === name)
  const own = sessions.filter((info) => isOwn(caller)(info) && !(mayBeDeclared && isOfNeighbour(info, caller)))
  const exact = own.filter(({ stack }) => stack === name)
  if (exact.length > 0) return exact
  const sideBySide = own.filter(({ stack, source }) => source && asksFor(stack, name))
  if (declared && "stack" in declared && declared.stack === name) {
    const nearest = ofNearestStack(sideBySide, caller)
    return nearest.length > 0 ? nearest : `${name} is not up here`
  }
  const others = sessions.filter(({ stack }) => stack === name)
  if (!declared || "stack" in declared) return others
  if (sideBySide.length > 0) return sideBySide
  return others.length > 0 ? `cannot tell whether "${name}" is this folder's stack: ${declared.error}` : []
}

const byName = (sessions: ReadonlyArray<Info>, wanted: string, caller: Caller | undefined): Info | string => {
  const byId = sessions.find(({ id }) => id === wanted)
  if (byId) return byId
  const named = sessions.filter(({ name }) => name === wanted)
  if (named.length > 0) return byBareName(named, wanted, caller)

  // The name of a stack, and that of a session, may each have a slash of their own.
  for (const { index } of wanted.matchAll(/\//g)) {
    const [scope, name] = [wanted.slice(0, index), wanted.slice(index + 1)]
    const members = membersOf(sessions, scope, caller)
    const inStack = typeof members === "string" ? [] : members.filter((info) => info.name === name)
    if (inStack.length > 0) return onlyOne(preferring(inStack, isOwn(caller)), wanted)
    const inWorkspace = sessions.filter((info) => info.workspace === scope && info.name === name)
    // The caller's own stack of this name stands in the way of another checkout's processes, but not of its other sessions.
    const isShadowed = typeof members === "string" || members.some(isOwn(caller))
    const reachable = inWorkspace.filter(
      (info) => !isShadowed || info.stack === null || (isOwn(caller)(info) && !isOfNeighbour(info, caller)),
    )
    if (reachable.length > 0) return onlyOne(amongNamesakes(reachable, undefined), wanted)
    if (typeof members === "string") return members
  }
  const names = sessions.map((info) => (wanted.includes("/") ? qualifiedName(info) : info.name))
  return `no session "${wanted}"${didYouMean(wanted, names)}`
}

/** The replicas of each process, under a stand-in that has their common name. The stand-in is over only if they all are. */
const replicaSets = (sessions: ReadonlyArray<Info>): Map<Info, ReadonlyArray<Info>> => {
  const replicas = sessions.filter(({ replicaOf }) => replicaOf)
  const underCommonName = (info: Info): Info => ({ ...info, name: info.replicaOf ?? info.name })
  const sets = groupBy(replicas, (info) => nameKeyOf(underCommonName(info)))
  return new Map(
    Object.values(sets).map((all) => {
      const sample = all.find((info) => !isOver(info)) ?? all[0]
      const runsOfEach = Object.values(groupBy(all, ({ name }) => name))
      const members = runsOfEach.flatMap((runs) => preferring(runs, (info) => !isOver(info)))
      return [underCommonName(sample), members]
    }),
  )
}

/** As `byName`, where the common name of some replicas is found as that of one session would be. */
const byProcessName = (
  sessions: ReadonlyArray<Info>,
  wanted: string,
  caller: Caller | undefined,
): ReadonlyArray<Info> | string => {
  const sets = replicaSets(sessions)
  const found = byName([...sessions, ...sets.keys()], wanted, caller)
  return typeof found === "string" ? found : (sets.get(found) ?? [found])
}

const byStackName = (
  sessions: ReadonlyArray<Info>,
  wanted: string,
  caller: Caller | undefined,
): ReadonlyArray<Info> | string => {
  const name = wanted.slice(0, -1)
  const found =
    wanted === ownStack ? ofNearestStack(sessions.filter(isOwn(caller)), caller) : membersOf(sessions, name, caller)
  if (typeof found === "string") return found
  const workspaces = [...new Set(found.map(({ workspace }) => workspace))]
  if (workspaces.length > 1 && found.every(({ host }) => host === undefined))
    return `several workspaces have a stack "${name}"; choose one with --workspace: ${workspaces.join(", ")}`
  if (found.length > 0) return found
  if (wanted === ownStack) return "no stack is up here"
  const stacks = sessions.flatMap(({ stack }) => (stack === null ? [] : `${stack}/`))
  const isWorkspace = sessions.some(({ workspace }) => workspace === name)
  return `no stack "${name}"${isWorkspace ? `; for that workspace's sessions, write ${name}/NAME` : didYouMean(wanted, stacks)}`
}

/**
 * The sessions that an id or a name means.
 * - A bare name means the caller's own workspace. Only if that neither has the name nor declares it may it mean the one such
 *   session elsewhere, and never one in another worktree of the same repository. Without a caller, it must be unique.
 * - A name that the caller's stack file declares never means the process of a stack beside it.
 * - `X/NAME` is the stack X's process, or else the workspace X's session. If the caller's own stack is called X in its
 *   file, X means that stack.
 * - The name of a process with replicas means all of them, and `X/` all the sessions of the stack X.
 */
export const resolveNames = (
  sessions: ReadonlyArray<Info>,
  wanted: string,
  caller?: Caller,
): ReadonlyArray<Info> | SessionNotFound => {
  const isStack = wanted.endsWith("/") && !sessions.some(({ name }) => name === wanted)
  const found = (isStack ? byStackName : byProcessName)(sessions, wanted, caller)
  return typeof found === "string" ? new SessionNotFound({ id: wanted, message: found }) : found
}

/** The session that a name was found to mean, for a call that takes only one. */
export const onlySession = (found: ReadonlyArray<Info>, wanted: string): Info | SessionNotFound => {
  const [first] = found
  if (!first || (wanted.endsWith("/") && first.name !== wanted))
    return new SessionNotFound({ id: wanted, message: `"${wanted}" is a whole stack; name one of its processes` })
  if (found.length === 1) return first
  const message = `"${wanted}" has several replicas; name one: ${found.map(({ name }) => name).join(", ")}`
  return new SessionNotFound({ id: wanted, message })
}

/** As `resolveNames`, for a call that takes one session. */
export const resolveName = (sessions: ReadonlyArray<Info>, wanted: string, caller?: Caller): Info | SessionNotFound => {
  const found = resolveNames(sessions, wanted, caller)
  return found instanceof SessionNotFound ? found : onlySession(found, wanted)
}

/** `bash`, then `bash-2`, and so on. */
export const uniqueName = (command: string, taken: Pick<ReadonlySet<string>, "has">): string => {
  const stem =
    basename(command)
      .replace(/\p{Cc}/gu, "")
      .slice(0, 100) || "session"
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`
    if (!taken.has(name)) return name
  }
}
