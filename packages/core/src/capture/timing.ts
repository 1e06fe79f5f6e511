import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"

/** Emits `idle` once `activity` has been silent for the duration. */
export const whenIdle = <E>(activity: Stream.Stream<unknown, E>, duration: Duration.Input): Stream.Stream<"idle", E> =>
  Stream.concat(Stream.drain(Stream.timeout(activity, duration)), Stream.succeed("idle" as const))

/** Emits `timeout` when the duration has passed, whatever else happens. */
export const atDeadline = (duration: Duration.Input): Stream.Stream<"timeout"> =>
  Stream.as(Stream.fromSchedule(Schedule.duration(duration)), "timeout" as const)

/** Emits after each interval, counted from when the consumer is ready, until `stop`. */
export const ticks = (interval: Duration.Input, stop: Effect.Effect<unknown>): Stream.Stream<unknown> =>
  Stream.interruptWhen(Stream.fromSchedule(Schedule.spaced(interval)), stop)
