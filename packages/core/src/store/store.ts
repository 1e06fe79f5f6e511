import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { defaultLogLimit } from "../domain/basics.ts"
import type { CreateRequest } from "../domain/requests.ts"
import { entriesOf, messageOf } from "./files.ts"
import { decodeRecord, type SessionRecord } from "./record.ts"
import { type OpenFiles, recordPath, sessionFiles, type Maintenance } from "./session-files.ts"

/** A session of an earlier daemon. */
export interface StoredSession {
  readonly record: SessionRecord
  readonly createdAt: number
  readonly logLimit: number | null
  /** When the session's files were last written. */
  readonly lastActive: number
  /**
   * The session ran in another home folder, of which this home is a copy. Any processes that are left belong to that
   * other home.
   */
  readonly isCopy: boolean
  readonly openFiles: OpenFiles
}

/** A record that is unreadable, damaged or from a later version. Its folder is left as it is. */
export interface DamagedRecord {
  readonly id: string
  readonly path: string
}

/** The sessions under a home folder. */
export interface Store {
  /** Creates a session's files. If the id is that of a damaged record, the log in its folder is kept. */
  create(id: string, request: Pick<CreateRequest, "log" | "logLimit">): OpenFiles
  /**
   * The sessions of earlier daemons, oldest first. `unwritten` has, by id, newer records that could not be written to
   * disk.
   */
  load(unwritten?: ReadonlyMap<string, string>): Array<StoredSession>
  /** The records that `load` could not read, and that have not been replaced or deleted since. */
  damaged(): Array<DamagedRecord>
  /** Whether a session's folder has a log. */
  hasLog(id: string): boolean
  /** Tries again to write whatever could not be written, and says why some of it still cannot be. */
  retry(): string | undefined
}

const logFilesIn = (folder: string) =>
  entriesOf(folder)
    .filter((name) => /^\d{8,}\.log$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .map((name) => {
      const { size, mtimeMs } = statSync(join(folder, name))
      return { path: join(folder, name), bytes: size, modified: mtimeMs }
    })

/** A folder's device and inode, which stay the same when the folder is renamed, and differ for a copy. */
const identityOf = (folder: string) => {
  const found = statSync(folder, { throwIfNoEntry: false, bigint: true })
  return found && `${found.dev}:${found.ino}`
}

/**
 * Tells an original folder from a copy, for a record that does not name its home. A session's folder is made before its
 * program starts, and a copy is made after.
 */
const wasMadeBeforeRun = (folder: string, { info }: SessionRecord) => {
  const { birthtimeMs } = statSync(folder)
  return birthtimeMs > 0 && info.startedAt !== null && Math.floor(birthtimeMs) <= info.startedAt
}

/** `report` is told when a session's files begin to fail, and when they work again. */
export const openStore = (home: string, report: (message: string) => void): Store => {
  const root = join(home, "sessions")
  const maintenance: Maintenance = { failing: new Map(), repairs: new Set(), report }
  const identity = identityOf(home)
  const damaged = new Set<string>()

  const load = (id: string, unwritten: string | undefined): Array<StoredSession> => {
    const folder = join(root, id)
    const path = recordPath(folder)
    try {
      if (unwritten === undefined && readdirSync(folder).every((name) => name.endsWith(".new"))) {
        rmSync(folder, { recursive: true })
        return []
      }
      const text = unwritten === undefined ? readFileSync(path, "utf8") : ""
      const { record, home: writtenIn, createdAt, logLimit } = decodeRecord(id, unwritten ?? text)
      const segments = logFilesIn(folder)
      const modified = Math.max(segments.at(-1)?.modified ?? 0, statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0)
      const isCopy = writtenIn === undefined ? !wasMadeBeforeRun(folder, record) : writtenIn !== identity
      const filing = { createdAt, logLimit, home: identity }
      const openFiles = sessionFiles(id, { folder, filing, stored: { segments, text } }, maintenance)
      return [{ record, createdAt, logLimit, lastActive: Math.floor(modified), isCopy, openFiles }]
    } catch (error) {
      report(`skipping ${path}, which is unreadable, damaged or from a later version: ${messageOf(error)}`)
      // A file that is no session's folder, such as Finder's .DS_Store, is not worth a failure.
      if (id.startsWith("pty_")) damaged.add(id)
      return []
    }
  }

  let createdAt = 0
  return {
    create: (id, { log = true, logLimit = defaultLogLimit }) => {
      createdAt = Math.max(Date.now(), createdAt + 1)
      const folder = join(root, id)
      const filing = { createdAt, logLimit: log ? logLimit : null, home: identity }
      const stored = damaged.delete(id) ? { segments: logFilesIn(folder), text: "" } : undefined
      return sessionFiles(id, { folder, filing, stored }, maintenance)
    },
    load: (unwritten = new Map()) => {
      const ids = new Set([...entriesOf(root), ...unwritten.keys()])
      const all = [...ids].flatMap((id) => load(id, unwritten.get(id))).sort((a, b) => a.createdAt - b.createdAt)
      // New sessions sort after these, even if the clock has been set back.
      createdAt = Math.max(createdAt, all.at(-1)?.createdAt ?? 0)
      return all
    },
    damaged: () =>
      [...damaged].filter((id) => existsSync(join(root, id))).map((id) => ({ id, path: recordPath(join(root, id)) })),
    hasLog: (id) => logFilesIn(join(root, id)).length > 0,
    retry: () => {
      for (const repair of maintenance.repairs) repair()
      for (const flush of maintenance.failing.keys()) flush()
      return maintenance.failing.values().next().value
    },
  }
}
