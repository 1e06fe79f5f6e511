import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Stream from "effect/Stream"
import { closeSync, openSync, readSync } from "node:fs"
import type { LogRecord } from "../domain/output.ts"
import { decodeEntries, type Entry } from "./log-format.ts"

/** One file of a log. `bytes` grows while it is the newest. */
export interface Segment {
  readonly path: string
  bytes: number
}

/** What a log tells those who follow it. */
export interface Follower {
  onSegment(segment: Segment): void
  onAppend(): void
  onClose(): void
}

/** How much is read at once, which bounds a reader's memory. It must hold the largest record. */
const pieceBytes = 512 * 1024

/** A reader keeps the files that it has yet to read open, so the cap cannot take them away: up to 16 caps' worth. */
const maxOpenSegments = 128

/** A file that is missing or unreadable gives nothing, which the offsets of later records show as a gap. */
const orNothing = <A>(io: () => A): A | undefined => {
  try {
    return io()
  } catch {
    return undefined
  }
}

/** Reads segments in order, a piece at a time. */
export const makeSegmentReader = (segments: ReadonlyArray<Segment>) => {
  const queue: Array<{ readonly segment: Segment; readonly fd: number; position: number }> = []
  let consumed = 0
  const dropFirst = () => queue.splice(0, 1).forEach(({ fd }) => closeSync(fd))
  const add = (segment: Segment) => {
    const fd = orNothing(() => openSync(segment.path, "r"))
    if (fd !== undefined && queue.push({ segment, fd, position: 0 }) > maxOpenSegments) dropFirst()
  }
  segments.forEach(add)

  return {
    add,
    unread: () => queue.reduce((sum, { segment, position }) => sum + segment.bytes - position, 0),
    consumed: () => consumed,
    close: () => queue.splice(0).forEach(({ fd }) => closeSync(fd)),
    /** The next entries, or `undefined` when it has caught up. */
    next: (): Array<Entry> | undefined => {
      while (queue.length > 1 && queue[0] && queue[0].position >= queue[0].segment.bytes) dropFirst()
      const [current] = queue
      const left = current ? current.segment.bytes - current.position : 0
      if (!current || left <= 0) return undefined
      const piece = Buffer.allocUnsafe(Math.min(left, pieceBytes))
      const length = orNothing(() => readSync(current.fd, piece, 0, piece.length, current.position)) ?? 0
      const last = length === left || length < piece.length
      const { entries, used } = decodeEntries(piece.subarray(0, length), last)
      current.position += last ? left : used
      consumed += last ? left : used
      return entries
    },
  }
}

/** A log's records, with a `Gap` wherever the offsets jump. Without `followers`, it ends where the log ends now. */
export const readLog = (
  segments: ReadonlyArray<Segment>,
  followers: () => Set<Follower> | undefined,
): Stream.Stream<LogRecord> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const grown = Latch.makeUnsafe()
      let following = false
      const { reader } = yield* Effect.acquireRelease(
        Effect.sync(() => {
          const set = followers()
          following = set !== undefined
          const reader = makeSegmentReader(following ? segments : segments.map((segment) => ({ ...segment })))
          const follower: Follower = {
            onSegment: reader.add,
            onAppend: () => Effect.runSync(grown.open),
            onClose: () => {
              following = false
              follower.onAppend()
            },
          }
          set?.add(follower)
          return { reader, leave: () => set?.delete(follower) }
        }),
        ({ reader, leave }) => Effect.sync(() => (leave(), reader.close())),
      )

      let expected = 0
      const withGap = ({ record, offset, cols, rows }: Entry): Array<LogRecord> => {
        const bytes = offset - expected
        expected = offset + (record._tag === "Output" ? record.data.length : 0)
        return bytes > 0 ? [{ _tag: "Gap", time: record.time, bytes, cols, rows }, record] : [record]
      }

      let backlog = following ? reader.unread() : undefined
      return Stream.fromIterableEffectRepeat(
        Effect.suspend(() => {
          if (backlog !== undefined && (reader.consumed() >= backlog || reader.unread() === 0)) {
            backlog = undefined
            return Effect.map(Clock.currentTimeMillis, (time): Array<LogRecord> => [{ _tag: "Live", time }])
          }
          grown.closeUnsafe()
          const entries = reader.next()
          // Files are read synchronously, so other work gets a turn between pieces.
          if (entries) return Effect.as(Effect.yieldNow, entries.flatMap(withGap))
          return following ? Effect.as(grown.await, []) : Cause.done()
        }),
      )
    }),
  )
