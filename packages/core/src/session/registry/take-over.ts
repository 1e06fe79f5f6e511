// How a daemon takes over the sessions of the previous daemon.
import * as Effect from "effect/Effect"
import type { StopRequest } from "../../domain/requests.ts"
import type { HeldRun, PtyHost } from "../../pty/host.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { OpenFiles } from "../../store/session-files.ts"
import type { Store } from "../../store/store.ts"
import { unwrittenRecordOf } from "../actor/handover.ts"
import { isPlainShell, readShellFile } from "../actor/shell-resume.ts"
import type { LiveSession } from "../session.ts"
import { afterDaemon, copiedRecord, recoveredRecord, withHeldRun } from "./records.ts"

/** What a take-over needs of the registry. */
interface TakeOverDependencies {
  readonly host: PtyHost["Service"]
  withWorkspace(record: SessionRecord): SessionRecord
  add(record: SessionRecord, openFiles: OpenFiles, held: HeldRun | undefined): Effect.Effect<LiveSession>
  addArchived(record: SessionRecord, openFiles: OpenFiles): void
  remove(session: LiveSession, how: Omit<StopRequest, "id">): Effect.Effect<unknown, unknown>
  fork(work: Effect.Effect<void>): void
}

const kill = { signal: "SIGKILL" } as const

const tagOf = ({ tag, info }: SessionRecord) => tag ?? info.id

/** 0.2.0 did not store whether a shell can be resumed, but the facts that decide it. */
const withResumable = (record: SessionRecord, openFiles: OpenFiles): SessionRecord => {
  const { info } = record
  if (info.resumable !== undefined || info.status !== "exited" || !isPlainShell(record)) return record
  const files = openFiles(() => {})
  const resumable = info.endedBy === "daemon-crash" || readShellFile(files, info.run)?.isCut === true
  return resumable ? { ...record, info: { ...info, resumable } } : record
}

export const takeOver = Effect.fnUntraced(function* (store: Store, dependencies: TakeOverDependencies) {
  const { host, withWorkspace, add, addArchived, remove, fork } = dependencies
  const unclaimed = new Map(host.held)
  const hasKeeper = host.held !== undefined
  const adopted: Array<LiveSession> = []
  const attempt = (work: Effect.Effect<unknown, unknown>) => fork(Effect.ignore(work))

  const adopt = Effect.fnUntraced(function* (record: SessionRecord, openFiles: OpenFiles, held: HeldRun) {
    const session = yield* add(withHeldRun(record, held), openFiles, held)
    adopted.push(session)
    // A supervisor finishes its own stops.
    const { purpose, ...how } = (record.info.state === null && session.handover.stop) || {}
    if (purpose === "remove") attempt(remove(session, how))
    if (purpose === "stop") attempt(session.stop(how))
    if (purpose === "restart") attempt(session.start(how))
  })

  const unwritten = new Map([...unclaimed.values()].flatMap(unwrittenRecordOf))
  for (const { record: found, isCopy, lastActive, openFiles } of store.load(unwritten)) {
    const held = unclaimed.get(tagOf(found))
    unclaimed.delete(tagOf(found))
    const record = withWorkspace(isCopy && !held ? copiedRecord(found) : found)
    const { run, status, state, archived } = record.info
    if (held && !archived && (held.run > run || status === "running")) {
      yield* adopt(record, openFiles, held)
      continue
    }

    // The run's end is stored, and the last daemon died before it could tell the keeper so.
    if (held) host.abandon?.(tagOf(record))
    if (archived) addArchived(record, openFiles)
    else if (status === "pending" && !(hasKeeper && state !== null)) {
      // A session that never ran has nothing to show, but it may have been forked.
      const sweep = host.processesOf(tagOf(record)).sweep({ ...kill, graceMs: 0 })
      attempt(Effect.map(sweep, () => openFiles(() => {}).delete()))
    } else {
      const ended = afterDaemon(withResumable(record, openFiles), lastActive, hasKeeper)
      const session = yield* add(ended, openFiles, undefined)
      // Without a keeper, any session may have left processes behind, even in the middle of a restart.
      if (!hasKeeper && record.owned) attempt(remove(session, {}))
      else if (!hasKeeper || status === "running") attempt(session.stop({}))
    }
  }

  // Nobody has asked for the end of a run whose record is gone. So the run is adopted, and logged only if it
  // was logged before.
  for (const [tag, held] of unclaimed) {
    const record = recoveredRecord(tag, held)
    yield* adopt(record, store.create(record.info.id, { log: store.hasLog(record.info.id) }), held)
  }

  // Logs are replayed one after another, so that a session which prints, or is read, need not wait for all the rest.
  attempt(Effect.forEach(adopted, ({ replayed }) => Effect.delay(Effect.ignore(replayed), 1), { discard: true }))
})
