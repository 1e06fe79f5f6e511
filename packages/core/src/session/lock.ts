import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { SessionView } from "../wait/subject.ts"

/** Waits for a mutex, and holds it until the scope closes. The wait can be interrupted. */
export const acquirePermit = (mutex: Semaphore.Semaphore) =>
  Effect.acquireRelease(mutex.take(1), () => mutex.release(1), { interruptible: true })

/** The lock by which callers take turns at a session. A stream holds the lock, so a client that dies cannot keep it. */
export const makeLock = (view: SessionView) => {
  const mutex = Semaphore.makeUnsafe(1)
  const untilRemoved = Effect.flatMap(
    view.until(() => view.removed),
    Effect.fail,
  )
  return Stream.unwrap(
    Effect.map(acquirePermit(mutex), () => Stream.concat(Stream.succeed(view.info), Stream.fromEffect(untilRemoved))),
  )
}
