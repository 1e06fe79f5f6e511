// One run of a supervised process: its start, its probes, its stop and its exit.
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberHandle from "effect/FiberHandle"
import * as Queue from "effect/Queue"
import type { CannotSpawn } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { StopOptions } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { check, type Place } from "./checks.ts"
import type { Report } from "./model.ts"
import { type Probed, probeHealth, probeReadiness } from "./probes.ts"
import type { ProcessSpec } from "./spec.ts"

/** How long a stop command may take when no grace period is given. */
const stopCommandMillis = 10_000

interface Run {
  readonly sessions: SessionsApi
  readonly id: string
  readonly spec: ProcessSpec
  readonly place: Place
  /** Starts the program. */
  readonly begin: Effect.Effect<Info, LookupError | CannotSpawn>
  /** Requests to end this run, and no other. A later one takes over from an earlier. */
  readonly halts: Queue.Dequeue<StopOptions>
  readonly report: (report: Report) => Effect.Effect<void>
}

const halt = Effect.fnUntraced(function* (
  { sessions, id, spec, place }: Run,
  asked: StopOptions,
  onFailure: (seen: string) => void,
) {
  // A signal or keys that the caller names replace the process's own way of stopping.
  const { signal, keys, command } = asked.signal || asked.keys ? { ...asked, command: undefined } : (spec.stop ?? {})
  const grace = asked.grace ?? spec.stop?.grace
  const seen = command && (yield* check({ exec: command }, place, grace ?? stopCommandMillis))
  if (seen) onFailure(seen)
  yield* Effect.ignore(sessions.stop({ id, signal, keys, grace }))
})

const untilExit = Effect.fnUntraced(function* (run: Run) {
  const { sessions, id, spec, place, report } = run
  const probed: Probed = {
    report,
    check: (probe, limit) => check(probe, place, limit),
    printed: (regex) => Effect.isSuccess(sessions.wait({ id, conditions: [{ regex }], after: 0, timeout: Infinity })),
  }
  const readiness = yield* Effect.forkScoped(probeReadiness(spec.ready, probed))
  const health = yield* Effect.forkScoped(
    Effect.flatMap(Fiber.join(readiness), (ready) =>
      ready && spec.health ? probeHealth(spec.health, probed) : Effect.void,
    ),
  )
  const stopping = yield* FiberHandle.make<void, never>()
  let stopFailure: string | undefined
  const stop = (asked: StopOptions) =>
    FiberHandle.run(
      stopping,
      halt(run, asked, (seen) => (stopFailure = seen)),
    )
  yield* Effect.forkScoped(Effect.forever(Effect.flatMap(Queue.take(run.halts), stop)))

  const exit = yield* sessions.awaitExit({ id })
  const { endedBy, survivors } = yield* sessions.get({ id })
  // The line that shows readiness may have been the program's last.
  if (spec.ready?.log !== undefined) yield* Effect.timeoutOption(Fiber.await(readiness), "2 seconds")
  yield* Fiber.interruptAll([readiness, health])
  // A stop command, such as `docker compose down`, may have more to do after the program has gone.
  yield* FiberHandle.awaitEmpty(stopping)
  return { type: "exited", exit, endedBy, survivors, stopFailure } as const
}, Effect.scoped)

/** Carries a run from its start to its end. Its last report, of the exit, comes after all else of it has ceased. */
export const carryOut = (run: Run): Effect.Effect<void> =>
  run.begin.pipe(
    Effect.andThen(run.report({ type: "spawned" })),
    Effect.andThen(untilExit(run)),
    Effect.catch((error) => {
      if (error._tag !== "CannotSpawn") return Effect.succeed<Report>({ type: "lost" })
      const exitCode = error.reason === "not-found" ? 127 : 126
      return Effect.succeed<Report>({ type: "spawn-failed", message: error.message, exitCode })
    }),
    Effect.flatMap(run.report),
  )
