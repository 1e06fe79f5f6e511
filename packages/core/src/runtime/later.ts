import * as Effect from "effect/Effect"
import { Scheduler } from "effect/Scheduler"

/** Runs a task on Effect's scheduler, after the caller has returned. Tasks keep their order. */
type Later = (task: () => void) => void

/** Makes a `Later`, for waking fibers. Woken directly, a fiber would run inside the waker's stack, amid its work. */
export const makeLater: Effect.Effect<Later> = Scheduler.useSync((scheduler) => {
  const dispatcher = scheduler.makeDispatcher()
  return (task) => dispatcher.scheduleTask(task, 0)
})
