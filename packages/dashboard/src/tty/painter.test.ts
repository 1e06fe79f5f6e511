import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { terminal } from "../../test/drive.ts"
import { cut, widthOf, wrap } from "./cells.ts"
import { setupSequence } from "./modes.ts"
import { compose, paint } from "./painter.ts"

const size = { cols: 12, rows: 3 }

describe("cut", () => {
  it.each([
    ["abcdef", 2, 3, "cde"],
    ["\x1b[31mab\x1b[1mcd", 2, 1, "\x1b[31m\x1b[1mc"],
    ["a中b", 0, 2, "a "],
    ["a中b", 2, 2, " b"],
    ["ae\u0301b", 0, 2, "ae\u0301"],
    ["ae\u0301b", 2, 1, "b"],
    ["\u0301a", 0, 1, "a"],
    ["a\x1b[2J\x07\r\u202eb\x9b", 0, 9, "a[2Jb"],
  ])("takes from %j at %i, %i wide, %j", (row, from, width, expected) => {
    expect(cut(row, from, width)).toBe(expected)
  })

  it("counts columns as the emulator does", () => {
    for (const text of ["✅中x", "e\u0301", "😀", "❤️", "👨‍👩‍👧", "🫠", "ｱ한"]) {
      expect(widthOf(text), text).toBe(terminal({ cols: 20, rows: 1 }, text).read().cursor.x)
    }
  })
})

it("wraps between words, and inside one that is too long", () => {
  expect(wrap("no such program: abcdefghijk 中中中中中", 8)).toEqual([
    "no such",
    "program:",
    "abcdefgh",
    "ijk",
    "中中中中",
    "中",
  ])
})

describe("the painter", () => {
  const span = (x, y, width, text) => ({ x, y, width, text })

  it("writes nothing for the same frame, and only the changed row for another", () => {
    const frame = (text) => compose(size, [span(0, 0, 5, "still"), span(0, 1, 5, text)])
    expect(paint(frame("one"), frame("one"))).toBe("")
    expect(paint(frame("one"), frame("two"))).not.toContain("still")
  })

  it("keeps a row that the terminal draws wider than we do from leaving its pane", () => {
    const frame = (text) =>
      compose(size, [span(0, 0, 4, text), span(4, 0, 1, "|"), span(5, 0, 7, "beside"), span(0, 1, 12, "below")])
    const real = terminal(size, setupSequence + paint(undefined, frame("")))
    real.print(paint(frame(""), frame("x".repeat(30))))
    expect(real.lines()).toEqual(["xxxx|beside", "below", ""])
  })

  it("leaves the screen, after any frames, as the last one alone would", () => {
    const text = fc.array(fc.constantFrom("a", "bc", " ", "中", "e\u0301", "\x1b[31m", "\x1b[44m", "\x1b[m"), {
      maxLength: 8,
    })
    const spans = fc
      .tuple(fc.constantFrom(0, 3, 6), fc.nat(3), fc.constantFrom(3, 4, 9), text)
      .map(([x, y, width, pieces]) => span(x, y, width, cut(pieces.join(""), 0, width)))
    const property = fc.property(fc.array(fc.array(spans, { maxLength: 4 }), { minLength: 2, maxLength: 6 }), (all) => {
      const frames = all.map((each) => compose(size, each))
      const stepwise = terminal(size, setupSequence + frames.map((frame, at) => paint(frames[at - 1], frame)).join(""))
      expect(stepwise.read().ansi).toBe(terminal(size, setupSequence + paint(undefined, frames.at(-1))).read().ansi)
    })
    fc.assert(property, { seed: 6, numRuns: 200 })
  })
})
