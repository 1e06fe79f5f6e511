// Watches one run until it is ready, and then for as long as it is healthy.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { formatDuration } from "../text/units.ts"
import { goalOf } from "./explain.ts"
import type { Report } from "./model.ts"
import { settleMillis } from "./policy.ts"
import type { Health, Readiness } from "./spec.ts"

/** Readiness is checked often at first, when most programs come up, and then less. */
const firstPollMillis = 25
const lastPollMillis = 500

/** What the probes of a run work with. */
export interface Probed {
  /** One check: undefined if it passed, and else what was seen. */
  readonly check: (probe: Health, limit: Duration.Input | undefined) => Effect.Effect<string | undefined>
  /** Whether the run printed a match for a pattern. It is false only once the run has ended. */
  readonly printed: (pattern: string) => Effect.Effect<boolean>
  readonly report: (report: Report) => Effect.Effect<void>
}

const poll = Effect.fnUntraced(function* (
  probe: Readiness,
  run: Probed,
  onMiss: (seen: string) => Effect.Effect<void>,
) {
  if (probe.delay) yield* Effect.sleep(probe.delay)
  for (let attempt = 0; ; attempt++) {
    const seen = yield* run.check(probe, probe.checkTimeout)
    // An answer the moment after the start may be from another program on the port, which this one will die of.
    const suspect = attempt === 0 && !probe.delay && probe.exec === undefined
    if (seen === undefined && !suspect) return true
    if (seen !== undefined) yield* onMiss(seen)
    const pause = probe.interval ?? Math.min(lastPollMillis, firstPollMillis * 1.5 ** attempt)
    yield* Effect.sleep(seen === undefined ? settleMillis : pause)
  }
})

/** Waits for a run to be ready, reports the outcome, and says whether it is. */
export const probeReadiness = Effect.fnUntraced(function* (probe: Readiness | undefined, run: Probed) {
  let last: string | undefined
  const onMiss = (note: string) => (note === last ? Effect.void : run.report({ type: "checked", note: (last = note) }))
  const limit = Duration.toMillis(probe?.timeout ?? 60_000)
  const late = () => {
    const cause = `was not ready within ${formatDuration(limit)}, waiting until ${goalOf(probe)}${last ? ` (last check: ${last})` : ""}`
    return Effect.as(run.report({ type: "not-ready", cause }), false)
  }
  const passes = () => {
    if (probe === undefined) return Effect.as(Effect.sleep(settleMillis), true)
    return probe.log === undefined ? poll(probe, run, onMiss) : run.printed(probe.log)
  }
  const ready = yield* Effect.timeoutOrElse(passes(), { duration: limit, orElse: late })
  if (ready) yield* run.report({ type: "ready" })
  return ready
})

/** Checks a ready run until it has failed too many checks in a row, and reports that it hangs. */
export const probeHealth = Effect.fnUntraced(function* (probe: Health, run: Probed) {
  const { interval = 10_000, failures = 3 } = probe
  yield* Effect.sleep(probe.delay ?? interval)
  for (let missed = 0; ; yield* Effect.sleep(interval)) {
    const seen = yield* run.check(probe, probe.timeout)
    if (seen === undefined) {
      if (missed > 0) yield* run.report({ type: "checked", note: undefined })
      missed = 0
      continue
    }
    missed += 1
    const cause = `failed ${missed === 1 ? "a health check" : `${missed} health checks in a row`} (${seen})`
    if (missed >= failures) return yield* run.report({ type: "hung", cause })
    yield* run.report({ type: "checked", note: `it has ${cause}` })
  }
})
