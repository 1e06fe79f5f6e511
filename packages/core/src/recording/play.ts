import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidRequest } from "../domain/errors.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { makeQueryFilter } from "../terminal/viewer/query-filter.ts"
import type { Entry } from "./asciicast.ts"

/** The pace of a replay. */
export interface PlayOptions {
  /** 2 is twice as fast. Default: 1. */
  readonly speed?: number | undefined
  /** Longer pauses are cut to this, before `speed` applies. Default: the recording's own limit, if it has one. */
  readonly maxPause?: Duration.Input | undefined
}

/** A player that is further behind than this was stopped or starved, and goes on from there instead of racing. */
const maxLagMs = 1000

/** A recording's output, each piece at its time, without the queries and modes that would make a terminal type. */
export const play = <E, R>(
  entries: Stream.Stream<Entry, E, R>,
  { speed = 1, maxPause }: PlayOptions = {},
): Stream.Stream<Uint8Array, E | InvalidRequest, R> =>
  Stream.suspend((): Stream.Stream<Uint8Array, E | InvalidRequest, R> => {
    if (!(speed > 0)) return Stream.fail(new InvalidRequest({ message: `the speed must be above 0, not ${speed}` }))
    const filter = makeQueryFilter({ unread: true })
    let limitMs = maxPause === undefined ? undefined : Duration.toMillis(maxPause)
    let last = 0
    // Each pause is counted from when the last piece was due, so that the timers' errors do not add up.
    let due = -Infinity

    const pause = (ms: number) =>
      Effect.flatMap(monotonicNow, (now) => {
        due = (now - due > maxLagMs ? now : due) + ms
        return due > now ? Effect.sleep(due - now) : Effect.void
      })

    return entries.pipe(
      Stream.mapEffect((entry) => {
        if (entry._tag === "Header" && entry.idleTimeLimit) limitMs ??= entry.idleTimeLimit * 1000
        if (entry._tag === "Header" || entry.code !== "o") return Effect.succeed(undefined)
        const ms = Math.min((entry.time - last) * 1000, limitMs ?? Infinity) / speed
        last = entry.time
        return Effect.as(pause(ms), filter.push(Buffer.from(entry.data)))
      }),
      Stream.filter((data): data is Uint8Array => data !== undefined && data.length > 0),
    )
  })
