import * as Cron from "effect/Cron"
import * as DateTime from "effect/DateTime"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Result from "effect/Result"
import { type Now, readClocks, toWall } from "./clock.ts"
import type { Timetable } from "./spec.ts"

const shorthands = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
])

/** Cron text, with a shorthand such as `@daily` written out. */
export const cronFields = (cron: string): string => shorthands.get(cron.trim()) ?? cron.trim()

/** Whether cron text names its hours and minutes, such as `0 3 * * *`. */
const hasFixedTime = (cron: string) =>
  cronFields(cron)
    .split(/\s+/)
    .slice(-5, -3)
    .every((field) => !field.startsWith("*"))

/** In the hour that is repeated when the clocks go back, a fixed time comes once, and a line with wildcards goes on. */
const parse = ({ cron = "", timezone }: Timetable) =>
  Cron.parse(cronFields(cron), timezone ?? DateTime.zoneMakeLocal(), {
    onDstOverlap: hasFixedTime(cron) ? "earlier" : "both",
  })

const longestPeriodMs = Duration.toMillis("366 days")

/** Why a timetable cannot be followed, if it cannot. */
export const timetableFlaw = (timetable: Timetable): string | undefined => {
  const { cron, every, timezone } = timetable
  if ((cron === undefined) === (every === undefined)) return "needs exactly one of cron and every"
  if (every !== undefined) {
    const period = Duration.toMillis(every)
    return period >= 100 && period <= longestPeriodMs ? undefined : "the time between runs is from 100ms to a year"
  }
  const parsed = parse({ cron })
  if (Result.isFailure(parsed)) return `"${cron}" is not a schedule such as "0 3 * * *": ${parsed.failure.message}`
  if (Result.isFailure(parse(timetable))) return `"${timezone}" is not a time zone such as Europe/Paris`
  return Result.isFailure(Result.try(() => Cron.next(parsed.success, 0)))
    ? `"${cron}" names no day that exists`
    : undefined
}

/** Gives a cron timetable without a time zone the caller's `TZ`, if that is a valid zone name. */
export const inZone = (timetable: Timetable, TZ: string | undefined): Timetable => {
  const zoned = { ...timetable, timezone: timetable.timezone ?? TZ?.replace(/^:/, "") }
  return timetable.cron && zoned.timezone && !timetableFlaw(zoned) ? zoned : timetable
}

/** When a job is next due: `at` on the wall clock. A period goes by its `deadline` on the monotonic clock instead. */
export interface Plan {
  readonly at: number
  readonly deadline?: number | undefined
}

/** A clock that is set back by more than this was wrong, and the runs under it do not count. Debian's cron does the same. */
const longestStepMs = Duration.toMillis("3 hours")

const [minuteMs, dayMs] = [Duration.toMillis("1 minute"), Duration.toMillis("1 day")]

/**
 * The next time of a cron line. When the clocks go forward, a fixed time that they skip comes at the change, and a line
 * with wildcards goes by the new time. Debian's cron does the same.
 */
const nextTime = (timetable: Timetable, after: number): number => {
  const cron = Result.getOrThrow(parse(timetable))
  const at = Cron.next(cron, after).getTime()
  const timeZone = Option.getOrThrow(cron.tz)
  const offsetAt = (time: number) => DateTime.zonedOffset(DateTime.makeZonedUnsafe(time, { timeZone }))
  // For a time that is skipped, `Cron.next` gives one after the change, which the line does not name.
  if (Cron.match(cron, at) || offsetAt(at - dayMs) >= offsetAt(at)) return at
  if (!hasFixedTime(timetable.cron ?? "")) return nextTime(timetable, at)
  let change = at - (at % minuteMs)
  while (offsetAt(change - minuteMs) === offsetAt(at)) change -= minuteMs
  return change
}

/**
 * The first time after `now` that a job is due. `planned` is the `deadline`, or else the `at`, of another of its runs:
 * a period counts from there, and a fixed time does not come twice because the clock was set back.
 */
export const nextRun = (timetable: Timetable, now: Now, planned: number | undefined): Plan => {
  const { cron = "", every } = timetable
  if (every === undefined) {
    const isRepeat = planned !== undefined && planned - now.wall < longestStepMs && hasFixedTime(cron)
    const after = isRepeat ? Math.max(planned, now.wall) : now.wall
    return { at: nextTime(timetable, after) }
  }
  const [period, from] = [Duration.toMillis(every), planned ?? now.monotonic]
  const deadline = from + (Math.floor((now.monotonic - from) / period) + 1) * period
  return { at: toWall(deadline, now), deadline }
}

/** A timer notices neither a step of the wall clock nor a machine that sleeps, so the clocks are read at least this often. */
const longestSleepMs = 60_000

/** A plan whose time on the wall clock is off by more than this is made again. */
const toleranceMs = 1000

/** Waits until a plan is due, or until the wall clock has been set so that the plan is outdated. */
export const followPlan = Effect.fnUntraced(function* (timetable: Timetable, plan: Plan, planned: number | undefined) {
  for (;;) {
    const now = yield* readClocks
    const left = plan.deadline === undefined ? plan.at - now.wall : plan.deadline - now.monotonic
    if (left <= 0) return "due" as const
    if (Math.abs(nextRun(timetable, now, plan.deadline ?? planned).at - plan.at) > toleranceMs)
      return "outdated" as const
    yield* Effect.sleep(Math.min(left, longestSleepMs))
  }
})
