import type { Stream } from "effect/Stream"
import { closeSync, openSync, readdirSync, statSync, unlink, writevSync } from "node:fs"
import { join } from "node:path"
import type { Size } from "../domain/basics.ts"
import type { LogRecord } from "../domain/output.ts"
import { encodeEntry, type Entry, fileHeader, maxPayload, type StoredRecord } from "./log-format.ts"
import { type Follower, makeSegmentReader, readLog, type Segment } from "./log-reader.ts"

/** The default cap on a session's log. */
export const defaultLogLimit = 16 * 1024 * 1024

/** The cap drops whole files, so a full log holds between seven and eight eighths of it. */
const segmentsPerLimit = 8

/** A session's output on disk. */
export interface SessionLog {
  /** Hands a record to the kernel before it returns. It never throws: a failure goes to `onError`. */
  append(record: StoredRecord, offset: number, size: Size): void
  read(follow: boolean): Stream<LogRecord>
  /** The entries of the newest files that hold at least `bytes`. */
  tail(bytes: number): Iterable<Entry>
  /** When it was last written, in milliseconds since 1970. */
  readonly modified: number
  close(): void
}

const existingSegments = (folder: string) =>
  readdirSync(folder)
    .filter((name) => /^\d{8}\.log$/.test(name))
    .sort()
    .map((name) => {
      const { size, mtimeMs } = statSync(join(folder, name))
      return { path: join(folder, name), bytes: size, number: Number.parseInt(name, 10), modified: mtimeMs }
    })

export interface LogOptions {
  readonly folder: string
  readonly limit: number
  readonly isNew: boolean
  readonly onError: (error: unknown) => void
}

export const openSessionLog = ({ folder, limit, isNew, onError }: LogOptions): SessionLog => {
  const existing = isNew ? [] : existingSegments(folder)
  const segments: Array<Segment> = [...existing]
  const segmentBytes = Math.floor(limit / segmentsPerLimit)
  const followers = new Set<Follower>()
  let number = existing.at(-1)?.number ?? 0
  /** The file that this process appends to. One from an earlier daemon may end in a torn record, and is left alone. */
  let current: Segment | undefined
  let fd: number | undefined
  let closed = false

  const closeFile = () => {
    const open = fd
    fd = undefined
    if (open !== undefined) closeSync(open)
  }

  const beginSegment = () => {
    closeFile()
    current = undefined
    let total = segments.reduce((sum, segment) => sum + segment.bytes, 0)
    for (let oldest = segments[0]; oldest && total + segmentBytes > limit; oldest = segments[0]) {
      // Off the event loop, since freeing a file takes as long as several keystrokes. A file that stays is only too many.
      unlink(oldest.path, () => {})
      total -= oldest.bytes
      segments.shift()
    }
    const segment = { path: join(folder, `${String(number + 1).padStart(8, "0")}.log`), bytes: 0 }
    fd = openSync(segment.path, "w", 0o600)
    number++
    segments.push(segment)
    followers.forEach((follower) => follower.onSegment(segment))
    return segment
  }

  const write = (entry: Entry) => {
    const parts = encodeEntry(entry)
    const length = parts[0].length + parts[1].length
    if (!current || current.bytes + length > segmentBytes) current = beginSegment()
    fd ??= openSync(current.path, "r+")
    const header = current.bytes === 0 ? [fileHeader] : []
    const wanted = length + (header[0]?.length ?? 0)
    // At a stated position, so that the next record overwrites one that a full disk has torn.
    if (writevSync(fd, [...header, ...parts], current.bytes) < wanted) throw new Error("no space left on device")
    current.bytes += wanted
  }

  const payloadBytes = Math.min(maxPayload, Math.floor(segmentBytes / 4))

  return {
    append: (record, offset, { cols, rows }) => {
      try {
        if (record._tag !== "Output") write({ record, offset, cols, rows })
        for (let done = 0; record._tag === "Output" && done < record.data.length; done += payloadBytes) {
          const data = record.data.subarray(done, done + payloadBytes)
          write({ record: { ...record, data }, offset: offset + done, cols, rows })
        }
        // An ended session holds no descriptor.
        if (record._tag === "Exit") closeFile()
      } catch (error) {
        onError(error)
      }
      followers.forEach((follower) => follower.onAppend())
    },
    read: (follow) => readLog(segments, () => (follow && !closed ? followers : undefined)),
    *tail(bytes) {
      let first = segments.length
      for (let total = 0; first > 0 && total < bytes;) total += segments[--first]?.bytes ?? 0
      const reader = makeSegmentReader(segments.slice(first))
      try {
        for (let entries = reader.next(); entries; entries = reader.next()) yield* entries
      } finally {
        reader.close()
      }
    },
    modified: existing.at(-1)?.modified ?? 0,
    close: () => {
      closed = true
      closeFile()
      followers.forEach((follower) => follower.onClose())
    },
  }
}
