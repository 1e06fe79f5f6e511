// test/watchers has the real tools. These are the rules about lines, whatever prints them.
import fc from "fast-check"
import { expect, test } from "vitest"
import { makeLineReader } from "../terminal/lines/line-reader.ts"
import { makeProblemFinder } from "./problems.ts"

const follow = (problems = undefined) => {
  const finder = makeProblemFinder({ problems })
  let offset = 0
  const feed = (data) => {
    const found = finder.read([{ offset, data }])
    offset += data.length
    return { ...found, ...finder.problem() }
  }
  return Object.assign((...lines) => feed(Buffer.from(lines.map((line) => `${line}\r\n`).join(""))), { feed })
}

const tscFailed = [
  "a.ts:1:12 - error TS1109: Expression expected.",
  "[\x1b[90m9:00:00 AM\x1b[0m] Found 1 error. Watching for file changes.",
]
const tscPassed = "9:00:01 AM - Found 0 errors. Watching for file changes."

test("gives the line with the cause, and that of the latest failure only", () => {
  const print = follow()
  expect(print(...tscFailed)).toMatchObject({ evidence: tscFailed[0], down: false })
  expect(print("b.ts(2,1): error TS2304: No.", tscFailed[1]).evidence).toBe("b.ts(2,1): error TS2304: No.")
  expect(print(tscPassed)).toEqual({ recovered: true })
})

test.each([
  "Error: connect ECONNREFUSED",
  "GET /api 500 Internal server error: boom",
  "error TS1109 is a common one",
  "Found 3 errors in the form",
  "job 7: Failed running 'backup'",
  'level=info msg="[nodemon] app crashed - waiting for file changes"',
  " Test Files 1 failed | 0 passed (2)",
  "FAIL",
  "file: /var/log/error.log",
])("takes no notice of the ordinary line %j", (line) => expect(follow()(line)).toEqual({ recovered: false }))

test("keeps apart the programs of a runner that labels their lines", () => {
  for (const [a, b] of [
    ["[0] ", "[1] "],
    ["@shop/a:dev: ", "@shop/b:dev: "],
    ["packages/a dev: ", "packages/b dev: "],
  ]) {
    const print = follow()
    expect(print(...tscFailed.map((line) => a + line), b + tscPassed).evidence).toBe(a + tscFailed[0])
    expect(print(a + tscPassed, `${b}Restarting 'b.js'`)).toEqual({ recovered: true })
  }
})

test("puts a program that is down before a compiler's complaint, and says where it was started afresh", () => {
  const print = follow()
  expect(print(...tscFailed, "TypeError: no", "Failed running 'a.js'")).toMatchObject({
    evidence: "TypeError: no",
    down: true,
  })
  expect(print("\x1bc\x1b[32mRestarting 'a.js'\x1b[39m")).toMatchObject({
    evidence: tscFailed[0],
    relaunchedAt: expect.any(Number),
  })
})

test("finds the same wherever the output is cut", () => {
  const output = Buffer.from(["é".repeat(50), ...tscFailed, "more", "FATAL é", ""].join("\r\n"))
  const cuts = fc.array(fc.nat(output.length), { maxLength: 8 })
  fc.assert(
    fc.property(cuts, fc.boolean(), (at, own) => {
      const { feed } = follow(own ? { rules: [{ on: "^FATAL" }] } : {})
      const ends = [...at.toSorted((a, b) => a - b), output.length]
      const last = ends.map((end, index) => feed(output.subarray(ends[index - 1] ?? 0, end))).at(-1)
      expect(last.evidence).toBe(own ? "FATAL é" : tscFailed[0])
    }),
    { seed: 1, numRuns: 100 },
  )
})

test("adds a user's rules, which see plain lines, and leaves out built-in ones", () => {
  const print = follow({ rules: [{ on: "^FATAL.*disk$", off: "^reloaded" }], without: ["tsc"] })
  expect(print(...tscFailed, "not FATAL: disk").evidence).toBeUndefined()
  expect(print("\x1b[31mFATAL\x1b[0m: disk")).toMatchObject({ evidence: "FATAL: disk", down: true })
  expect(print("FATAL: disk", "reloaded").evidence).toBeUndefined()
  expect(makeProblemFinder({ problems: false })).toBeUndefined()
})

test("finds the line of a spinner that erases itself", () => {
  const print = follow({ rules: [{ on: "^FATAL" }] })
  expect(print("starting", "| loading\x1b[2K\x1b[1GFATAL: no disk", "more").evidence).toBe("FATAL: no disk")
})

test("gives a user's rules the lines that logs shows, however they are drawn and cut", () => {
  const controls = ["\r\n", "\r\n", "\r", "\b", "\x1b[2K", "\x1b[1G", "\x1b[A", "\x1b[31m", "\x1b]0;FATAL\x07"]
  const chunk = fc.array(fc.constantFrom("FATAL", "FA", "TAL", "OK", "é ", ...controls), { maxLength: 14 })
  const rules = fc.constantFrom("^FATAL", "FATAL$", "FATAL(?!\\s)")
  fc.assert(
    fc.property(fc.array(chunk), rules, (chunks, on) => {
      const [{ feed }, reader] = [follow({ rules: [{ on, off: "^OK" }] }), makeLineReader()]
      let isBroken = false
      for (const data of chunks.map((parts) => Buffer.from(parts.join("")))) {
        for (const line of reader.push(data))
          isBroken = new RegExp(on).test(line) || (isBroken && !line.startsWith("OK"))
        expect(feed(data).down === true).toBe(isBroken)
      }
    }),
    { seed: 1, numRuns: 500 },
  )
})

test("makes a problem of a pattern that runs out of time, by name", () => {
  const { evidence, down } = follow({ rules: [{ on: "(\\w+\\s?)+ready" }] })(
    "a sentence of quite ordinary length, ".repeat(3).replaceAll(",", ""),
  )
  expect([evidence, down]).toEqual([expect.stringContaining("(\\w+\\s?)+ready/ ran for over"), true])
})
