import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"

/** Emits `idle` once `activity` has been silent for the duration, and `isQuiet` confirms it. */
export const whenIdle = <E>(
  activity: Stream.Stream<unknown>,
  duration: Duration.Input,
  isQuiet: Effect.Effect<boolean, E> = Effect.succeed(true),
): Stream.Stream<"idle", E> => {
  const silence = Effect.andThen(Stream.runDrain(Stream.timeout(activity, duration)), isQuiet)
  return Stream.as(Stream.fromEffect(Effect.repeat(silence, { until: (quiet) => quiet })), "idle" as const)
}

/** Emits `timeout` when the duration has passed, whatever else happens. */
export const atDeadline = (duration: Duration.Input): Stream.Stream<"timeout"> =>
  Stream.as(Stream.fromSchedule(Schedule.duration(duration)), "timeout" as const)

/** Emits after each interval, counted from when the consumer is ready, until `stop`. */
export const ticks = (interval: Duration.Input, stop: Effect.Effect<unknown>): Stream.Stream<unknown> =>
  Stream.interruptWhen(Stream.fromSchedule(Schedule.spaced(interval)), stop)
