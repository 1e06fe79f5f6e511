import * as Effect from "effect/Effect"
import { InvalidRequest } from "../domain/errors.ts"
import { PatternError } from "./pattern.ts"

/** Turns a `PatternError` that an effect has thrown into the failure of the caller's request. */
export const catchPatternErrors = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | InvalidRequest, R> =>
  Effect.catchDefect(effect, (error) =>
    error instanceof PatternError ? Effect.fail(new InvalidRequest({ message: error.message })) : Effect.die(error),
  )

/** Runs work that uses a caller's patterns. A pattern that is invalid or too slow fails that caller's request. */
export const withPatterns = <A>(work: () => A): Effect.Effect<A, InvalidRequest> =>
  catchPatternErrors(Effect.sync(work))
