import { Effect, Stream } from "effect"
import fc from "fast-check"
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { tempFolder } from "../../../../test/support/system.ts"
import { decodeEntries, encodeEntry } from "./log-format.ts"
import { openSessionLog } from "./session-log.ts"

const size = { cols: 80, rows: 24 }
const open = (folder, { isNew = true, limit = 64 * 1024, onError = expect.unreachable } = {}) => {
  const paths = isNew
    ? []
    : readdirSync(folder)
        .sort()
        .map((name) => join(folder, name))
  const stored = paths.map((path) => ({ path, bytes: statSync(path).size }))
  const onAppend = () => {
    try {
      log.flush()
    } catch (error) {
      onError(error)
    }
  }
  const log = openSessionLog({ folder, limit: () => limit, stored, onAppend, report: onError })
  return log
}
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

test("a disk that fails is reported, and gets what it missed once it works again", async () => {
  const errors = []
  const folder = join(tempFolder(), "late")
  const log = open(folder, { onError: (error) => errors.push(error.code) })
  const reused = Buffer.from("late ")
  log.append({ _tag: "Output", time: 1, data: reused }, 0, size)
  reused.fill("?")
  expect(errors).toEqual(["ENOENT"])
  mkdirSync(folder)
  fill(log, ["kept"], 5)
  log.close()
  expect(textOf(await read(log))).toBe("late kept")
})

test("past 2 MiB that a disk has not taken, the oldest shows as a gap", async () => {
  const folder = join(tempFolder(), "late")
  const log = open(folder, { limit: 2 ** 24, onError: () => {} })
  const texts = Array.from({ length: 300 }, (_, index) => `${index}`.padEnd(10_000))
  fill(log, texts)
  mkdirSync(folder)
  log.flush()
  log.close()
  const [gap, ...records] = await read(log)
  expect(gap).toMatchObject({ _tag: "Gap", bytes: 910_000 })
  expect(textOf(records) === texts.slice(91).join("")).toBe(true)
})

test("a file that is gone is a gap, and one that cannot be read fails its reader until it can be", async () => {
  const folder = tempFolder()
  const log = open(folder)
  fill(log, lines(1000))
  const path = join(folder, "00000002.log")
  renameSync(path, `${path}.away`)
  expect((await read(log)).filter(({ _tag }) => _tag === "Gap")).toHaveLength(1)
  mkdirSync(path)
  await expect(read(log)).rejects.toMatchObject({ _tag: "Unreachable", message: expect.stringContaining("EISDIR") })
  rmSync(path, { recursive: true })
  renameSync(`${path}.away`, path)
  expect(textOf(await read(log))).toBe(lines(1000).join(""))
  log.close()
})

test("a reader that is behind reads on after the log's folder is deleted", () =>
  Effect.gen(function* () {
    const folder = tempFolder()
    const log = open(folder)
    fill(log, lines(1000))
    const pull = yield* Stream.toPull(log.read(false))
    const first = yield* pull
    log.close()
    rmSync(folder, { recursive: true })
    const rest = yield* Stream.runCollect(Stream.fromPull(Effect.succeed(pull)))
    expect(textOf([...first, ...rest])).toBe(lines(1000).join(""))
  }).pipe(Effect.scoped, Effect.runPromise))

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
