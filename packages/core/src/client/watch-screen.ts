import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import type { WaitFailed } from "../domain/errors.ts"
import type { ScreenState } from "../domain/screen.ts"
import type { LookupError } from "../domain/sessions.ts"
import type { Match } from "../domain/wait.ts"

/** What `watchScreen` needs of a session. */
export interface ScreenSource {
  readonly read: Effect.Effect<ScreenState, LookupError>
  /** Gives an item whenever the screen may have changed. */
  readonly changes: Stream.Stream<unknown, LookupError>
  readonly waitForExit: (timeout: Duration.Input) => Effect.Effect<Match, LookupError | WaitFailed>
}

/**
 * Gives the first screen that `isMet`, or the last screen if the program ends or time runs out first. The time is kept
 * by a wait, so it passes on the same clock as for any other wait on the session.
 */
export const watchScreen = Effect.fnUntraced(function* (
  { read, changes, waitForExit }: ScreenSource,
  isMet: (screen: ScreenState) => boolean,
  timeout: Duration.Input,
): Effect.fn.Return<{ readonly screen: ScreenState; readonly exit?: Match | undefined }, LookupError> {
  const first = yield* read
  if (isMet(first)) return { screen: first }
  const met = changes.pipe(
    Stream.mapEffect(() => read),
    Stream.filter(isMet),
    Stream.runHead,
    Effect.flatMap(Option.match({ onSome: Effect.succeed, onNone: () => read })),
    Effect.map((screen) => ({ screen })),
  )
  const ended = waitForExit(timeout).pipe(
    Effect.catchTag("WaitFailed", () => Effect.undefined),
    Effect.flatMap((exit) => Effect.map(read, (screen) => ({ screen, exit }))),
  )
  return yield* Effect.raceFirst(met, ended)
})
