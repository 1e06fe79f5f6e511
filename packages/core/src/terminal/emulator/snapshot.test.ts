import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { output, size } from "../../../test/terminal-output.ts"
import { makeEmulator } from "./emulator.ts"

const everything = { scrollback: true, cells: true }
const small = { cols: 20, rows: 4 }

const fed = (size, ...chunks) => {
  const emulator = makeEmulator(size)
  for (const chunk of chunks) emulator.write(Buffer.from(chunk))
  return emulator
}

/** Output that brings out what a screen does not show: the pen, character sets, saved cursor, tabs and region. */
const probe = "\x18q\tq\x1b8q\r\n\n\n\n\n\nq\x1b[?1049lq\tq\r\n\n\n\n\n\nq\x1b[<u\x1b[23t"

const cutOutput = fc.tuple(output, fc.nat()).map(([data, cut]) => {
  const at = cut % (data.length + 1)
  return [data.subarray(0, at).toString("latin1"), data.subarray(at).toString("latin1")]
})
const bytes = (latin1) => Buffer.from(latin1, "latin1")

test("a snapshot taken at any byte, and then the rest, equal the whole stream", () => {
  fc.assert(
    fc.property(size, cutOutput, (size, [before, after]) => {
      const whole = fed(size, bytes(before))
      const viewer = fed(size, whole.snapshot())
      for (const more of ["", after, probe]) {
        whole.write(bytes(more))
        viewer.write(bytes(more))
        expect(viewer.read(everything)).toEqual(whole.read(everything))
      }
    }),
    runs(500),
  )
})

test("sleeping at any byte changes nothing", () => {
  fc.assert(
    fc.property(size, cutOutput, (size, [before, after]) => {
      const sleeper = fed(size, bytes(before))
      sleeper.cursor()
      sleeper.sleep()
      sleeper.write(bytes(after + probe))
      expect(sleeper.read(everything)).toEqual(fed(size, bytes(before + after + probe)).read(everything))
    }),
    runs(100),
  )
})

test.each([
  ["a half-received sequence", "\x1b[3", "1mx"],
  ["a half-received title", "\x1b]2;ti", "tle\x07"],
  ["a half-received character", "\xe4\xb8", "\xad"],
  ["a pending wrap", "x".repeat(20), "y"],
  ["a character to repeat", "x", "\x1b[3b"],
  ["the main screen under the alternate one", "main\r\n\x1b[?1049h\x1b[Halt", "\x1b[?1049lx"],
  ["the saved cursor", "\x1b[2;3H\x1b[31m\x1b(0\x1b7\x1b[m\x1b(B\x1b[H", "\x1b8q"],
  ["the scroll region", "top\x1b[2;3r\x1b[3H", "a\nb\nc"],
  ["tab stops", "\x1b[3g\x1b[4G\x1bH\r", "\tx"],
  ["character sets", "\x1b)0\x0e", "lqk"],
])("a snapshot carries %s", (_, before, after) => {
  const whole = fed(small, bytes(before + after)).read(everything)
  expect(fed(small, fed(small, bytes(before)).snapshot(), bytes(after)).read(everything)).toEqual(whole)
  expect(fed(small, bytes(after)).read(everything)).not.toEqual(whole)
})

const numbered = (count) => Array.from({ length: count }, (_, n) => `line ${n}`)

test("history scrolls into the viewer's own, which stays", () => {
  const session = fed(small, numbered(10).join("\r\n"))
  const viewer = fed(small, "mine\r\n\n\n\n\x1b[H\x1b[2J", session.snapshot({ history: 3 }))
  expect(viewer.read({ scrollback: true }).text.split("\n")).toEqual(["mine", ...numbered(10).slice(3)])
})

test("a snapshot never resets the terminal, erases its history or asks it anything", () => {
  fc.assert(
    fc.property(size, output, (size, data) => {
      const snapshot = fed(size, data, "\x18").snapshot()
      expect(snapshot.toString()).not.toMatch(/\x1bc|\x1b\[3J/)
      const answers = []
      makeEmulator(size, { onAnswer: (answer) => answers.push(answer) }).write(snapshot)
      expect(answers).toEqual([])
    }),
    runs(70),
  )
})

test("a screen that slept rewraps like one that did not", () => {
  const [slept, awake] = [0, 1].map(() => fed(small, `${"word ".repeat(9)}中文\r\n`.repeat(5), "$ "))
  slept.cursor()
  slept.sleep()
  for (const emulator of [slept, awake]) emulator.resize({ cols: 60, rows: 6 })
  expect(slept.read(everything)).toEqual(awake.read(everything))
  expect(slept.lines()[0]).toBe(`${"word ".repeat(9)}中文`)
})
