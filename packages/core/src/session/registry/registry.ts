import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import { randomBytes } from "node:crypto"
import { NameTaken, SessionNotFound, Unreachable } from "../../domain/errors.ts"
import { defaultWorkspace, type Info, isOver } from "../../domain/info.ts"
import { resolveName, uniqueName } from "../../domain/names.ts"
import type {
  AttachRequest,
  CreateRequest,
  Program,
  StopRequest,
  UsageRequest,
  UpdateRequest,
} from "../../domain/requests.ts"
import { absolute } from "../../process/caller.ts"
import { locateWorkspace, type WorkspaceLocation } from "../../process/folders.ts"
import { type HeldRun, PtyHost } from "../../pty/host.ts"
import { makeEventHub } from "../../runtime/event-hub.ts"
import { ShellIntegration } from "../../shell/scripts.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { OpenFiles } from "../../store/session-files.ts"
import type { Store } from "../../store/store.ts"
import { makeWorkspaceNames } from "../../workspace/names.ts"
import { AgentProfiles } from "../actor/screen-activity.ts"
import { resolveLaunch } from "../launch.ts"
import { Retention, Scrollback, SharedServers, SshAgents, WorkspaceClaims } from "../references.ts"
import { type LiveSession, makeSession } from "../session.ts"
import { makeArchive } from "./archive.ts"
import { makeNameIndex, type Named } from "./name-index.ts"
import { newRecord, type Placement } from "./records.ts"
import { resumeSessions } from "./resume.ts"
import { expired } from "./retention.ts"
import { makeScreenPacker } from "./screen-packer.ts"
import { takeOver } from "./take-over.ts"
import { makeViewerGraph } from "./viewers.ts"

/** Sessions that end together are checked against `keep` together, so that the cost stays in proportion. */
const evictionDelay = "200 millis"

/** How often sessions are checked against `keep` while none ends, since they also grow old. */
const evictionPeriod = "1 minute"

const shuttingDown = () => new Unreachable({ message: "sessions are shutting down" })

const nameTaken = (name: string, holder?: Info) =>
  new NameTaken({
    taken: name,
    ...(holder && { id: holder.id }),
    message: `the name "${name}" is taken by ${holder && isOver(holder) ? "an ended" : "a running"} session; remove it, or choose another`,
  })

/**
 * The set of sessions: their making, naming, finding and removal. With a store, their records and logs are kept on
 * disk. Closing its scope stops them all.
 */
export const makeRegistry = Effect.fnUntraced(function* (store?: Store) {
  const host = yield* PtyHost
  const events = yield* makeEventHub
  const packer = yield* makeScreenPacker
  const profiles = yield* AgentProfiles
  const shellIntegration = yield* ShellIntegration
  const scrollback = yield* Scrollback
  const sharedServers = yield* SharedServers
  const sshAgents = yield* SshAgents
  const keep = yield* Retention
  const nameWorkspace = makeWorkspaceNames(yield* WorkspaceClaims)
  const nest = makeViewerGraph()
  const archive = makeArchive()
  // Actors run with the layer's clock and logger, and outside the span of the call that made them.
  const fork = yield* FiberSet.makeRuntime<never>()
  /** Every session, from before its spawn; `listed` has those that have been announced. */
  const all = new Map<string, LiveSession>()
  const listed = new Map<string, LiveSession>()
  const owned = new Set<string>()
  /** The names that are on their way to a session, by a `create` or a rename. */
  const reserved = makeNameIndex<symbol>()
  const holders = makeNameIndex<LiveSession>()
  const ended = yield* Queue.sliding<void>(1)
  let closed = false

  const list = () => Array.from(listed.values(), ({ view }) => view.info)

  const announce = (info: Info) => {
    const session = all.get(info.id)
    if (!session) return
    const type = listed.has(info.id) ? "pty.updated" : "pty.created"
    listed.set(info.id, session)
    holders.set(session, info)
    events.publish({ type, properties: { info } })
    if (store && isOver(info)) Queue.offerUnsafe(ended, undefined)
  }

  const resolve = (id: string, program: Program) => resolveLaunch(id, program, (socket) => sshAgents.link(id, socket))

  const add = Effect.fnUntraced(function* (
    record: SessionRecord,
    openFiles: OpenFiles | undefined,
    hold = false,
    held?: HeldRun,
  ) {
    const { id } = record.info
    const making = makeSession({
      record,
      openFiles,
      hold,
      held,
      events,
      packer,
      profiles,
      shellIntegration,
      scrollback: scrollback(),
      sharedServers: () => (owned.has(id) ? undefined : sharedServers()),
      resolve: (program) => resolve(id, program),
      onInfo: announce,
    })
    const session = yield* Effect.provideService(making, PtyHost, host)
    if (closed) return yield* shuttingDown()
    // The record is saved before the spawn, so that a crash never leaves a log without a record.
    session.files?.save(record)
    all.set(id, session)
    holders.set(session, record.info)
    if (record.owned) owned.add(id)
    fork(session.life)
    return session
  })

  const forget = (session: LiveSession, keepLog = false) => {
    const { view, files } = session
    const { id, spared = [] } = view.info
    if (!view.removed || !all.delete(id)) return
    if (keepLog && files?.log && view.info.run > 0) archive.add(session.record(), files)
    else files?.delete()
    sshAgents.forget(id, spared.length > 0)
    holders.remove(session)
    owned.delete(id)
    if (listed.delete(id)) events.publish({ type: "pty.deleted", properties: { id } })
  }

  /** Removes a session, even if its processes could not be ended, which the error then says. */
  const remove = Effect.fnUntraced(function* (session: LiveSession, how: Omit<StopRequest, "id"> = {}) {
    const {
      name,
      survivors,
      spared = [],
    } = yield* Effect.ensuring(
      session.close(how),
      Effect.sync(() => forget(session, how.keepLog)),
    )
    if (store && spared.length > 0) yield* Effect.logInfo(`"${name}" was removed, sparing ${spared.join(", ")}`)
    const message = `"${name}" was removed, but these of its processes outlived SIGKILL: ${survivors.join(", ")}`
    yield* survivors.length > 0 ? Effect.fail(new Unreachable({ message })) : Effect.void
  }, Effect.uninterruptible)

  /** Keeps a name from all others while `use` runs, which is given the session that has it now, if one does. */
  const withName = <A, E>(named: Named, use: (holder?: LiveSession) => Effect.Effect<A, E>) =>
    Effect.suspend((): Effect.Effect<A, E | NameTaken> => {
      const { name, stack, workspace } = named
      if (reserved.get(named)) return Effect.fail(nameTaken(name))
      // The default workspace holds unrelated projects.
      const namesakes = stack === null && workspace !== defaultWorkspace ? holders.inWorkspace(name, workspace) : []
      const inStack = namesakes.find(({ view: { info } }) => info.stack !== null && !isOver(info))
      if (inStack) return Effect.fail(nameTaken(name, inStack.view.info))
      const claim = Symbol(name)
      reserved.set(claim, named)
      return Effect.ensuring(
        use(holders.get(named)),
        Effect.sync(() => reserved.remove(claim)),
      )
    }).pipe(Effect.uninterruptible)

  const placed = (location: WorkspaceLocation): Placement => ({
    ...location,
    workspace: nameWorkspace(location.workspaceFolder),
  })

  /** A stored session, with its workspace's name. A release without workspaces has left only the folder to go by. */
  const withWorkspace = ({ isUnplaced, ...record }: SessionRecord): SessionRecord => {
    const { info } = record
    return {
      ...record,
      info: { ...info, ...placed(isUnplaced ? locateWorkspace(info.source?.folder ?? info.cwd) : info) },
    }
  }

  const admit = (id: string, request: CreateRequest) => {
    const launch = resolve(id, request)
    const placement = placed(locateWorkspace(absolute(request.workspaceFolder ?? launch.cwd)))
    const { workspace } = placement
    const has = (each: string) => [reserved, holders].some((index) => index.inWorkspace(each, workspace).length > 0)
    const name = request.name ?? uniqueName(launch.command, { has })
    return withName(
      { name, stack: request.stack ?? null, workspace },
      Effect.fnUntraced(function* (holder) {
        // The check comes first, so that a program which cannot start does not cost an ended session its name.
        if (!request.pending) yield* host.check(launch)
        if (holder && !isOver(holder.view.info)) return yield* nameTaken(name, holder.view.info)
        if (holder) yield* Effect.ignore(remove(holder, { keepLog: !owned.has(holder.view.info.id) }))
        const session = yield* add(
          newRecord(id, name, launch, request, placement),
          store?.create(id, request),
          request.hold,
        )
        return { session, spared: holder?.view.info.spared ?? [] }
      }),
    )
  }

  const create = (request: CreateRequest) =>
    Effect.uninterruptibleMask(
      Effect.fnUntraced(function* (interruptible) {
        const id = `pty_${randomBytes(8).toString("hex")}`
        const { session, spared } = yield* Effect.onError(admit(id, request), () =>
          Effect.sync(() => sshAgents.forget(id, false)),
        )
        const begin = Effect.gen(function* () {
          if (request.colors) yield* Effect.ignore(session.update({ colors: request.colors }))
          if (!request.pending)
            return yield* Effect.catchTag(session.start({}, { isChecked: true }), "SessionNotFound", shuttingDown)
          announce(session.view.info)
          return session.view.info
        })
        // A caller that was interrupted meanwhile never learns the id, so the session must not stay.
        return yield* begin.pipe(
          // Only this answer can tell of the session that was replaced.
          Effect.map((info): Info => (spared.length > 0 ? { ...info, spared } : info)),
          Effect.tap(interruptible(Effect.void)),
          Effect.onError(() => Effect.ignore(remove(session))),
        )
      }),
    )

  const update = (session: LiveSession, changes: UpdateRequest) => {
    const { name } = changes
    if (name === undefined) return session.update(changes)
    return withName(
      { ...session.view.info, name },
      Effect.fnUntraced(function* (holder) {
        return yield* holder && holder !== session ? nameTaken(name, holder.view.info) : session.update(changes)
      }),
    )
  }

  /** Lets a viewer in, until the scope closes. */
  const admitViewer = Effect.fnUntraced(function* ({ view }: LiveSession, { within, sshAgent }: AttachRequest) {
    if (within !== undefined) yield* nest(within, view.info)
    if (sshAgent !== undefined) sshAgents.follow(view.info.id, sshAgent)
  })

  const find = (id: string): Effect.Effect<LiveSession, SessionNotFound> =>
    Effect.suspend(() => {
      const session = listed.get(id)
      if (session) return Effect.succeed(session)
      const found = resolveName(list(), id)
      return found instanceof SessionNotFound ? Effect.fail(archive.explain(found)) : find(found.id)
    })

  /** Acts on all the sessions at once. Failures are ignored: the actors have logged them, and the others must go on. */
  const forEach = (sessions: Iterable<LiveSession>, act: (session: LiveSession) => Effect.Effect<unknown, unknown>) =>
    Effect.forEach(sessions, (session) => Effect.ignore(act(session)), { concurrency: "unbounded", discard: true })

  const usage = ({ id, ended }: UsageRequest = {}) => {
    const asked = id === undefined ? [...listed.values()] : [listed.get(id) ?? []].flat()
    const measured = asked.filter(
      ({ view: { info } }) => info.status === "running" || (ended && info.status === "exited"),
    )
    const measure = ({ view: { info }, usage, leftovers }: LiveSession) =>
      info.status === "running"
        ? Effect.map(usage, (used) => ({ id: info.id, ...used }))
        : Effect.zipWith(usage, leftovers, (used, left) => ({ id: info.id, ...used, leftovers: left }))
    return Effect.forEach(measured, measure, { concurrency: "unbounded" })
  }

  /** If a signal is the cause of the shutdown, the programs may have had it a moment sooner. */
  const beginShutdown = (isSignalled: boolean): void => all.forEach((session) => session.beginShutdown(isSignalled))

  yield* Effect.addFinalizer(() => {
    closed = true
    beginShutdown(false)
    return forEach([...all.values()], (session) =>
      owned.has(session.view.info.id) ? remove(session) : session.close({ shared: !store }),
    )
  })

  /** The size of each ended session's files. An info is replaced when its session runs again. */
  const sizes = new WeakMap<Info, number>()
  const bytesOf = (info: Info) => {
    const bytes = sizes.get(info) ?? (listed.get(info.id) ?? archive.get(info.id))?.files?.bytes() ?? 0
    sizes.set(info, bytes)
    return bytes
  }

  const evict = Effect.gen(function* () {
    const stored = [...archive.list(), ...list().filter(({ id }) => !owned.has(id))]
    const infos = expired(stored, keep(), yield* Clock.currentTimeMillis, bytesOf)
    for (const { id } of infos) archive.delete(id)
    yield* forEach(
      infos.flatMap(({ id }) => listed.get(id) ?? []),
      remove,
    )
  })

  const inherit = (record: SessionRecord, openFiles: OpenFiles, held: HeldRun | undefined) =>
    Effect.tap(Effect.orDie(add(record, openFiles, false, held)), (session) =>
      Effect.sync(() => listed.set(record.info.id, session)),
    )
  const addArchived = (record: SessionRecord, openFiles: OpenFiles) =>
    archive.add(
      record,
      openFiles(() => {}),
    )
  if (store) yield* takeOver(store, { host, withWorkspace, add: inherit, addArchived, remove, fork })

  // A full disk can keep the archiving of a session from being stored. The later holder of its name has it.
  const superseded = [...listed.values()].filter(
    ({ view }) => isOver(view.info) && holders.get(view.info)?.view !== view,
  )
  yield* forEach(superseded, (session) => remove(session, { keepLog: true }))

  const continuity = {
    /** The sessions that end with a client of an earlier daemon. */
    unclaimed: [...owned],
    resumeSessions: Effect.suspend(() => resumeSessions([...listed.values()], store?.damaged() ?? [])),
    /** Deletes ended sessions by the user's `keep`, for ever. It is begun once it is known which can be resumed. */
    retain: Effect.delay(evict, evictionDelay).pipe(
      Effect.andThen(Effect.timeoutOption(Queue.take(ended), evictionPeriod)),
      Effect.forever,
    ),
    beginShutdown,
    launchOf: (id: string) => all.get(id)?.launch(),
    beforeHandOver: (): void => all.forEach((session) => session.beforeHandOver()),
  }

  return { events, list, archive, usage, find, create, update, remove, admitViewer, continuity }
})

export type Registry = Effect.Success<ReturnType<typeof makeRegistry>>
