// The streams that follow a session. Each is a cursor on the same ring and timeline.
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { LogRecord, OutputChunk } from "../domain/output.ts"
import type { ViewRequest } from "../domain/requests.ts"
import type { ScreenState } from "../domain/screen.ts"
import type { Hold, SessionState } from "./state.ts"
import type { Cursor } from "./timeline.ts"

/**
 * Repeats `take` whenever there is more past the cursor. It ends when it has caught up and `isDone`, and at once
 * when `isCut`.
 */
export const follow = <A>(
  state: SessionState,
  cursor: Cursor,
  isDone: () => boolean,
  take: () => Array<A>,
  isCut = () => false,
) =>
  Stream.fromIterableEffectRepeat(
    Effect.flatMap(
      state.until(() => {
        if (isCut()) return "done"
        return state.timeline.hasMore(state.ring, cursor) ? "more" : (state.removed || isDone()) && "done"
      }),
      (next) => (next === "done" ? Cause.done() : Effect.succeed(take())),
    ),
  )

/** A lossless cursor. It takes over from the hold that a session made with `hold` starts with. */
const losslessCursor = (state: SessionState, firstHold: Hold, from: number) =>
  state.hold(() => {
    const oldest = state.holds.delete(firstHold) ? state.ring.oldest : state.ring.start
    return state.timeline.cursorAt(Math.min(Math.max(from, oldest), state.ring.end))
  })

const takeAndRelease = (state: SessionState, cursor: Cursor) => {
  const taken = state.timeline.take(state.ring, cursor)
  state.onRoom()
  return taken
}

export const outputStream = (state: SessionState, firstHold: Hold, from?: number): Stream.Stream<OutputChunk> =>
  Stream.unwrap(
    Effect.suspend(() => {
      const { status } = state.info
      // Exits before this milestone belong to earlier runs.
      const firstOwn = state.timeline.count - (status === "exited" ? 1 : 0)
      return Effect.map(losslessCursor(state, firstHold, from ?? state.runStart), (cursor) => {
        let ended = false
        const take = () => {
          let number = cursor.milestone
          return takeAndRelease(state, cursor).flatMap((item) => {
            if ("data" in item) return ended ? [] : [item]
            if (number++ >= firstOwn && item.record._tag === "Exit") ended = true
            return []
          })
        }
        return follow(
          state,
          cursor,
          () => state.info.status === "exited",
          take,
          () => ended,
        )
      })
    }),
  )

/** The log of a session that has none on disk. Its output is stamped when it is read. */
export const bufferedLog = (state: SessionState, firstHold: Hold, following: boolean): Stream.Stream<LogRecord> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const clock = yield* Clock.Clock
      const cursor = yield* losslessCursor(state, firstHold, 0)
      const last = { offset: state.ring.end, milestone: state.timeline.count }
      let expected = 0
      const take = () =>
        takeAndRelease(state, cursor).flatMap((item): Array<LogRecord> => {
          const time = clock.currentTimeMillisUnsafe()
          const { cols, rows } = state.info
          const bytes = item.offset - expected
          expected = item.offset + ("data" in item ? item.data.length : 0)
          const record: LogRecord = "data" in item ? { _tag: "Output", time, data: item.data } : item.record
          return bytes > 0 ? [{ _tag: "Gap", time, bytes, cols, rows }, record] : [record]
        })
      const passed = () => cursor.offset >= last.offset && cursor.milestone >= last.milestone
      const backlog = follow(state, cursor, () => true, take, passed)
      if (!following) return backlog
      const live = Stream.sync((): LogRecord => ({ _tag: "Live", time: clock.currentTimeMillisUnsafe() }))
      return backlog.pipe(Stream.concat(live), Stream.concat(follow(state, cursor, () => false, take)))
    }),
  )

export const viewStream = (state: SessionState, { interval = 33 }: ViewRequest): Stream.Stream<ScreenState> =>
  Stream.suspend(() => {
    const version = () => `${state.ring.end} ${state.info.run} ${state.info.cols} ${state.info.rows}`
    const period = Duration.toMillis(interval)
    let shown: string | undefined
    let due = -Infinity
    const next = Effect.gen(function* () {
      // The reader's time with the last screen counts towards the period. It is capped in case the clock was set back.
      if (shown !== undefined)
        yield* Effect.sleep(Math.min(period, Math.max(0, due - (yield* Clock.currentTimeMillis))))
      yield* state.until(() => state.removed || version() !== shown)
      if (state.removed) return yield* Cause.done()
      const now = yield* Clock.currentTimeMillis
      // Timers fire a little late, which must not add up.
      due = (Math.abs(now - due) < period / 4 ? due : now) + period
      shown = version()
      return state.screen.read()
    })
    return Stream.fromEffectRepeat(next)
  })
