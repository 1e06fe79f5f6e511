// Cron lines on the nights when the clocks change.
import { expect, test } from "vitest"
import { nextRun } from "./timetable.ts"

const minute = 60_000

/** The runs in the four hours after `from`, in UTC. As in `followPlan`, the plan is made again each minute. */
const runs = (cron, timezone, from) => {
  const start = Date.parse(from)
  const times = []
  for (let wall = start; wall < start + 240 * minute; wall += minute) {
    const { at } = nextRun({ cron, timezone }, { wall, monotonic: 0 }, undefined)
    if (at <= wall + minute) times.push(new Date(at).toISOString().slice(11, 16))
  }
  return times
}

const quarters = Array.from({ length: 16 }, (_, n) => new Date((n + 1) * 15 * minute).toISOString().slice(11, 16))

// Paris changes at 01:00 UTC: from 03:00 back to 02:00 in October, and from 02:00 to 03:00 in March.
test.each([
  ["*/15 * * * *", "2026-10-25", quarters],
  ["@hourly", "2026-10-25", ["01:00", "02:00", "03:00", "04:00"]],
  ["*/30 2 * * *", "2026-10-25", ["00:30", "01:00", "01:30"]],
  ["30 2 * * *", "2026-10-25", ["00:30"]],
  ["*/15 * * * *", "2026-03-29", quarters],
  ["20 * * * *", "2026-03-29", ["00:20", "01:20", "02:20", "03:20"]],
  ["*/30 2 * * *", "2026-03-29", []],
  ["30 2 * * *", "2026-03-29", ["01:00"]],
  ["15,45 2 * * *", "2026-03-29", ["01:00"]],
  ["30 3 * * *", "2026-03-29", ["01:30"]],
])("%s on %s in Paris runs as under Debian's cron", (cron, day, times) =>
  expect(runs(cron, "Europe/Paris", `${day}T00:00Z`)).toEqual(times),
)
