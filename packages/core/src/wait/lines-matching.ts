import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { InvalidRequest } from "../domain/errors.ts"
import { withPatterns } from "./pattern-errors.ts"
import { withinBudget } from "./pattern.ts"

/**
 * Keeps the lines of output that a caller's pattern matches, and the notices of missing output. The pattern has a time
 * budget for each line.
 */
export const linesMatching =
  (pattern: RegExp) =>
  <A extends { readonly kind: string; readonly text: string }, E, R>(lines: Stream.Stream<A, E, R>) => {
    const isKept = ({ kind, text }: A) => kind === "gap" || (kind === "output" && pattern.test(text))
    // A budget is costly to set up, so a whole batch shares a budget, and is halved only if it runs over.
    const search = (batch: ReadonlyArray<A>): Effect.Effect<ReadonlyArray<A>, InvalidRequest> =>
      Effect.catchIf(
        withPatterns(() => withinBudget([pattern], () => batch.filter(isKept))),
        () => batch.length > 1,
        () => {
          const half = batch.length >> 1
          const parts = [batch.slice(0, half), batch.slice(half)]
          return Effect.map(
            Effect.forEach(parts, (part) => Effect.andThen(Effect.yieldNow, search(part))),
            (found) => found.flat(),
          )
        },
      )
    return Stream.chunks(lines).pipe(Stream.mapEffect(search), Stream.flattenIterable)
  }
