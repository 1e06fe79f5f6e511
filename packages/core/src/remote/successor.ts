// Makes a call again once another daemon has taken over from the one that died under it.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Unreachable } from "../domain/errors.ts"
import { monotonicMs } from "../runtime/monotonic.ts"

const successors = new WeakMap<object, Effect.Effect<boolean>>()

/** Attaches to the error for a lost daemon an effect that waits for its successor, and says whether one has come. */
export const withSuccessor = (lost: Unreachable, awaitSuccessor: Effect.Effect<boolean>): Unreachable => {
  successors.set(lost, awaitSuccessor)
  return lost
}

const hasSuccessor = (error: unknown) => successors.get(Object(error)) ?? Effect.succeed(false)

/** When a call was first made. */
export interface CallStart {
  /** The time of day, which the sessions' own times can be compared with. Undefined if the clock has been set since. */
  readonly wallTime: () => number | undefined
  readonly elapsedMs: () => number
}

/** The wall clock has been set if it has moved this much more or less than the monotonic clock. */
const clockStepMs = 1000

const startCall: Effect.Effect<CallStart> = Effect.map(Clock.Clock, (clock) => {
  const [wall, monotonic] = [clock.currentTimeMillisUnsafe(), monotonicMs(clock)]
  const elapsedMs = () => Math.round(monotonicMs(clock) - monotonic)
  const hasStepped = () => Math.abs(clock.currentTimeMillisUnsafe() - wall - elapsedMs()) > clockStepMs
  return { wallTime: () => (hasStepped() ? undefined : wall), elapsedMs }
})

/** Runs `first`, and `again` each time that a daemon dies under the call and has a successor. */
export const acrossDaemons = <A, E>(first: Effect.Effect<A, E>, again: (began: CallStart) => Effect.Effect<A, E>) =>
  Effect.flatMap(startCall, (began) => {
    const attempt = (call: Effect.Effect<A, E>): Effect.Effect<A, E> =>
      Effect.catch(call, (error) =>
        Effect.flatMap(hasSuccessor(error), (has) => (has ? attempt(again(began)) : Effect.fail(error))),
      )
    return attempt(first)
  })

/** As `acrossDaemons`, for a stream. */
export const streamAcrossDaemons = <A, E>(
  first: Stream.Stream<A, E>,
  again: (began: CallStart) => Stream.Stream<A, E>,
): Stream.Stream<A, E> =>
  Stream.unwrap(
    Effect.map(startCall, (began) => {
      const attempt = (stream: Stream.Stream<A, E>): Stream.Stream<A, E> =>
        Stream.catch(stream, (error) =>
          Stream.unwrap(Effect.map(hasSuccessor(error), (has) => (has ? attempt(again(began)) : Stream.fail(error)))),
        )
      return attempt(first)
    }),
  )
