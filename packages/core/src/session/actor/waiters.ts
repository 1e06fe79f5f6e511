import * as Effect from "effect/Effect"
import { makeLater } from "../../runtime/later.ts"
import type { SessionView } from "../../wait/subject.ts"

/** The fibers that wait for something in a session. Only their checks run in the actor's turn, never the fibers. */
export const makeWaiters = Effect.map(makeLater, (later) => {
  const waiting = new Set<() => void>()

  const until: SessionView["until"] = (check) =>
    Effect.callback((resume) => {
      let wake = resume
      const attempt = () => {
        try {
          const result = check()
          if (result === undefined || result === false) return
          wake(Effect.succeed(result))
        } catch (defect) {
          // A check that throws fails its own fiber, and not the session.
          wake(Effect.die(defect))
        }
        waiting.delete(attempt)
      }
      waiting.add(attempt)
      attempt()
      wake = (result) => later(() => resume(result))
      return Effect.sync(() => waiting.delete(attempt))
    })

  return { until, checkAll: () => waiting.forEach((attempt) => attempt()) }
})
