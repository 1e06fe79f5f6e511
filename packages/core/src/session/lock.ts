import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { Size } from "../domain/basics.ts"
import { InvalidRequest, type SessionExited } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { LookupError } from "../domain/sessions.ts"
import type { Actor } from "./actor/actor.ts"
import { exitedError } from "./actor/admission.ts"
import type { SizeClaims } from "./size-claims.ts"

/** The lock by which callers take turns at a session. A stream holds the lock, so a client that dies cannot keep it. */
export const makeLock = ({ view }: Actor, sizes: SizeClaims) => {
  const mutex = Semaphore.makeUnsafe(1)
  let isHeld = false

  const acquire = Effect.map(mutex.take(1), () => {
    isHeld = true
  })
  const release = Effect.suspend(() => {
    isHeld = false
    sizes.giveBack()
    return mutex.release(1)
  })
  const untilRemoved = Effect.flatMap(
    view.until(() => view.removed),
    Effect.fail,
  )

  return {
    lock: Stream.unwrap(
      Effect.map(
        Effect.acquireRelease(acquire, () => release, { interruptible: true }),
        () => Stream.concat(Stream.succeed(view.info), Stream.fromEffect(untilRemoved)),
      ),
    ),

    borrowSize: (size: Size): Effect.Effect<Info, LookupError | SessionExited> => {
      if (!isHeld) return Effect.fail(new InvalidRequest({ message: "a temporary size needs the session's lock" }))
      if (view.info.status !== "running") return Effect.fail(exitedError(view.info))
      return sizes.borrow(size)
    },
  }
}
