// The streams that follow a session. Each is a reader of the same buffer.
import * as Cause from "effect/Cause"
import type * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { BorrowsChunks, type Reader } from "../../buffer/output-buffer.ts"
import type { LogRecord } from "../../domain/output.ts"
import type { ViewRequest } from "../../domain/requests.ts"
import type { ScreenState } from "../../domain/screen.ts"
import { monotonicNow } from "../../runtime/monotonic.ts"
import type { SessionView } from "../../wait/subject.ts"

/** Repeats `take` whenever `hasMore`. It ends once there is no more, and the session `isDone` or has been removed. */
export const follow = <A>(view: SessionView, hasMore: () => boolean, isDone: () => boolean, take: () => Array<A>) =>
  Stream.fromIterableEffectRepeat(
    Effect.flatMap(
      view.until(() => (hasMore() ? "more" : (view.removed || isDone()) && "done")),
      (next) => (next === "done" ? Cause.done() : Effect.sync(take)),
    ),
  )

/** A stream that holds the program back rather than miss a byte. The first such stream ends the wait of `hold: true`. */
export const lossless = <A, E>(
  { buffer }: SessionView,
  from: number,
  read: (reader: Reader) => Stream.Stream<A, E>,
  passive = false,
) => {
  const first = () => (passive ? buffer.oldest : buffer.claim())
  const open = (borrows: boolean) =>
    buffer.reader(Math.min(Math.max(from, first()), buffer.end), { lossless: true, borrows })
  const reader = Effect.acquireRelease(BorrowsChunks.useSync(open), ({ release }) => Effect.sync(release))
  return Stream.unwrap(Effect.map(reader, read))
}

/** The log of a session that has no log on disk. Its output gets the time at which it is read. */
export const bufferedLog = (view: SessionView, following: boolean, clock: Clock.Clock): Stream.Stream<LogRecord> =>
  lossless(view, 0, ({ place, hasMore, take }) => {
    let expected = 0
    const takeRecords = () =>
      take().flatMap((item): Array<LogRecord> => {
        const time = clock.currentTimeMillisUnsafe()
        const { cols, rows } = view.info
        const bytes = item.offset - expected
        expected = item.offset + ("data" in item ? item.data.length : 0)
        const record: LogRecord = "data" in item ? { _tag: "Output", time, data: item.data } : item.record
        return bytes > 0 ? [{ _tag: "Gap", time, bytes, cols, rows }, record] : [record]
      })
    const now = view.buffer.reader().place
    const hasPast = () => place.offset < now.offset || place.milestone < now.milestone
    const past = follow(view, hasPast, () => true, takeRecords)
    if (!following) return past
    const live = Stream.sync((): LogRecord => ({ _tag: "Live", time: clock.currentTimeMillisUnsafe() }))
    return past.pipe(Stream.concat(live), Stream.concat(follow(view, hasMore, () => false, takeRecords)))
  })

/** The screen now and after each change, at most once an interval. */
export const screenStream = (view: SessionView, { interval = 33 }: ViewRequest): Stream.Stream<ScreenState> =>
  Stream.suspend(() => {
    const version = () => `${view.buffer.end} ${view.info.run} ${view.info.cols} ${view.info.rows}`
    const period = Duration.toMillis(interval)
    let shown: string | undefined
    let due = -Infinity
    let copied = view.screen.copied()
    const next = Effect.gen(function* () {
      // The reader's time with the last screen counts towards the period.
      if (shown !== undefined) yield* Effect.sleep(Math.max(0, due - (yield* monotonicNow)))
      yield* view.until(() => view.removed || version() !== shown)
      if (view.removed) return yield* Cause.done()
      const now = yield* monotonicNow
      // Timers fire a little late, which must not add up.
      due = (Math.abs(now - due) < period / 4 ? due : now) + period
      shown = version()
      const before = copied
      copied = view.screen.copied()
      return { ...view.screen.read(), ...(copied && copied !== before && { copied: copied.base64 }) }
    })
    return Stream.fromEffectRepeat(next)
  })
