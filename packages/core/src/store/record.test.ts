import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { decodeRecord, encodeRecord } from "./record.ts"

const homes = join(import.meta.dirname, "../../../../test/home/fixtures")
const released = readdirSync(homes, { recursive: true })
  .filter((path) => path.endsWith("session.json"))
  .map((path) => [path, readFileSync(join(homes, path), "utf8")])

const rewritten = (text) => {
  const { record, ...filing } = decodeRecord("pty_1", text)
  return decodeRecord("pty_1", encodeRecord(record, filing))
}

test.each(released)("%s is read whole, and is the same once it has been written again", (_, text) => {
  // Since version 2, the record of an ended session has no environment.
  const { info, env = {}, logLimit, createdAt } = JSON.parse(text)
  const read = decodeRecord("pty_1", text)
  expect(read).toMatchObject({ logLimit, createdAt, record: { info: { ...info, id: "pty_1" }, launch: { env } } })
  expect(rewritten(text)).toEqual(read)
})

const ended = released
  .map(([, text]) => JSON.parse(text))
  .find(({ version, info }) => version === 1 && info.status === "exited")

test("what version 1 kept beside `info`, or in the words of `why`, moves to real fields", () => {
  const source = { folder: "/shop", files: ["/shop/ptyard.yaml"] }
  const info = { ...ended.info, state: "completed", why: "it exited with 0 before it was ready" }
  const result = { state: "error", message: "no quota" }
  const text = JSON.stringify({ ...ended, info, source, result, port: 3000, problem: "no quota", inherit: undefined })
  expect(rewritten(text).record).toMatchObject({
    ready: false,
    info: { source, port: 3000, activity: result, attention: { reason: "problem", evidence: "no quota" } },
  })
  expect(rewritten(text).record.launch.inherit).toEqual({})
})

test("readiness does not depend on the words of `why`", () => {
  const { record, ...filing } = decodeRecord("pty_1", JSON.stringify(ended))
  for (const [ready, why] of [
    [false, "it ended"],
    [true, "it printed: before it was ready"],
  ]) {
    const text = encodeRecord({ ...record, ready, info: { ...record.info, state: "completed", why } }, filing)
    expect(decodeRecord("pty_1", text).record).toMatchObject({ ready, info: { why } })
  }
})

test("a record of a later version is refused", () => {
  expect(() => decodeRecord("pty_1", JSON.stringify({ ...ended, version: 3 }))).toThrow()
})
