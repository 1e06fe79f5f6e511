// The wall clock is set back or forward while processes are supervised.
import { Clock, Effect } from "effect"
import { describe, expect, test } from "vitest"
import { pass, rule, underKeeper } from "../../test/virtual.ts"

const hour = 3_600_000
const stackOf = (spec) => ({ stack: { name: "s", folder: "/", processes: [{ name: "a", command: "a", ...spec }] } })

/** Moves the wall clock alone. */
const stepClock = (millis) =>
  Clock.clockWith((clock) =>
    Effect.sync(() => {
      const read = clock.currentTimeMillisUnsafe.bind(clock)
      const stepped = () => read() + millis
      Object.assign(clock, { currentTimeMillisUnsafe: stepped, currentTimeMillis: Effect.sync(stepped) })
    }),
  )

/** Ends each run with `code`, once in each `period`. */
const endRuns = Effect.fnUntraced(function* (host, times, period, code = 0) {
  for (let time = 0; time < times; time++) {
    if (host.program("a")?.alive) host.program("a").exit(code)
    yield* pass(period)
  }
})

describe.each([-hour, hour])("a step of %i ms", (step) => {
  test("does not use up a restart limit, also across a take-over", () =>
    underKeeper(function* ({ supervisor, sessions, host, takeOver }) {
      yield* Effect.andThen(stepClock(5 * hour), supervisor.up(stackOf({ restart: "always", problems: false })))
      yield* Effect.all([endRuns(host, 4, 20_000, 1), takeOver(stepClock(step)), endRuns(host, 8, 20_000, 1)])
      expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "ready", run: 13 })
    }))

  test("does not change a period", () =>
    underKeeper(function* ({ supervisor, host, takeOver }) {
      yield* Effect.andThen(stepClock(5 * hour), supervisor.up(stackOf({ schedule: { every: 1000 } })))
      yield* Effect.all([endRuns(host, 3, 1000), stepClock(step), endRuns(host, 3, 1000)])
      yield* Effect.all([takeOver(stepClock(step)), endRuns(host, 3, 1000)])
      expect(host.programs).toHaveLength(9)
    }))
})

describe("a calendar, when the clock is set back,", () => {
  const cron = (text) => stackOf({ schedule: { cron: text, timezone: "UTC" }, problems: false })

  rule("goes on if it has wildcards", function* ({ supervisor, host }) {
    yield* Effect.all([stepClock(5 * hour), supervisor.up(cron("* * * * *")), stepClock(-hour)])
    yield* endRuns(host, 4, 60_000)
    expect(host.programs).toHaveLength(3)
  })

  rule("does not repeat a fixed time", function* ({ supervisor, sessions, host }) {
    yield* Effect.all([stepClock(3 * hour - 1000), supervisor.up(cron("0 3 * * *")), endRuns(host, 2, 1000)])
    yield* Effect.andThen(stepClock(-120_000), pass(300_000))
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ run: 1, nextRunAt: 27 * hour })
  })
})
