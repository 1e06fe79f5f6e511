// Real programs run on real time, whatever clock their caller has, and scripted programs on the clock of their layer.
import { Clock } from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Sessions } from "../domain/sessions.ts"

export const realClock: Clock = Clock.defaultValue()

/** The same service, with each method run on `clock`. */
export const serviceOnClock = <Api extends object>(service: Api, clock: Clock): Api => {
  const onClock = (method: (request: unknown) => unknown) => (request: unknown) => {
    const call = method(request)
    return Effect.isEffect(call)
      ? Effect.provideService(call, Clock, clock)
      : Stream.provideService(call as Stream.Stream<unknown>, Clock, clock)
  }
  return Object.fromEntries(
    Object.entries(service).map(([name, member]) => [name, typeof member === "function" ? onClock(member) : member]),
  ) as Api
}

const sessionsClock = Effect.flatMap(Sessions, ({ clock }) => (clock ? Effect.succeed(clock) : Clock))

/** Runs code that times sessions on the clock that their programs run on. */
export const withSessionsClock = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Sessions> =>
  Effect.provideServiceEffect(work, Clock, sessionsClock)

/** As `withSessionsClock`, for a stream. */
export const streamOnSessionsClock = <A, E, R>(stream: Stream.Stream<A, E, R>): Stream.Stream<A, E, R | Sessions> =>
  Stream.provideServiceEffect(stream, Clock, sessionsClock)
