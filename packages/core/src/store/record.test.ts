import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { decodeRecord, encodeRecord } from "./record.ts"

const folder = join(import.meta.dirname, "../../../../test/home/fixtures/0.1.0/sessions")
const released = readdirSync(folder).map((id) => [id, readFileSync(join(folder, id, "session.json"), "utf8")])

test.each(released)("the record that 0.1.0 wrote for %s is written again as it was", (id, text) => {
  const { record, ...filing } = decodeRecord(id, text)
  expect(encodeRecord(record, filing)).toBe(text)
})

test("a reported error is kept, beside an `info` that 0.1.0 can read", () => {
  const [id, text] = released[0]
  const { record, ...filing } = decodeRecord(id, text)
  const activity = { state: "error", kind: null, message: "no quota", progress: null, source: "report" }
  const info = { ...record.info, activity, attention: { reason: "problem", evidence: "no quota" } }
  const stored = encodeRecord({ ...record, info }, filing)
  expect(decodeRecord(id, stored).record.info).toEqual(info)
  expect(JSON.parse(stored).info).toEqual({ ...JSON.parse(text).info, attention: null })
})
