import { Effect, Stream } from "effect"
import fc from "fast-check"
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { tempFolder } from "../../../../test/support/system.ts"
import { decodeEntries, encodeEntry } from "./log-format.ts"
import { openSessionLog } from "./session-log.ts"

const size = { cols: 80, rows: 24 }
const fail = (error) => expect.unreachable(String(error))
const open = (folder, options) => openSessionLog({ folder, limit: 64 * 1024, isNew: true, onError: fail, ...options })
const read = (log) => Effect.runPromise(Stream.runCollect(log.read(false)))
const textOf = (records) => Buffer.concat(records.flatMap(({ data }) => data ?? [])).toString()
const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`)

const fill = (log, texts, offset = 0) => {
  for (const text of texts) {
    log.append({ _tag: "Output", time: 1, data: Buffer.from(text) }, offset, size)
    offset += text.length
  }
}

test("the cap drops the oldest output, and a reader is told how much", async () => {
  const folder = tempFolder()
  const log = open(folder)
  fill(log, lines(10_000))
  log.close()
  const stored = () => readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)
  await expect.poll(stored).toBeLessThanOrEqual(64 * 1024)
  expect(stored()).toBeGreaterThan(54 * 1024)
  const [gap, ...records] = await read(open(folder, { isNew: false }))
  expect(gap._tag).toBe("Gap")
  expect(textOf(records)).toBe(lines(10_000).join("").slice(gap.bytes))
})

test("a follower that is behind loses nothing to the cap", () =>
  Effect.gen(function* () {
    const log = open(tempFolder())
    const pull = yield* Stream.toPull(log.read(true))
    expect(yield* pull).toMatchObject([{ _tag: "Live" }])
    fill(log, lines(10_000))
    log.close()
    expect(textOf(yield* Stream.runCollect(Stream.fromPull(Effect.succeed(pull))))).toBe(lines(10_000).join(""))
  }).pipe(Effect.scoped, Effect.runPromise))

test("a torn last write loses only itself, and the log goes on after it", async () => {
  const folder = tempFolder()
  const first = open(folder)
  fill(first, ["one ", "two ", "torn"])
  first.close()
  const path = join(folder, "00000001.log")
  const whole = readFileSync(path)
  for (let cut = 1; cut <= 31; cut++) {
    writeFileSync(path, whole.subarray(0, -cut))
    expect(textOf(await read(open(folder, { isNew: false })))).toBe("one two ")
  }
  const second = open(folder, { isNew: false })
  fill(second, ["three"], 8)
  second.close()
  expect(textOf(await read(second))).toBe("one two three")
})

test("a disk that fails is reported, and shows as a gap once it works again", async () => {
  const errors = []
  const folder = join(tempFolder(), "late")
  const log = open(folder, { onError: (error) => errors.push(error.code) })
  fill(log, ["lost"])
  expect(errors).toEqual(["ENOENT"])
  mkdirSync(folder)
  fill(log, ["kept"], 4)
  log.close()
  expect(await read(log)).toMatchObject([{ _tag: "Gap", bytes: 4 }, { _tag: "Output" }])
})

test("damage anywhere loses only the records that it touches, wherever the file is cut into pieces", () => {
  const payloads = fc.array(fc.uint8Array({ minLength: 1, maxLength: 60 }), { minLength: 1, maxLength: 12 })
  fc.assert(
    fc.property(payloads, fc.nat(), fc.uint8Array({ maxLength: 40 }), fc.nat(), (datas, place, noise, split) => {
      const encoded = datas.map((data, offset) =>
        Buffer.concat(encodeEntry({ record: { _tag: "Output", time: 1, data }, offset, ...size })),
      )
      const file = Buffer.concat(encoded)
      Buffer.from(noise).copy(file, place % file.length)
      let start = 0
      const intact = encoded.flatMap((bytes, index) =>
        file.subarray(start, (start += bytes.length)).equals(bytes) ? [index] : [],
      )
      const head = decodeEntries(file.subarray(0, 1 + (split % file.length)), false)
      const entries = [...head.entries, ...decodeEntries(file.subarray(head.used), true).entries]
      expect(entries.map(({ offset }) => offset)).toEqual(intact)
      for (const { offset, record } of entries) expect(record.data.equals(datas[offset])).toBe(true)
    }),
    { seed: 1, numRuns: 1000 },
  )
})
