import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { WaitFailed } from "../domain/errors.ts"
import type { WaitRequest } from "../domain/requests.ts"
import { type LookupError, Sessions, type SessionsApi } from "../domain/sessions.ts"
import { type Condition, type Match, timeoutOf } from "../domain/wait.ts"
import { withSessionsClock } from "../runtime/sessions-clock.ts"
import { formatDuration } from "../text/units.ts"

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
  const turn = Effect.acquireRelease(mutex.take(1), () => mutex.release(1), { interruptible: true })
  const giveUp = Effect.fnUntraced(
    function* (request: WaitRequest) {
      const timeout = timeoutOf(request)
      yield* Effect.sleep(timeout)
      const [{ name, exitCode }, { text: screen }] = [yield* sessions.get({ id }), yield* sessions.screen({ id })]
      const message = `"${name}" timed out after ${formatDuration(timeout)} behind another expect; to wait for one of several things, give one expect a list`
      return yield* new WaitFailed({ id, reason: "timeout", exitCode, screen, message })
    },
    withSessionsClock,
    Effect.provideService(Sessions, sessions),
  )
  return Effect.fnUntraced(function* (
    wanted: Awaitable | ReadonlyArray<Awaitable>,
    options?: ExpectOptions,
  ): Effect.fn.Return<Expected, LookupError | WaitFailed, Scope> {
    const request = { ...options, id, conditions: conditionsOf(wanted), before: true }
    yield* Effect.raceFirst(turn, giveUp(request))
    const match = yield* sessions.wait({ ...request, after: options?.after ?? consumed })
    consumed = match.offset
    return { before: "", truncated: false, ...match }
  }, Effect.scoped)
}
