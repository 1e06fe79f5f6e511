// Finds in the monitor's samples that a run uses too much memory, or has stopped listening.
import * as Effect from "effect/Effect"
import { formatBytes } from "../text/units.ts"
import type { Monitor } from "./monitor.ts"
import type { ProbeContext } from "./probes.ts"

/** Reports the run once its tree is past the limit. */
export const watchMemory = Effect.fnUntraced(function* (
  { info, report }: ProbeContext,
  monitor: Monitor,
  limit: number,
) {
  const used = yield* monitor.until(
    ({ usage }) => {
      const bytes = usage.get(info.id)?.memoryBytes ?? 0
      return bytes > limit && bytes
    },
    { needsNewUsage: true },
  )
  yield* report({ type: "hung", cause: `used ${formatBytes(used)} of memory, past its limit of ${formatBytes(limit)}` })
})

/** The system hands out ports from here up to programs that do not care which, such as tests. */
const firstTemporaryPort = 32_768

/** A port counts as a run's own, or as gone, after this many samples in a row. */
const steadySamples = 2

/** For a run whose probe names no port: reports when it has listened on one, and now listens on none. */
export const watchPorts = ({ info, report, resumed }: ProbeContext, monitor: Monitor) => {
  let served = resumed?.servedPort
  let shown = { served, evidence: served === undefined ? undefined : resumed?.outage }
  let last = { port: undefined as number | undefined, samples: shown.evidence ? steadySamples : 0 }

  const evidenceOf = (ports: ReadonlyArray<number> = []) => {
    const port = ports.find((each) => each < firstTemporaryPort)
    last = { port, samples: port === last.port ? last.samples + 1 : 1 }
    if (port !== undefined && last.samples >= steadySamples) served = port
    const isGone = served !== undefined && ports.length === 0 && last.samples >= steadySamples
    return isGone ? `it no longer listens on port ${served}` : undefined
  }

  const next = monitor.until(({ usage }) => {
    const evidence = evidenceOf(usage.get(info.id)?.ports)
    return (evidence !== shown.evidence || served !== shown.served) && { served, evidence }
  })
  const show = Effect.fnUntraced(function* (now: typeof shown) {
    const before = shown
    shown = now
    if (now.served !== before.served) yield* report({ type: "serves", port: now.served })
    if (now.evidence !== before.evidence) yield* report({ type: "outage", evidence: now.evidence })
  })
  return {
    loop: Effect.forever(Effect.flatMap(next, show)),
    /** Forgets the run's port after its watcher reports a recovery: the port was a test's, or an earlier version's. */
    forget: (): void => {
      served = undefined
    },
  }
}
