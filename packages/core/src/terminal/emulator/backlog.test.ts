import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { lengths, noise, output, piece, sgr, size, split, text } from "../../../test/terminal-output.ts"
import { drawOnlySpanAt } from "../parser/draw-only-span.ts"
import { makeGrid } from "../xterm/make-grid.ts"
import { makeBacklog } from "./backlog.ts"
import { makeEmulator } from "./emulator.ts"

/** Everything that can be observed after these chunks. */
const outcome = (size, chunks, options) => {
  const told = []
  const emulator = makeEmulator(size, { onAnswer: (a) => told.push(a), onAlert: (a) => told.push(a) }, options)
  for (const chunk of chunks) emulator.write(chunk)
  return { told, screen: emulator.read({ scrollback: true }), snapshot: emulator.snapshot().toString() }
}

const expectSameAsPlain = (size, data, sizes) => {
  expect(outcome(size, split(data, sizes))).toEqual(outcome(size, [data], { plain: true }))
}

test("the fast paths give the plain one's screen and answers for any output, however split", () => {
  fc.assert(fc.property(size, fc.oneof(output, output, noise), lengths(80), expectSameAsPlain), runs(270))
})

const inLine = fc.oneof(text, text, sgr, fc.constantFrom("\t", "\r", "\n", "\x1b[K", "\x1b[3G", "\x1b[2X"))
const flood = fc
  .tuple(fc.array(inLine, { maxLength: 5 }), fc.array(sgr, { maxLength: 4 }), fc.integer({ min: 990, max: 3300 }))
  .map(([line, pens, count]) =>
    Array.from({ length: count }, (_, n) => `${n % 7 ? "" : (pens[n / 7] ?? "")}${n}${line.join("")}\r\n`).join(""),
  )
const between = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""))

test("skipping lines gives the plain path's screen, scrollback and answers", () => {
  fc.assert(
    fc.property(size, fc.tuple(between, flood, between), lengths(5000), (size, parts, sizes) =>
      expectSameAsPlain(size, Buffer.from(parts.join("")), sizes),
    ),
    runs(20),
  )
})

test("a snapshot of a flood rebuilds the same screen and scrollback as drawing it would", () => {
  let taken = 0
  fc.assert(
    fc.property(size, between, flood, between, (size, before, lines, after) => {
      const [whole, copy] = [makeEmulator(size), makeEmulator(size)]
      const [half, rest] = [after.slice(0, after.length / 2), after.slice(after.length / 2)]
      for (const chunk of split(Buffer.from(before + lines + half), [4096])) whole.write(chunk)
      const snapshot = whole.floodSnapshot()
      if (!snapshot) return
      taken++
      copy.write(snapshot)
      for (const each of [whole, copy]) each.write(Buffer.from(`${rest}\x18\x1b8x`))
      expect(copy.read({ scrollback: true })).toEqual(whole.read({ scrollback: true }))
    }),
    runs(40),
  )
  expect(taken).toBeGreaterThan(0)
})

test.each(["\x1b[?1049h", "\x1b[2;3r"])("after %j no flood reaches the scrollback, so it gives no snapshot", (mode) => {
  const emulator = makeEmulator({ cols: 10, rows: 4 })
  for (const text of [mode, "line\r\n".repeat(2000)]) emulator.write(Buffer.from(text))
  expect(emulator.floodSnapshot()).toBeUndefined()
})

test.each([1003, 1004, 1005, 1006, 1007, 1008, 1009])(
  "%i lines after a full screen leave nothing of it wrongly",
  (count) => {
    const chunks = ["old text\r\n".repeat(9) + "\x1b[H", "a\r\n".repeat(3), "b\r\n".repeat(count)].map((s) =>
      Buffer.from(s),
    )
    const size = { cols: 10, rows: 4 }
    expect(outcome(size, chunks)).toEqual(outcome(size, chunks, { plain: true }))
  },
)

const bytesDrawn = (start, line, count) => {
  const grid = makeGrid({ cols: 80, rows: 24 }, 1000, false)
  let drawn = 0
  const counting = {
    ...grid,
    write: (data) => {
      drawn += data.length
      return grid.write(data)
    },
  }
  const backlog = makeBacklog({ grid: () => counting, isAwake: () => true, rows: () => 24, scrollback: 1000 })
  backlog.add(Buffer.from(start), undefined)
  const chunk = Buffer.from(line.repeat(100))
  for (let n = 0; n < count / 100; n++) backlog.add(chunk, drawOnlySpanAt(chunk, 0))
  backlog.flush()
  return drawn - start.length
}

test("of a flood of lines, little more than the scrollback is drawn", () => {
  const line = "\x1b[32mok\x1b[39m 12345\r\n"
  expect(bytesDrawn("", line, 50_000)).toBeLessThan(1200 * line.length)
})

test("nothing is skipped inside a scroll region", () => {
  expect(bytesDrawn("\x1b[2;9r", "line\r\n", 5000)).toBe(30_000)
})
