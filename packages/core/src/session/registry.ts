import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { randomBytes } from "node:crypto"
import { defaultSize } from "../domain/basics.ts"
import { NameTaken, SessionNotFound, Unreachable } from "../domain/errors.ts"
import { type Info, isOver } from "../domain/info.ts"
import { findByName, uniqueName } from "../domain/names.ts"
import type { CreateRequest, StopOptions } from "../domain/requests.ts"
import { makeWatchdog } from "../process/watchdog.ts"
import type { Launch } from "../pty/native.ts"
import { preflight } from "../pty/preflight.ts"
import type { SessionFiles, Store } from "../store/store.ts"
import { makeEventHub } from "./event-hub.ts"
import { resolveLaunch } from "./launch.ts"
import { restoredInfo } from "./restore.ts"
import { type LiveSession, makeSession } from "./session.ts"

/** How many ended sessions a daemon keeps, besides those of stacks that still run. Past it the oldest are removed. */
const maxEndedSessions = 500

const initialInfo = (id: string, name: string, { command, args, cwd }: Launch, request: CreateRequest): Info => ({
  id,
  name,
  title: request.title ?? name,
  command,
  args,
  cwd,
  status: "pending",
  pid: null,
  exitCode: null,
  signal: null,
  cols: (request.size ?? defaultSize).cols,
  rows: (request.size ?? defaultSize).rows,
  state: request.state ?? null,
  restarts: 0,
  attention: null,
  stack: request.stack ?? null,
  why: null,
  run: 0,
  startedAt: null,
  endedAt: null,
  endedBy: null,
  survivors: [],
  viewers: 0,
  autoSize: request.autoSize ?? false,
  logError: null,
})

/**
 * The set of sessions: their making, naming, finding and removal. With a store, their records and logs are kept on
 * disk. Closing its scope stops them all.
 */
export const makeRegistry = Effect.fnUntraced(function* (store?: Store) {
  const events = yield* makeEventHub
  const watchdog = yield* makeWatchdog
  const inBackground = yield* FiberSet.makeRuntime<never>()
  /** Every session, from before its spawn; `listed` has those that have been announced. */
  const all = new Map<string, LiveSession>()
  const listed = new Map<string, LiveSession>()
  const owned = new Set<string>()
  let closed = false

  const list = () => Array.from(listed.values(), (session) => session.state.info)

  const remove = Effect.fnUntraced(function* (session: LiveSession, how: StopOptions = {}) {
    const { id } = session.state.info
    yield* session.close(how)
    session.files?.delete()
    all.delete(id)
    owned.delete(id)
    if (listed.delete(id)) events.publish({ type: "pty.deleted", properties: { id } })
  }, Effect.uninterruptible)

  const evictOldest = () => {
    if (listed.size <= maxEndedSessions) return
    const liveStacks = new Set(list().flatMap((info) => (isOver(info) ? [] : (info.stack ?? []))))
    const ended = list().filter((info) => isOver(info) && !liveStacks.has(info.stack ?? "") && !owned.has(info.id))
    for (const { id } of ended.sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0)).slice(maxEndedSessions)) {
      const session = listed.get(id)
      if (session) inBackground(Effect.andThen(Effect.yieldNow, remove(session)))
    }
  }

  const announce = (info: Info) => {
    const session = all.get(info.id)
    if (!session) return
    const type = listed.has(info.id) ? "pty.updated" : "pty.created"
    listed.set(info.id, session)
    events.publish({ type, properties: { info } })
    if (store && !closed && isOver(info)) evictOldest()
  }

  const add = (info: Info, launch: Launch, files: SessionFiles | undefined, hold = false) =>
    Effect.tap(makeSession({ info, launch, files, hold, events, watchdog, onInfo: announce }), (session) =>
      Effect.sync(() => all.set(info.id, session)),
    )

  const holderOf = (name: string, stack: string | null) =>
    Array.from(all.values()).find(({ state: { info } }) => info.name === name && info.stack === stack)

  const nameTaken = (name: string, holder: Info) =>
    new NameTaken({
      taken: name,
      message: `the name "${name}" is taken by ${isOver(holder) ? "an ended" : "a running"} session; remove it, or choose another`,
    })

  /** Names that a `create` has picked and not yet given to a session. */
  const picked = new Set<string>()

  const admit = Effect.fnUntraced(function* (id: string, launch: Launch, request: CreateRequest) {
    const stack = request.stack ?? null
    const name =
      request.name ??
      uniqueName(launch.command, new Set([...picked, ...Array.from(all.values(), ({ state }) => state.info.name)]))
    const key = stack === null ? name : `${stack}\0${name}`
    const info = initialInfo(id, name, launch, request)
    const holder = holderOf(name, stack)
    if (picked.has(key)) return yield* nameTaken(name, info)
    if (holder && !isOver(holder.state.info)) return yield* nameTaken(name, holder.state.info)
    picked.add(key)
    if (holder) yield* Effect.orDie(remove(holder))
    const files = store?.create(id, request)
    // Before the spawn, so that a crash never leaves a log without a record.
    files?.save(info, launch)
    const session = yield* add(info, launch, files, request.hold)
    picked.delete(key)
    return session
  })

  const create = (request: CreateRequest) =>
    Effect.uninterruptibleMask((interruptible) =>
      Effect.gen(function* () {
        const id = `pty_${randomBytes(8).toString("hex")}`
        const launch = resolveLaunch(id, request)
        if (!request.pending) yield* preflight(launch)
        const session = yield* admit(id, launch, request)
        if (request.owned) owned.add(id)
        const begin = Effect.gen(function* () {
          if (closed) return yield* new Unreachable({ message: "sessions are shutting down" })
          if (!request.pending) return yield* session.start()
          announce(session.state.info)
          return session.state.info
        })
        // A caller that was interrupted meanwhile never learns the id, so the session must not stay.
        return yield* begin.pipe(
          Effect.tap(interruptible(Effect.void)),
          Effect.onError(() => Effect.orDie(remove(session))),
        )
      }),
    )

  const find = (id: string): Effect.Effect<LiveSession, SessionNotFound> =>
    Effect.suspend(() => {
      const session = listed.get(id)
      if (session) return Effect.succeed(session)
      const found = findByName(list(), id)
      return found instanceof SessionNotFound ? Effect.fail(found) : find(found.id)
    })

  /** Fails if `name` belongs to a session other than `info`. */
  const checkName = (info: Info, name: string): Effect.Effect<void, NameTaken> => {
    const holder = holderOf(name, info.stack)?.state.info
    return holder && holder.id !== info.id ? Effect.fail(nameTaken(name, holder)) : Effect.void
  }

  yield* Effect.addFinalizer(() =>
    Effect.suspend(() => {
      closed = true
      const end = (session: LiveSession) => (owned.has(session.state.info.id) ? remove(session) : session.close({}))
      return Effect.orDie(Effect.forEach(Array.from(all.values()), end, { concurrency: "unbounded" }))
    }),
  )

  for (const { info, launch, files, lastActive } of store?.load() ?? []) {
    const session = yield* add(restoredInfo(info, lastActive), launch, files)
    listed.set(info.id, session)
    if (info.status !== "running") continue
    files.save(session.state.info, launch)
    // The watchdog has done this already, unless it was killed along with the daemon.
    inBackground(session.stop({ signal: "SIGKILL" }))
  }

  return { events, list, sessions: () => Array.from(listed.values()), find, create, remove, checkName }
})

export type Registry = Effect.Success<ReturnType<typeof makeRegistry>>
