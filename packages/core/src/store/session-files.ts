// One session's folder: its record, its log, and the files beside them.
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs"
import { hash } from "node:crypto"
import { dirname, join } from "node:path"
import { deleteFolder, messageOf, readIfThere, replaceFile } from "./files.ts"
import type { Segment } from "./log-reader.ts"
import { encodeRecord, type Filing, type SessionRecord } from "./record.ts"
import { openSessionLog, type SessionLog } from "./session-log.ts"

type Extra = "screen" | "shell.json"

/** A session's files. No method throws: a session outlives a disk that fails. */
export interface SessionFiles {
  readonly log: SessionLog | undefined
  /** Stores the record. If the write fails, returns the record's text, which is written as soon as the disk allows. */
  save(record: SessionRecord): string | undefined
  /** Changes the cap on the session's log, if it has a log. The next `save` stores the cap. */
  limitLog(bytes: number): void
  /** Writes a file that a session can do without. If such a file cannot be written or read, it counts as missing. */
  saveExtra(name: Extra, content: string | Uint8Array): void
  readExtra(name: Extra): Buffer | undefined
  /** The total size of the session's files. */
  bytes(): number
  close(): void
  delete(): void
}

/**
 * Opens a session's files. `onStatus` gets the error when writes begin to fail, and null once all pending writes have
 * succeeded.
 */
export type OpenFiles = (onStatus: (error: string | null) => void) => SessionFiles

/** What a store does each second for the sessions that need it. */
export interface Maintenance {
  /** For each session whose files cannot be written: the function that tries again, and the error. */
  readonly failing: Map<() => void, string>
  /** For each running session: the function that makes its folder again if someone has deleted it. */
  readonly repairs: Set<() => void>
  readonly report: (message: string) => void
}

interface Options {
  readonly folder: string
  readonly filing: Filing
  /**
   * What an earlier daemon has left: the log's files, and the record's text, which is empty if the record is not on
   * disk.
   */
  readonly stored?: { readonly segments: ReadonlyArray<Segment>; readonly text: string } | undefined
}

export const recordPath = (folder: string): string => join(folder, "session.json")

const digestOf = (text: string) => hash("sha1", text)

export const sessionFiles = (id: string, options: Options, { failing, repairs, report }: Maintenance): OpenFiles => {
  const { folder } = options
  const { segments } = options.stored ?? {}
  let { filing } = options
  /** The digest of the record on disk. Empty if there is no record. */
  let saved = options.stored?.text ? digestOf(options.stored.text) : ""

  return (onStatus) => {
    const path = recordPath(folder)
    let latest: SessionRecord | undefined
    /** The text of the record that is yet to be written. */
    let wanted: string | undefined
    let deleted = false
    let wasMissing = false

    const writeAll = () => {
      if (deleted) return deleteFolder(folder)
      // Never create the home folder itself, whose deletion is what tells the daemon to stop.
      if (saved === "" || failing.has(flush))
        for (const each of [dirname(folder), folder]) if (!existsSync(each)) mkdirSync(each, { mode: 0o700 })
      if (wasMissing) log?.restoreDeleted()
      wasMissing = false
      try {
        if (wanted === undefined) return
        // A sync keeps a power cut from emptying the record. Before the first run, there is nothing in it to lose.
        replaceFile(path, wanted, { sync: saved !== "" && latest?.info.run !== 0 })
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

    const save = (record: SessionRecord) => {
      latest = record
      const text = encodeRecord(record, filing)
      wanted = digestOf(text) === saved ? undefined : text
      if (record.info.status === "running") repairs.add(repair)
      else repairs.delete(repair)
      flush()
      return wanted
    }
    const repair = () => {
      if (!latest || failing.has(flush) || existsSync(path)) return
      report(`the files of ${id} were deleted while it runs, and are being written again`)
      saved = ""
      wasMissing = true
      save(latest)
    }

    const limit = () => filing.logLimit ?? 0
    const log = limit() > 0 ? openSessionLog({ folder, limit, stored: segments, onAppend: flush, report }) : undefined
    const sizeOf = (name: string) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0
    return {
      log,
      limitLog: (logLimit) => {
        if (log) filing = { ...filing, logLimit }
      },
      save,
      saveExtra: (name, content) => {
        // A screen is not synced: it is large, and can be drawn again from the log if a power cut damages it.
        if (!deleted) attempt(() => replaceFile(join(folder, name), content, { sync: name !== "screen" }))
      },
      readExtra: (name) => attempt(() => readIfThere(join(folder, name))),
      bytes: () => attempt(() => readdirSync(folder).reduce((sum, name) => sum + sizeOf(name), 0)) ?? 0,
      close: () => {
        repairs.delete(repair)
        flush()
        log?.close()
      },
      delete: () => {
        deleted = true
        repairs.delete(repair)
        flush()
      },
    }
  }
}
