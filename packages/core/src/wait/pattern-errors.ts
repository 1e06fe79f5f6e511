import * as Effect from "effect/Effect"
import { InvalidRequest } from "../domain/errors.ts"
import { PatternError } from "./pattern.ts"

/** Runs work that uses a caller's patterns. A pattern that is invalid or too slow fails that caller's request. */
export const withPatterns = <A>(work: () => A): Effect.Effect<A, InvalidRequest> =>
  Effect.catchDefect(Effect.sync(work), (error) =>
    error instanceof PatternError ? Effect.fail(new InvalidRequest({ message: error.message })) : Effect.die(error),
  )
