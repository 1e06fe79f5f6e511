// How a daemon comes by the sessions of the one before it.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { existsSync } from "node:fs"
import type { Resumed } from "../../domain/info.ts"
import type { StopOptions } from "../../domain/requests.ts"
import { isInteractiveShell } from "../../process/shell.ts"
import type { HeldRun, PtyHost } from "../../pty/host.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { OpenFiles, Store } from "../../store/store.ts"
import type { LiveSession } from "../session.ts"
import { afterDaemon, withHeldRun } from "./records.ts"

interface Heir {
  readonly host: PtyHost["Service"]
  add(record: SessionRecord, openFiles: OpenFiles, held: HeldRun | undefined): Effect.Effect<LiveSession>
  remove(session: LiveSession, how: StopOptions): Effect.Effect<unknown, unknown>
  fork(work: Effect.Effect<void>): void
}

const kill = { signal: "SIGKILL" } as const

export const takeOver = Effect.fnUntraced(function* (store: Store, { host, add, remove, fork }: Heir) {
  const unclaimed = new Map(host.held)
  const hasKeeper = host.held !== undefined
  const adopted: Array<LiveSession> = []
  const attempt = (work: Effect.Effect<unknown, unknown>) => fork(Effect.ignore(work))

  for (const { record, lastActive, openFiles } of store.load()) {
    const { id, run, status, state } = record.info
    const held = unclaimed.get(id)
    if (held && (held.run > run || status === "running")) {
      unclaimed.delete(id)
      const session = yield* add(withHeldRun(record, held), openFiles, held)
      adopted.push(session)
      // A supervisor finishes its own stops.
      const { purpose, ...how } = (state === null && session.keepsakes.stop) || {}
      if (purpose)
        attempt(purpose === "remove" ? remove(session, how) : session[purpose === "stop" ? "stop" : "start"](how))
    } else if (status === "pending" && !(hasKeeper && state !== null)) {
      // A session that never ran has nothing to show, but it may have been forked.
      const sweep = host.processesOf(id).sweep({ ...kill, graceMs: 0 })
      attempt(Effect.map(sweep, () => openFiles(() => {}).delete()))
    } else {
      const session = yield* add(afterDaemon(record, lastActive, hasKeeper), openFiles, undefined)
      // Without a keeper, any session may have left processes behind, even in the middle of a restart.
      if (!hasKeeper && record.owned) attempt(remove(session, kill))
      else if (!hasKeeper || status === "running") attempt(session.stop(kill))
    }
  }
  for (const id of unclaimed.keys()) host.abandon?.(id)
  // One after another, so that those which print, or are looked at, need not wait for the rest.
  attempt(Effect.forEach(adopted, ({ replayed }) => Effect.delay(Effect.ignore(replayed), 1), { discard: true }))
})

const oneAtATime = Semaphore.makeUnsafe(1)

/** Starts the shells again that were ended by the stop or the death of a daemon, each in its last folder. */
export const resumeShells = (sessions: Iterable<LiveSession>): Effect.Effect<Array<Resumed>> =>
  Effect.forEach(sessions, (session): Effect.Effect<Array<Resumed>> => {
    const { id, name, command, args, status, state, stack, endedBy, run } = session.view.info
    if (status !== "exited" || state !== null || stack !== null || !isInteractiveShell([command, ...args]))
      return Effect.succeed([])
    const found = session.keepsakes.shellPlace()
    const place = found?.run === run ? found : undefined
    if (endedBy !== "daemon-crash" && !place?.isCut) return Effect.succeed([])
    return Effect.match(session.start({}, { cwd: place && existsSync(place.folder) ? place.folder : undefined }), {
      onSuccess: () => [{ id, name, stack, error: null }],
      onFailure: ({ message }) => [{ id, name, stack, error: message }],
    })
  }).pipe(
    Effect.map((each) => each.flat()),
    oneAtATime.withPermit,
  )
