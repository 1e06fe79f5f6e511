// How a run without a probe shows that it is ready: its own tree listens on a port, or a known watcher has built.
import * as Effect from "effect/Effect"
import { monotonicNow } from "../runtime/monotonic.ts"
import { fingerprintOf, type Monitor } from "./monitor.ts"
import { autoReadyMillis, readyLimitOf, settleMillis, timeLeft } from "./policy.ts"
import { pollPause, type ProbeContext } from "./probes.ts"
import { builtLine } from "./watchers.ts"

/** Node's inspector listens here before the program has run at all. */
const inspectorPort = 9229

/** Waits until the run's own tree listens on a port that `counts`, and gives that port. */
export const untilListening = Effect.fnUntraced(function* (
  { sessions, info: { id } }: ProbeContext,
  monitor: Monitor,
  counts: (port: number) => boolean,
) {
  let measuredAt: string | undefined
  for (let attempt = 0; ; attempt++) {
    // Finding a tree's ports costs far more than listing the machine's, so it is done only when that list has changed.
    const fingerprint = fingerprintOf((yield* monitor.listeners) ?? [])
    if (fingerprint !== measuredAt) {
      const [usage] = yield* Effect.orElseSucceed(sessions.usage({ id }), () => [])
      const port = usage?.ports.find(counts)
      if (port !== undefined) return port
      if (usage) measuredAt = fingerprint
    }
    yield* Effect.sleep(pollPause(attempt))
  }
})

/** Waits for evidence, and gives it as a clause. A watcher's line counts only after the output offset `after`. */
const untilEvidence = (run: ProbeContext, monitor: Monitor, after: number): Effect.Effect<string> => {
  const listens = untilListening(run, monitor, (port) => port !== inspectorPort)
  const built = run.sessions.wait({ id: run.info.id, conditions: [{ regex: builtLine }], after, timeout: Infinity })
  return Effect.raceFirst(
    Effect.map(listens, (port) => `it listens on port ${port}`),
    Effect.matchEffect(built, {
      onSuccess: () => Effect.succeed("its watcher has built"),
      onFailure: () => Effect.never,
    }),
  )
}

interface Attempt {
  /** The milliseconds for which an earlier daemon has waited already. */
  readonly waited: number
  /** The output offset at which a watcher last restarted the program. */
  readonly after: number
  readonly onSettled: Effect.Effect<void>
}

/**
 * Waits for a sign that a run without a probe is ready. Meanwhile it reports when the run has settled, and when a
 * dependent has waited too long. Looking has a cost, so without `auto` it begins only once a dependent needs it.
 */
export const untilSign = Effect.fnUntraced(function* (run: ProbeContext, monitor: Monitor, attempt: Attempt) {
  const { spec, report, untilNeeded } = run
  const begunAt = (yield* monotonicNow) - attempt.waited
  const settle = Effect.gen(function* () {
    yield* Effect.sleep(Math.max(0, (spec.ready?.auto ? autoReadyMillis : settleMillis) - attempt.waited))
    yield* report({ type: "settled" })
    yield* attempt.onSettled
  })
  const giveUp = Effect.gen(function* () {
    yield* untilNeeded
    yield* Effect.sleep(timeLeft(readyLimitOf(spec), (yield* monotonicNow) - begunAt))
    yield* report({ type: "overdue" })
  })
  const timers = Effect.andThen(Effect.all([settle, giveUp], { concurrency: 2 }), Effect.never)
  const evidence = Effect.andThen(
    spec.ready?.auto ? Effect.void : untilNeeded,
    untilEvidence(run, monitor, attempt.after),
  )
  return yield* Effect.raceFirst(evidence, timers)
})
