import * as Duration from "effect/Duration"
import * as Schedule from "effect/Schedule"
import { formatDuration } from "../text/units.ts"
import type { Backoff, ProcessSpec } from "./spec.ts"

/** A run that lasts this long starts the backoff afresh, so that a rare crash is not made to wait for old ones. */
export const steadyRunMillis = 10_000

/** How long a process without a probe runs before it counts as running: long enough for a bad flag to end it. */
export const settleMillis = 500

/** How long a probe has to pass in, unless the probe has a `timeout`. */
export const readyTimeoutMillis = 60_000

/** The milliseconds that a process has to become ready in. */
export const readyLimitOf = ({ ready }: ProcessSpec): number => Duration.toMillis(ready?.timeout ?? readyTimeoutMillis)

/** A run whose time ran out while nobody looked may be ready by now, so it gets this long to show that. */
const lastChanceMillis = 5000

/** What is left of a `limit` on becoming ready, when looking begins only after `elapsed` milliseconds. */
export const timeLeft = (limit: number, elapsed: number): number =>
  Math.max(limit - elapsed, Math.min(limit, lastChanceMillis))

/** With `auto`, a process that shows no sign of being ready is a worker, and counts as running after this long. */
export const autoReadyMillis = 20_000

/** How a run ended. */
export interface Ending {
  /**
   * The program's own exit code; or 124 if it was not ready in time, 1 if it hung or used too much memory, and 126 or
   * 127 if it could not start. Null if the code is not known.
   */
  readonly exitCode: number | null
  readonly signal: string | null
  /** What the run did, to follow "it": `exited with code 1`. */
  readonly cause: string
  /** What ended the run: the program, a spawn that failed, or a probe. Too much memory counts as `hung`. */
  readonly by: "program" | "spawn" | "not-ready" | "hung"
}

const optionsOf = ({ restart }: ProcessSpec) => (typeof restart === "string" ? { policy: restart } : restart)

/** The delays before a process's restarts. */
export const backoffOf = (spec: ProcessSpec): Backoff => {
  const { schedule, backoff = 200, maxBackoff } = optionsOf(spec) ?? {}
  const cap = maxBackoff ?? Math.max(30_000, Duration.toMillis(backoff))
  return schedule ?? Schedule.min([Schedule.exponential(backoff), Schedule.spaced(cap)])
}

/** Whether the program that owns a process chooses the delays before its restarts. */
export const asksOwnerForDelays = (spec: ProcessSpec): boolean => optionsOf(spec)?.askOwner === true

const hasOwnSchedule = (spec: ProcessSpec) => asksOwnerForDelays(spec) || optionsOf(spec)?.schedule !== undefined

/** Whether every exit of a process leads to a restart or to failure. */
export const neverCompletes = (spec: ProcessSpec): boolean => {
  const options = optionsOf(spec)
  return options?.policy === "always" && options.pastMax !== "last-exit"
}

/** The most restarts, and the milliseconds that they are counted over. */
export const limitOf = (spec: ProcessSpec) => {
  const { max = 5, within = 60_000 } = optionsOf(spec) ?? {}
  return { max, period: Duration.toMillis(within) }
}

/** Whether a process is a periodic job, whose good runs do not count against the default limit. */
const isPeriodic = (spec: ProcessSpec) => {
  const { max, backoff = 0 } = optionsOf(spec) ?? {}
  return max === undefined && !hasOwnSchedule(spec) && Duration.toMillis(backoff) >= 1000
}

/** Whether the delays before restarts begin again after this run. A caller's own Schedule sees good exits too. */
export const resetsBackoff = (spec: ProcessSpec, { exitCode }: Ending, uptime: number): boolean =>
  uptime >= steadyRunMillis || (exitCode === 0 && !hasOwnSchedule(spec))

/** Whether good runs that are `delay` milliseconds apart can go on for ever, without reaching the restart limit. */
export const staysWithinLimit = (spec: ProcessSpec, delay: number): boolean => {
  const { max, period } = limitOf(spec)
  return max === Infinity || isPeriodic(spec) || max * delay >= period
}

/** What follows a run. `recent` holds the times of the restarts that count against the limit. */
type Verdict =
  | { readonly next: "restart"; readonly recent: ReadonlyArray<number> }
  | { readonly next: "completed" | "failed"; readonly remark: string; readonly looped: boolean }

/** Applies a process's restart policy to a run that ended `now`, after `uptime` milliseconds. */
export const applyPolicy = (
  spec: ProcessSpec,
  ending: Ending,
  { now, uptime, recent }: { readonly now: number; readonly uptime: number; readonly recent: ReadonlyArray<number> },
): Verdict => {
  const options = optionsOf(spec) ?? { policy: ending.by === "hung" ? "on-failure" : "never" }
  const { policy, minUptime = 0, pastMax } = options
  const byExit = ending.exitCode === 0 ? "completed" : "failed"
  if (policy === "never" || (policy === "on-failure" && byExit === "completed")) {
    return { next: byExit, remark: byExit === "failed" ? ", and its restart policy is never" : "", looped: false }
  }
  if (uptime < Duration.toMillis(minUptime)) {
    const remark = ` within ${formatDuration(Duration.toMillis(minUptime))} of its start, too soon for a restart`
    return { next: byExit, remark, looped: false }
  }
  if (byExit === "completed" && isPeriodic(spec)) return { next: "restart", recent }
  const { max, period } = limitOf(spec)
  const counted = max === Infinity ? [] : recent.filter((time) => now - time < period)
  if (counted.length < max) return { next: "restart", recent: [...counted, now] }
  const next = pastMax === "last-exit" ? byExit : "failed"
  const span = period === Infinity ? "" : ` within ${formatDuration(period)}`
  return { next, remark: `, and had used its ${max} restart${max === 1 ? "" : "s"}${span}`, looped: next === "failed" }
}
