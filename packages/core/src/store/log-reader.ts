import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { closeSync, existsSync, openSync, readSync } from "node:fs"
import { Unreachable } from "../domain/errors.ts"
import type { LogRecord } from "../domain/output.ts"
import { decodeEntries, type Entry, headerBytes, maxPayload } from "./log-format.ts"

/** One file of a log. `bytes` grows while the file is the newest. */
export interface Segment {
  readonly path: string
  bytes: number
}

/** How a log notifies one of its readers. */
interface LogReader {
  add(segment: Segment): void
  /** This file is about to be deleted, so the reader must open it now if it has yet to read it. */
  keep(segment: Segment): void
  wake(): void
}

/** What a log shares with its readers. */
export interface LogFiles {
  readonly segments: Array<Segment>
  readonly readers: Set<LogReader>
  closed: boolean
}

/** How much is read at once, which bounds a reader's memory. The largest record must fit. */
const pieceBytes = 512 * 1024

/** A reader keeps open the files that are deleted before it has read them: up to 16 times the log's limit. */
const maxKeptSegments = 128

/** A file that is still to be read, up to `end` or as far as it grows. Its descriptor is open only if it was kept. */
interface Unread {
  readonly segment: Segment
  readonly end?: number
  position: number
  kept?: number | Error
}

const readAt = ({ segment, kept, position }: Unread, piece: Buffer, mayBeGone: boolean): number => {
  if (mayBeGone && kept === undefined && !existsSync(segment.path)) return 0
  if (kept instanceof Error) throw kept
  const fd = kept ?? openSync(segment.path, "r")
  try {
    return readSync(fd, piece, 0, piece.length, position)
  } finally {
    if (kept === undefined) closeSync(fd)
  }
}

/** Reads a log's files in order, a piece at a time, or only their last `tailBytes`. */
const openReader = Effect.fnUntraced(function* (
  files: LogFiles,
  follow: boolean,
  tailBytes?: number,
  isForScreen = false,
) {
  const grown = yield* Queue.sliding<void>(1)
  const queue: Array<Unread> = []
  let consumed = 0
  const leftIn = ({ segment, end = segment.bytes, position }: Unread) => end - position
  const dropFirst = () => {
    const kept = queue.shift()?.kept
    if (typeof kept === "number") closeSync(kept)
  }

  const reader: LogReader = {
    add: (segment) => {
      if (!follow) return
      queue.push({ segment, position: 0 })
      if (queue.length > maxKeptSegments) dropFirst()
    },
    keep: (segment) => {
      const unread = queue.find((each) => each.segment === segment && leftIn(each) > 0)
      try {
        if (unread) unread.kept ??= openSync(segment.path, "r")
      } catch (error) {
        if (unread) unread.kept = error as Error
      }
    },
    wake: () => {
      Queue.offerUnsafe(grown, undefined)
    },
  }
  const join = () => {
    let skip = Math.max(0, files.segments.reduce((sum, { bytes }) => sum + bytes, 0) - (tailBytes ?? Infinity))
    for (const segment of files.segments) {
      queue.push({ segment, position: Math.min(skip, segment.bytes), ...(follow ? {} : { end: segment.bytes }) })
      skip = Math.max(0, skip - segment.bytes)
    }
    files.readers.add(reader)
  }
  const leave = () => {
    files.readers.delete(reader)
    while (queue.length > 0) dropFirst()
  }
  yield* Effect.acquireRelease(Effect.sync(join), () => Effect.sync(leave))

  const nextPiece = (): Array<Entry> | undefined => {
    while (queue.length > 1 && queue[0] && leftIn(queue[0]) <= 0) dropFirst()
    const [current] = queue
    const left = current ? leftIn(current) : 0
    if (!current || left <= 0) return undefined
    const piece = Buffer.allocUnsafe(Math.min(left, pieceBytes))
    // Someone may have deleted a file. The records after it then show a gap, and a screen can do without it.
    const length = readAt(current, piece, queue.length > 1 || isForScreen)
    const last = length === left || length < piece.length
    const { entries, used } = decodeEntries(piece.subarray(0, length), last)
    current.position += last ? left : used
    consumed += last ? left : used
    return entries
  }

  return {
    unread: () => queue.reduce((sum, each) => sum + leftIn(each), 0),
    consumed: () => consumed,
    /** The next entries. When a follower has had to wait for the log to grow, the result is empty. */
    next: Effect.try({
      try: nextPiece,
      catch: (error) => new Unreachable({ message: `cannot read a log: ${(error as Error).message}` }),
    }).pipe(
      Effect.flatMap((entries): Effect.Effect<Array<Entry>, Cause.Done> => {
        // Files are read synchronously, so other work gets a turn between pieces.
        if (entries) return Effect.as(Effect.yieldNow, entries)
        if (!follow) return Cause.done()
        if (!files.closed) return Effect.as(Queue.take(grown), [])
        return queue.some((each) => leftIn(each) > 0) ? Effect.succeed([]) : Cause.done()
      }),
    ),
  }
})

/**
 * The entries of as many of the newest files as hold at least `bytes`. If those files are large, only their last `2 *
 * bytes` are read.
 */
export const readTail = (files: LogFiles, bytes: number): Stream.Stream<Entry, Unreachable> =>
  Stream.suspend(() => {
    const wanted = files.segments.reduceRight((sum, segment) => (sum < bytes ? sum + segment.bytes : sum), 0)
    const opened = openReader(files, false, Math.min(wanted, 2 * bytes), true)
    return Stream.unwrap(Effect.map(opened, ({ next }) => Stream.fromIterableEffectRepeat(next)))
  })

const beginsBefore = (segment: Segment, offset: number) => {
  const piece = Buffer.allocUnsafe(2 * maxPayload)
  try {
    const length = readAt({ segment, position: 0 }, piece, true)
    return (decodeEntries(piece.subarray(0, length), false).entries[0]?.offset ?? Infinity) < offset
  } catch {
    // The read that follows reports the error.
    return false
  }
}

/** The size of the files that may hold records from this offset on. */
const bytesFrom = ({ segments }: LogFiles, offset: number) => {
  const first = segments.findLastIndex((segment) => beginsBefore(segment, offset))
  return segments.slice(Math.max(0, first)).reduce((sum, { bytes }) => sum + bytes, 0)
}

/** The part of a log that a reader needs. Anything earlier may be given as a gap. */
export interface NeededPart {
  readonly from?: number | undefined
  readonly lastBytes?: number | undefined
}

/** Reading may begin inside a record, which is then skipped, so the size of one more record is added. */
const bytesToRead = (files: LogFiles, { from = 0, lastBytes = Infinity }: NeededPart) =>
  Math.min(from > 0 ? bytesFrom(files, from) : Infinity, lastBytes + headerBytes + maxPayload)

/** A log's records, with a `Gap` wherever the offsets jump. Unless it is followed, it ends where the log ends now. */
export const readLog = (
  files: LogFiles,
  follow: boolean,
  needed: NeededPart = {},
): Stream.Stream<LogRecord, Unreachable> =>
  Stream.unwrap(
    Effect.map(
      Effect.suspend(() => openReader(files, follow, bytesToRead(files, needed))),
      ({ unread, consumed, next }) => {
        let expected = 0
        const withGap = ({ record, offset, cols, rows }: Entry): Array<LogRecord> => {
          const bytes = offset - expected
          expected = offset + (record._tag === "Output" ? record.data.length : 0)
          return bytes > 0 ? [{ _tag: "Gap", time: record.time, bytes, cols, rows }, record] : [record]
        }
        let backlog = follow ? unread() : undefined
        return Stream.fromIterableEffectRepeat(
          Effect.suspend(() => {
            if (backlog === undefined || (consumed() < backlog && unread() > 0))
              return Effect.map(next, (entries) => entries.flatMap(withGap))
            backlog = undefined
            return Effect.map(Clock.currentTimeMillis, (time): Array<LogRecord> => [{ _tag: "Live", time }])
          }),
        )
      },
    ),
  )
