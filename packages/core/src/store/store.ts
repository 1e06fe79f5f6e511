import { hash } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { defaultLogLimit } from "../domain/basics.ts"
import type { CreateRequest } from "../domain/requests.ts"
import { messageOf, readIfThere, replaceFile } from "./files.ts"
import { decodeRecord, encodeRecord, type Filing, type SessionRecord } from "./record.ts"
import { openSessionLog, type SessionLog } from "./session-log.ts"

type Extra = "screen" | "shell.json"

/** One session's folder. Nothing here throws: a session outlives a disk that fails. */
export interface SessionFiles {
  readonly log: SessionLog | undefined
  save(record: SessionRecord): void
  /** Changes the cap on its log, if it has one. The next `save` stores it. */
  limitLog(bytes: number): void
  /** The files that a session can do without: one that cannot be written or read is as good as missing. */
  saveExtra(name: Extra, content: string | Uint8Array): void
  readExtra(name: Extra): Buffer | undefined
  close(): void
  delete(): void
}

/** `onStatus` is told why the files cannot be written, and null once all that waited has been. */
export type OpenFiles = (onStatus: (error: string | null) => void) => SessionFiles

/** The sessions under a home folder. */
export interface Store {
  create(id: string, request: Pick<CreateRequest, "log" | "logLimit">): OpenFiles
  /** The sessions of earlier daemons, oldest first. One whose record cannot be read is reported and left on disk. */
  load(): Array<{ readonly record: SessionRecord; readonly lastActive: number; readonly openFiles: OpenFiles }>
  /** Tries again to write whatever could not be written, and says why some of it still cannot be. */
  retry(): string | undefined
}

const digestOf = (text: string) => hash("sha1", text)

const logFilesIn = (folder: string) =>
  readdirSync(folder)
    .filter((name) => /^\d{8,}\.log$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .map((name) => {
      const { size, mtimeMs } = statSync(join(folder, name))
      return { path: join(folder, name), bytes: size, modified: mtimeMs }
    })

/** `report` is told when a session's files begin to fail, and when they work again. */
export const openStore = (home: string, report: (message: string) => void): Store => {
  const root = join(home, "sessions")
  /** The sessions whose files cannot be written: the way to try again, and the last error. */
  const failing = new Map<() => void, string>()

  const open =
    (id: string, filing: Filing, stored?: ReturnType<typeof logFilesIn>, saved = ""): OpenFiles =>
    (onStatus) => {
      const folder = join(root, id)
      const path = join(folder, "session.json")
      /** The record that is yet to be written. Of the one on disk only a digest is kept, since it holds the environment. */
      let wanted: string | undefined
      let deleted = false

      const writeAll = () => {
        if (deleted) return rmSync(folder, { recursive: true, force: true })
        // Never the home folder itself, whose deletion is what tells the daemon to stop.
        if (saved === "" || failing.has(flush))
          for (const each of [root, folder]) if (!existsSync(each)) mkdirSync(each, { mode: 0o700 })
        try {
          if (wanted === undefined) return
          replaceFile(path, wanted)
          saved = digestOf(wanted)
          wanted = undefined
        } finally {
          log?.flush()
        }
      }

      const flush = () => {
        try {
          writeAll()
          if (!failing.delete(flush)) return
          report(`the files of ${id} have been written`)
          onStatus(null)
        } catch (error) {
          if (failing.has(flush)) return
          failing.set(flush, messageOf(error))
          report(`cannot write the files of ${id}: ${messageOf(error)}`)
          onStatus(messageOf(error))
        }
      }

      const attempt = <A>(action: () => A) => {
        try {
          return action()
        } catch (error) {
          if (!failing.has(flush)) report(`cannot use a file of ${id}: ${messageOf(error)}`)
          return undefined
        }
      }

      const limit = () => filing.logLimit ?? 0
      const log = limit() > 0 ? openSessionLog({ folder, limit, stored, onAppend: flush, report }) : undefined
      return {
        log,
        limitLog: (logLimit) => void (log && (filing = { ...filing, logLimit })),
        save: (record) => {
          const text = encodeRecord(record, filing)
          wanted = digestOf(text) === saved ? undefined : text
          flush()
        },
        saveExtra: (name, content) => attempt(() => void (deleted || replaceFile(join(folder, name), content))),
        readExtra: (name) => attempt(() => readIfThere(join(folder, name))),
        close: () => (flush(), log?.close()),
        delete: () => {
          deleted = true
          flush()
        },
      }
    }

  const load = (id: string) => {
    const folder = join(root, id)
    const path = join(folder, "session.json")
    try {
      const isBlank = readdirSync(folder).every((name) => name.endsWith(".new"))
      const found = isBlank ? undefined : decodeRecord(id, readFileSync(path, "utf8"))
      if (found === undefined) {
        rmSync(folder, { recursive: true })
        return []
      }
      const { record, ...filing } = found
      const stored = logFilesIn(folder)
      const lastActive = Math.floor(Math.max(stored.at(-1)?.modified ?? 0, statSync(path).mtimeMs))
      return [
        { record, lastActive, openFiles: open(id, filing, stored, digestOf(encodeRecord(record, filing))), ...filing },
      ]
    } catch (error) {
      report(`skipping ${path}, which is unreadable, damaged or from a later version: ${messageOf(error)}`)
      return []
    }
  }

  let createdAt = 0
  return {
    create: (id, { log = true, logLimit = defaultLogLimit }) => {
      createdAt = Math.max(Date.now(), createdAt + 1)
      return open(id, { createdAt, logLimit: log ? logLimit : null })
    },
    load: () => (existsSync(root) ? readdirSync(root) : []).flatMap(load).sort((a, b) => a.createdAt - b.createdAt),
    retry: () => {
      for (const flush of failing.keys()) flush()
      return failing.values().next().value
    },
  }
}
