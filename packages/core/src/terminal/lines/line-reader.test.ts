import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { lengths, noise, output, sgr, split } from "../../../test/terminal-output.ts"
import { makeEmulator } from "../emulator/emulator.ts"
import { makeLineReader, maxLineLength } from "./line-reader.ts"

const linesOf = (data, options = {}, sizes = [Infinity]) => {
  const reader = makeLineReader(options)
  const lines = split(Buffer.from(data), sizes).flatMap((chunk) => reader.push(chunk))
  const last = reader.flush()
  return last === undefined ? lines : [...lines, last]
}

test.each([
  ["10%\r50%\r100%\n", ["100%"]],
  ["a\r\n\r\n\tb \r\r\nc", ["a", "", "\tb ", "c"]],
  ["longer\rab\n", ["abnger"]],
  ["longer\rab\x1b[K\n", ["ab"]],
  ["old\x1b[2K\x1b[1Gnew\n", ["new"]],
  ["😀x\b \by\n", ["😀y"]],
  ["a\x1b[3Cb\x1b[2Dc\x1b[8Gd\n", ["a  cb  d"]],
  ["abcd\x1b[3D\x1b[P\x1b[2@\n", ["a  cd"]],
  ["-\x1b[4b\n", ["-----"]],
  ["\x1b[1;31mred\x1b[m\x07\x1b]0;title\x07\x1b[6n\x00\n", ["red"]],
  ["\x1b[?1049h\x1b[2J\x1b[1;1Htop\x1b[1;8Hright\x1b[9;3Hlow\x1b[H", ["top    right", "  low"]],
  ["one\r\n\x1b[Atwo\r\n", ["one", "two"]],
  ["😀😀\b\b\x1b[Kx\n", ["😀x"]],
  ["step \x1b71\x1b82\x1b83\n", ["step 3"]],
  ["ac\b\x1b[4hb\n", ["abc"]],
  ["\x1b(0lqék\x1b(Bq\n\x1b(0\x1bcq\n", ["┌─é┐q", "q"]],
  ["\x1b[Hone\x1b[H\x1b[Ltwo\x1b[H\x1b[Jthree", ["one", "two", "three"]],
  ["\x1b[23Htext\r\nmore\x1b[24Hstatus", ["text", "more", "status"]],
])("%j reads as %j", (data, lines) => expect(linesOf(data)).toEqual(lines))

test("an unfinished line waits for its end", () => {
  const reader = makeLineReader()
  expect(reader.push(Buffer.from("a\nName: \x1b["))).toEqual(["a"])
  expect(reader.push(Buffer.from("1mx\n"))).toEqual(["Name: x"])
  expect(reader.flush()).toBeUndefined()
})

test("a line with no end is cut, between characters, and nothing is lost", () => {
  const text = `x${"😀".repeat(maxLineLength)}`
  const lines = linesOf(text, {}, [4096])
  expect(lines.map((line) => line.length)).toEqual([maxLineLength - 1, maxLineLength, 2])
  expect(lines.join("")).toBe(text)
})

test("a long line loses nothing when autowrap is off", () => {
  const text = "x".repeat(maxLineLength + 9)
  expect(linesOf(`\x1b[?7l${text}`).join("")).toBe(text)
})

test.each(["\x1b[9999Cy", "\x1b[9999b", "\b\x1b[9999@", "\x1b[9;9999Hy"])(
  "%j adds a bounded number of columns",
  (data) => expect(linesOf(`x${data}`).join("").length).toBeLessThan(260),
)

test("with colour, each line sets its own and ends with the default pen", () => {
  expect(linesOf("\x1b[1;38;5;9ma\nb\x1b[22mc\x1b[39md\nxy\r\x1b[44mz\n", { color: true })).toEqual([
    "\x1b[1;38;5;9ma\x1b[0m",
    "\x1b[1;38;5;9mb\x1b[0;38;5;9mc\x1b[0md",
    "\x1b[44mz\x1b[0my",
  ])
})

test("any output gives the same lines however it is split, free of controls, and the same text with colour", () => {
  fc.assert(
    fc.property(fc.oneof(output, noise), lengths(), (data, sizes) => {
      const lines = linesOf(data)
      expect(linesOf(data, {}, sizes)).toEqual(lines)
      expect(lines.join("").replaceAll("\t", "")).not.toMatch(/\p{Cc}/u)
      expect(linesOf(data, { color: true }, sizes).map((line) => line.replace(/\x1b\[[\d;:]*m/g, ""))).toEqual(lines)
    }),
    runs(500),
  )
})

test("plain lines among others read the same as when each byte is drawn alone", () => {
  const pieces = fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom("word ", "\t", "✓ é😀", "\r\n", "\r\n", "\n", "\r\r\n", "x".repeat(90)) },
    { weight: 2, arbitrary: sgr },
    fc.constantFrom(
      "\r",
      "\x1b7",
      "\x1b8",
      "\x1b(0",
      "\x1b(B",
      "\x1b]0;",
      "\x07",
      "\x1b[",
      "\x1b[2b",
      "\x1b[A",
      "\x85",
    ),
  )
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 200, size: "max" }), fc.boolean(), (parts, keepEnds) => {
      expect(linesOf(parts.join(""), { keepEnds })).toEqual(linesOf(parts.join(""), { keepEnds }, [1]))
    }),
    runs(300),
  )
})

test("an edited line reads as it looks on a screen", () => {
  const edits = fc.constantFrom(
    "ab",
    "cdef",
    "\r",
    "\b",
    "\x1b[K",
    "\x1b[2K",
    "\x1b[1K",
    "\x1b[2C",
    "\x1b[3G",
    "\x1b[P",
  )
  const cellsAfter = (data) => {
    const emulator = makeEmulator({ cols: 200, rows: 2 })
    emulator.write(Buffer.from(data))
    return emulator.read({ cells: true }).cells[0]?.flatMap((cell, x) => (cell.text === " " ? [] : [[x, cell]])) ?? []
  }
  fc.assert(
    fc.property(fc.array(fc.oneof(edits, edits, sgr), { maxLength: 30, size: "max" }), (parts) => {
      expect(cellsAfter(linesOf(`${parts.join("")}\n`, { color: true })[0])).toEqual(cellsAfter(parts.join("")))
    }),
    runs(140),
  )
})
