import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { output, size } from "../../../test/terminal-output.ts"
import { makeEmulator } from "../emulator/emulator.ts"
import { makeModeTracker } from "./mode-tracker.ts"

const restoreAfter = (data) => {
  const tracker = makeModeTracker()
  tracker.push(Buffer.from(data))
  return tracker.restore()
}

test.each([
  ["text\r\n\x1b[?25l\x1b[?25h\x1b[?1049h\x1b[?1049l", ""],
  ["\x1b[?1000;1006h\x1b[?25l", "\x1b[?1000l\x1b[?1006l\x1b[?25h"],
  ["\x1b[>1u\x1b[?1049h\x1b[>3u\x1b[>5u", "\x1b[<2u\x1b[?1049l\x1b[<1u"],
  ["\x1b[?1049h\x1b[>1u\x1b[?1049l", "\x1b[?1049h\x1b[<1u\x1b[?1049l"],
  ["\x1b[2;5r", "\x1b7\x1b[r\x1b8"],
  ["\x1b[?2026h\x1b]0;half", "\x18\x1b[?2026l"],
  ["\x1b]11;#fff\x07\x1b]4;1;red\x07\x1b]10;?\x07", "\x1b]111\x1b\\\x1b]104;1\x1b\\"],
  ["\x1b]8;;https://example.com\x07\x1b[>4;2m", "\x1b]8;;\x1b\\\x1b[>4m"],
])("%j is undone by %j", (data, undo) => expect(restoreAfter(data)).toBe(undo))

test("restoring twice does nothing more", () => {
  const tracker = makeModeTracker()
  tracker.push(Buffer.from("\x1b[?1049h\x1b[>1u\x1b[31m\x1b["))
  tracker.restore()
  expect(tracker.restore()).toBe("")
})

test("after any output, the terminal keeps its text and then behaves like a fresh one", () => {
  const shell = "\x1b[H\x1b[2Jlq\tk\nx\r\n0123456789abcdef\x1b[Hy\r\n\n\n\n\n\nz"
  fc.assert(
    fc.property(size, output, (size, data) => {
      const [used, fresh] = [makeEmulator(size), makeEmulator(size)]
      used.write(data)
      const before = used.read()
      used.write(Buffer.from(restoreAfter(data)))
      if (!before.modes.alternateScreen) expect(used.read().text).toBe(before.text)
      for (const emulator of [used, fresh]) emulator.write(Buffer.from(shell))
      expect({ ...used.read(), title: "" }).toEqual(fresh.read())
    }),
    runs(340),
  )
})

test("the cursor stays where it is", () => {
  const data = "\x1b[2;3r\x1b[3g\x1b[31m\x1b(0\x1b[4;7H"
  const emulator = makeEmulator({ cols: 20, rows: 5 })
  emulator.write(Buffer.from(data + restoreAfter(data)))
  expect(emulator.cursor()).toMatchObject({ x: 6, y: 3 })
})
