import * as Schema from "effect/Schema"
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Env } from "../domain/basics.ts"
import { Info } from "../domain/info.ts"
import type { CreateRequest } from "../domain/requests.ts"
import { defaultLogLimit, openSessionLog, type SessionLog } from "./session-log.ts"

const formatVersion = 1

/** `session.json`. `env` is kept so that a later daemon can restart the session. */
const SessionRecord = Schema.Struct({
  version: Schema.Literal(formatVersion),
  createdAt: Schema.Finite,
  info: Info,
  env: Env,
  logLimit: Schema.NullOr(Schema.Int),
})

const decodeRecord = Schema.decodeUnknownSync(Schema.fromJsonString(SessionRecord))

/** One session's folder. Nothing here throws: a session outlives a disk that fails. */
export interface SessionFiles {
  readonly log: SessionLog | undefined
  save(info: Info, launch: { readonly env: Env }): void
  onError(listener: (message: string) => void): void
  close(): void
  delete(): void
}

interface StoredSession {
  readonly info: Info
  readonly launch: Pick<Info, "command" | "args" | "cwd"> & { readonly env: Env }
  readonly files: SessionFiles
  readonly lastActive: number
}

/** The sessions under a home folder. */
export interface Store {
  create(id: string, request: Pick<CreateRequest, "log" | "logLimit">): SessionFiles
  /** The sessions of earlier daemons, oldest first. One whose record cannot be read is reported and left on disk. */
  load(): Array<StoredSession>
}

const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ")

/** `report` is told of each session's first failure. */
export const openStore = (home: string, report: (message: string) => void): Store => {
  const root = join(home, "sessions")

  const open = (id: string, createdAt: number, logLimit: number | null, isNew: boolean): SessionFiles => {
    const folder = join(root, id)
    const path = join(folder, "session.json")
    let listener: (message: string) => void = () => {}
    let failed = false
    let saved = ""
    let closed = false
    const onError = (error: unknown) => {
      if (failed) return
      failed = true
      report(`cannot write the files of ${id}: ${messageOf(error)}`)
      // Later, since the failure may have come in the middle of a change to the session.
      setImmediate(() => closed || listener(messageOf(error)))
    }
    const attempt = (io: () => void) => {
      try {
        io()
      } catch (error) {
        onError(error)
      }
    }
    if (isNew) attempt(() => mkdirSync(folder, { recursive: true, mode: 0o700 }))
    const log = logLimit === null ? undefined : openSessionLog({ folder, limit: logLimit, isNew, onError })
    return {
      log,
      save: (info, { env }) => {
        // Evidence quotes the output, so it is stored only where the output is.
        const attention = log && info.status === "exited" ? info.attention : null
        const record = { version: formatVersion, createdAt, info: { ...info, viewers: 0, attention }, env, logLimit }
        const summary = JSON.stringify(record.info)
        if (closed || summary === saved) return
        attempt(() => {
          writeFileSync(`${path}.new`, JSON.stringify(record), { mode: 0o600 })
          renameSync(`${path}.new`, path)
          saved = summary
        })
      },
      onError: (next) => void (listener = next),
      close: () => {
        closed = true
        attempt(() => log?.close())
      },
      delete: () => attempt(() => rmSync(folder, { recursive: true, force: true })),
    }
  }

  const load = (id: string) => {
    const path = join(root, id, "session.json")
    try {
      // A session that never ran has nothing to show.
      const isBlank = readdirSync(join(root, id)).every((name) => name.endsWith(".new"))
      const record = isBlank ? undefined : decodeRecord(readFileSync(path, "utf8"))
      if (record === undefined || record.info.status === "pending") {
        rmSync(join(root, id), { recursive: true })
        return []
      }
      const { info, env, createdAt, logLimit } = record
      const files = open(id, createdAt, logLimit, false)
      const lastActive = Math.floor(Math.max(files.log?.modified ?? 0, statSync(path).mtimeMs))
      const launch = { command: info.command, args: info.args, cwd: info.cwd, env }
      return [{ info: { ...info, id }, launch, files, lastActive, createdAt }]
    } catch (error) {
      report(`skipping ${path}, which is damaged or from a later version: ${messageOf(error)}`)
      return []
    }
  }

  let lastCreated = 0
  return {
    create: (id, { log = true, logLimit = defaultLogLimit }) => {
      lastCreated = Math.max(Date.now(), lastCreated + 1)
      return open(id, lastCreated, log ? logLimit : null, true)
    },
    load: () => (existsSync(root) ? readdirSync(root) : []).flatMap(load).sort((a, b) => a.createdAt - b.createdAt),
  }
}
