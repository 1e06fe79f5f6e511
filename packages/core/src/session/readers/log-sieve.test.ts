import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { split } from "../../../test/terminal-output.ts"
import { makeLineReader } from "../../terminal/lines/line-reader.ts"
import { makeSieve } from "./log-sieve.ts"

const output = (data, more = {}) => ({ _tag: "Output", time: 0, data: Buffer.from(data), ...more })

test("plain lines without the text are left out, and what stays keeps its offset", () => {
  expect(makeSieve("needle")(output("one\r\n\x1b[1mtwo\r\n\t\x1b[mthree\r\nfour", { offset: 10 }))).toEqual([
    output("one\r\n\x1b[1mtwo\r\n", { offset: 10 }),
    output("four", { offset: 35 }),
  ])
})

test("a search finds the same lines with and without it, however the text was drawn", () => {
  const often = ["a", "b", "A", "é", "x", "x", "x", "\t", "\r\n", "\r\n", "\r\n", "\r\n", "\n", "\x1b[31m"]
  const seldom = ["\r", "\b", "\x00", "\x85", "\x1b[K", "\x1b[D", "\x1b7", "\x1b8", "\x1b]0;", "\x07", "\x1b[A"]
  const piece = fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...often) }, fc.constantFrom(...seldom))
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 })
  const texts = fc.constantFrom("ab", "aéb", "é", "a\t")
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 300, size: "max" }), sizes, texts, (pieces, lengths, text) => {
      const found = (records) => {
        const reader = makeLineReader()
        const lines = [...records.flatMap(({ data }) => reader.push(data)), reader.flush() ?? ""]
        return lines.filter((line) => line.toLowerCase().includes(text))
      }
      const records = split(Buffer.from(pieces.join("")), lengths).map((data) => output(data))
      expect(found(records.flatMap(makeSieve(text)))).toEqual(found(records))
    }),
    runs(500),
  )
})
