import * as Clock from "effect/Clock"
import * as Cron from "effect/Cron"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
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

const parse = ({ cron = "", timezone }: Timetable) => Cron.parse(cronFields(cron), timezone)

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

/** A timetable without a zone follows its caller's `TZ`, where that is the name of one. */
export const inZone = (timetable: Timetable, TZ: string | undefined): Timetable => {
  const zoned = { ...timetable, timezone: timetable.timezone ?? TZ?.replace(/^:/, "") }
  return timetable.cron && zoned.timezone && !timetableFlaw(zoned) ? zoned : timetable
}

/** The first time after `now` that a job is due. A period counts from `planned`, the time of an earlier run. */
export const nextRun = (timetable: Timetable, now: number, planned = now): number => {
  if (timetable.every === undefined) return Cron.next(Result.getOrThrow(parse(timetable)), now).getTime()
  const period = Duration.toMillis(timetable.every)
  return planned + (Math.floor((now - planned) / period) + 1) * period
}

/** A timer stands still while the machine sleeps, so the clock is read again at least this often. */
const longestSleepMs = 60_000

/** Waits until the clock shows this time. */
export const sleepUntil = Effect.fnUntraced(function* (time: number) {
  for (let left; (left = time - (yield* Clock.currentTimeMillis)) > 0;)
    yield* Effect.sleep(Math.min(left, longestSleepMs))
})
