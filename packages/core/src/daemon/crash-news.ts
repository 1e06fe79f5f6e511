// Makes one piece of news of a supervised process's crashes. A crash that leads to a restart is held back until it is
// known whether a crash loop has begun, and a loop is told once.
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import type { Info } from "../domain/info.ts"
import { steadyRunMillis } from "../supervisor/policy.ts"

/** The ids of the sessions whose crash loop has been told, and still goes on. They are kept for the next daemon. */
export interface ToldLoops {
  readonly earlier: ReadonlyArray<string>
  readonly save: (ids: ReadonlyArray<string>) => void
}

const isCrash = ({ state, attention }: Info) =>
  state !== null && (attention?.reason === "crashed" || attention?.reason === "crash-loop")

const isKeptRunning = ({ state, nextRunAt }: Info) =>
  state === "starting" || state === "ready" || state === "backoff" || (state === "waiting" && !nextRunAt)

const hadSteadyRun = ({ startedAt, endedAt }: Info) =>
  startedAt !== null && endedAt !== null && endedAt - startedAt >= steadyRunMillis

/** Passes news on to `tell`, except for the crashes that belong to a loop. */
export const makeCrashNews = Effect.fnUntraced(function* (
  tell: (info: Info) => Effect.Effect<unknown>,
  told: ToldLoops,
) {
  const loops = new Set(told.earlier)
  const held = new Map<string, Info>()
  const timers = yield* FiberMap.make<string, void, never>()
  /** The run and the status that each timer was started for. */
  const timed = new Map<string, string>()

  const endLoop = (id: string) => {
    if (loops.delete(id)) told.save([...loops])
  }

  const release = (id: string) => {
    const crash = held.get(id)
    held.delete(id)
    return crash ? Effect.asVoid(tell(crash)) : Effect.void
  }

  const end = (id: string) => {
    endLoop(id)
    timed.delete(id)
    return Effect.andThen(FiberMap.remove(timers, id), release(id))
  }

  const onCrash = Effect.fnUntraced(function* (info: Info) {
    if (hadSteadyRun(info)) endLoop(info.id)
    if (loops.has(info.id)) return
    held.set(info.id, info)
    if (info.attention?.reason !== "crash-loop") return
    told.save([...loops.add(info.id)])
    yield* release(info.id)
  })

  return {
    /** Takes each change of a session. `isNews` says that it has a new reason for attention. */
    see: Effect.fnUntraced(function* (info: Info, isNews: boolean) {
      const { id, run, status } = info
      if (isNews) yield* isCrash(info) ? onCrash(info) : tell(info)
      if (!held.has(id) && !loops.has(id)) return
      if (!isKeptRunning(info)) return yield* end(id)
      if (timed.get(id) === `${run} ${status}`) return
      timed.set(id, `${run} ${status}`)
      const afterSteadyTime = Effect.suspend(() => {
        if (status === "running") endLoop(id)
        return release(id)
      })
      yield* FiberMap.run(timers, id, Effect.delay(afterSteadyTime, steadyRunMillis))
    }),
    removed: end,
  }
})
