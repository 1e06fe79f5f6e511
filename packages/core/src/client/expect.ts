import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import type { WaitFailed } from "../domain/errors.ts"
import type { WaitRequest } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import type { Condition, Match } from "../domain/wait.ts"

/** Something to wait for. A string is text that the program prints, and a RegExp is a pattern for such text. */
export type Awaitable = string | RegExp | Condition

export const conditionOf = (given: Awaitable): Condition => {
  if (typeof given === "string") return { text: given }
  return given instanceof RegExp ? { regex: given } : given
}

export const conditionsOf = (given: Awaitable | ReadonlyArray<Awaitable>): Array<Condition> =>
  [given].flat().map(conditionOf)

/** `timeout` is 30 seconds by default. `after` moves the point that this and later calls go on from. */
export type ExpectOptions = Pick<WaitRequest, "timeout" | "after">

/** A match, and the output between the last match and it. */
export type Expected = Match & Required<Pick<Match, "before" | "truncated">>

/** Makes the `expect` of one `Session`, which remembers where its last match ended. Calls take turns. */
export const makeExpect = (sessions: SessionsApi, id: string) => {
  const mutex = Semaphore.makeUnsafe(1)
  let consumed = 0
  return (
    wanted: Awaitable | ReadonlyArray<Awaitable>,
    options?: ExpectOptions,
  ): Effect.Effect<Expected, LookupError | WaitFailed> =>
    mutex.withPermit(
      Effect.gen(function* () {
        const after = options?.after ?? consumed
        const match = yield* sessions.wait({ ...options, id, conditions: conditionsOf(wanted), after, before: true })
        consumed = match.offset
        return { before: "", truncated: false, ...match }
      }),
    )
}
