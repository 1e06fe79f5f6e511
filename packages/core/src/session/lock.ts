import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { SessionView } from "../wait/subject.ts"

/** The lock by which callers take turns at a session. A stream holds the lock, so a client that dies cannot keep it. */
export const makeLock = (view: SessionView) => {
  const mutex = Semaphore.makeUnsafe(1)
  const untilRemoved = Effect.flatMap(
    view.until(() => view.removed),
    Effect.fail,
  )
  return Stream.unwrap(
    Effect.map(
      Effect.acquireRelease(mutex.take(1), () => mutex.release(1), { interruptible: true }),
      () => Stream.concat(Stream.succeed(view.info), Stream.fromEffect(untilRemoved)),
    ),
  )
}
