import type { Stream } from "effect/Stream"
import { closeSync, existsSync, openSync, readSync, unlink, writeFileSync, writevSync } from "node:fs"
import { basename, join } from "node:path"
import type { Size } from "../domain/basics.ts"
import type { Unreachable } from "../domain/errors.ts"
import type { LogRecord } from "../domain/output.ts"
import { encodeEntry, type Entry, fileHeader, maxPayload, type StoredRecord } from "./log-format.ts"
import { type LogFiles, type NeededPart, readLog, readTail, type Segment } from "./log-reader.ts"

/** The cap drops whole files, so a full log holds between seven and eight eighths of the cap. */
const segmentsPerLimit = 8

/**
 * How much waits in memory while the disk fails. Past this, the oldest records are dropped, which readers see as a gap.
 */
const maxUnwrittenBytes = 2 * 1024 * 1024

/** A session's output on disk. */
export interface SessionLog {
  /** Queues a record, and calls `onAppend`, which is expected to call `flush`. */
  append(record: StoredRecord, offset: number, size: Size): void
  /** Hands the queued records to the kernel. If that throws, they stay queued. */
  flush(): void
  read(follow: boolean, needed?: NeededPart): Stream<LogRecord, Unreachable>
  /** The newest entries, from at least the last `bytes` of the files. */
  tail(bytes: number): Stream<Entry, Unreachable>
  limit(): number
  /** `place` is where the next record will go. `bytesSince` is how much has been written after such a position. */
  place(): LogPosition
  bytesSince(place: LogPosition): number
  /**
   * Appends to an earlier daemon's last file, so that a run which outlives many daemons does not get a file for each.
   */
  continueLast(): void
  /**
   * Writes the newest file again if someone has deleted it while it is open, and forgets the other files that are gone.
   */
  restoreDeleted(): void
  close(): void
}

interface LogPosition {
  readonly file: number
  readonly position: number
}

const numberOf = (segment: Segment | undefined) => Number.parseInt(basename(segment?.path ?? "0"), 10)

interface LogOptions {
  readonly folder: string
  readonly limit: () => number
  /** The files that an earlier daemon has left. */
  readonly stored?: ReadonlyArray<Segment> | undefined
  readonly onAppend: () => void
  readonly report: (message: string) => void
}

export const openSessionLog = ({ folder, limit, stored = [], onAppend, report }: LogOptions): SessionLog => {
  const files: LogFiles = { segments: [...stored], readers: new Set(), closed: false }
  const { segments, readers } = files
  const segmentBytes = () => Math.floor(limit() / segmentsPerLimit)
  let number = numberOf(stored.at(-1))
  /** The file that this process appends to. */
  let current: Segment | undefined
  let fd: number | undefined
  const unwritten: Array<{ parts: Array<Uint8Array>; readonly bytes: number; readonly isLast: boolean }> = []
  let unwrittenBytes = 0

  const closeFile = () => {
    const open = fd
    fd = undefined
    if (open !== undefined) closeSync(open)
  }

  const beginSegment = () => {
    closeFile()
    current = undefined
    let total = segments.reduce((sum, segment) => sum + segment.bytes, 0)
    for (let oldest = segments[0]; oldest && total + segmentBytes() > limit(); oldest = segments[0]) {
      for (const reader of readers) reader.keep(oldest)
      // Off the event loop, since freeing a file takes as long as several keystrokes.
      unlink(oldest.path, (error) => {
        if (error && error.code !== "ENOENT") report(`cannot cap a log: ${error.message}`)
      })
      total -= oldest.bytes
      segments.shift()
    }
    const segment = { path: join(folder, `${String(number + 1).padStart(8, "0")}.log`), bytes: 0 }
    fd = openSync(segment.path, "w+", 0o600)
    number++
    segments.push(segment)
    for (const reader of readers) reader.add(segment)
    return segment
  }

  const dropFirst = () => {
    unwrittenBytes -= unwritten.shift()?.bytes ?? 0
  }

  const flush = () => {
    for (let next; (next = unwritten[0]); dropFirst()) {
      const isGone = current && fd === undefined && !existsSync(current.path)
      if (!current || isGone || current.bytes + next.bytes > segmentBytes()) current = beginSegment()
      fd ??= openSync(current.path, "r+")
      const header = current.bytes === 0 ? [fileHeader] : []
      const wanted = next.bytes + (header[0]?.length ?? 0)
      // At a stated position, so that the next attempt overwrites a record that a full disk has torn.
      if (writevSync(fd, [...header, ...next.parts], current.bytes) < wanted) throw new Error("no space left on device")
      current.bytes += wanted
      for (const reader of readers) reader.wake()
      // An ended session holds no descriptor.
      if (next.isLast) closeFile()
    }
  }

  const enqueue = (entry: Entry) => {
    const parts = encodeEntry(entry)
    const queued = { parts, bytes: parts[0].length + parts[1].length, isLast: entry.record._tag === "Exit" }
    unwritten.push(queued)
    unwrittenBytes += queued.bytes
    onAppend()
    // The caller reuses its buffer, so a payload that is still queued must be copied.
    if (unwritten.length > 0) parts[1] = Buffer.from(parts[1])
    while (unwrittenBytes > maxUnwrittenBytes) dropFirst()
  }

  return {
    append: (record, offset, { cols, rows }) => {
      if (record._tag !== "Output") return enqueue({ record, offset, cols, rows })
      const payloadBytes = Math.min(maxPayload, Math.floor(segmentBytes() / 4))
      for (let done = 0; done < record.data.length; done += payloadBytes) {
        const data = record.data.subarray(done, done + payloadBytes)
        enqueue({ record: { ...record, data }, offset: offset + done, cols, rows })
      }
    },
    flush,
    read: (follow, needed) => readLog(files, follow, needed),
    tail: (bytes) => readTail(files, bytes),
    limit,
    place: () => ({ file: number, position: segments.at(-1)?.bytes ?? 0 }),
    bytesSince: ({ file, position }) =>
      segments.reduce(
        (sum, each) => sum + (numberOf(each) < file ? 0 : each.bytes - (numberOf(each) === file ? position : 0)),
        0,
      ),
    continueLast: () => {
      current ??= segments.at(-1)
    },
    restoreDeleted: () => {
      if (current && fd !== undefined && !existsSync(current.path)) {
        const content = Buffer.alloc(current.bytes)
        readSync(fd, content, 0, content.length, 0)
        writeFileSync(current.path, content, { mode: 0o600 })
        closeFile()
      }
      segments.splice(0, segments.length, ...segments.filter(({ path }) => existsSync(path)))
    },
    close: () => {
      files.closed = true
      closeFile()
      for (const reader of readers) {
        // The folder may be deleted next.
        segments.forEach(reader.keep)
        reader.wake()
      }
    },
  }
}
