import { expect, test } from "vitest"
import { parseDate } from "./date.ts"

test.each([
  ["2026-03-01", new Date(2026, 2, 1)],
  ["2026-03-01 14:30", new Date(2026, 2, 1, 14, 30)],
  ["2026-03-01T14:30:05.250Z", new Date(Date.UTC(2026, 2, 1, 14, 30, 5, 250))],
  ["2026-03-01 14:30:00 +0200", new Date(Date.UTC(2026, 2, 1, 12, 30))],
  ["2026-03-01T14:30-05:00", new Date(Date.UTC(2026, 2, 1, 19, 30))],
])("reads %s", (text, date) => expect(parseDate(text)).toEqual(date))

test.each(["2026", "10", "2026-02-30", "2026-13-01", "2026-03-01 25:00", "01/03/2026"])("refuses %s", (text) =>
  expect(parseDate(text)).toBeUndefined(),
)
