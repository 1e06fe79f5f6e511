import { expect, test } from "vitest"
import { makeColorReader } from "./own-colors.ts"

const read = (...parts) => {
  const reader = makeColorReader()
  const keys = parts.map((part) => Buffer.from(reader.keysIn(Buffer.from(part))).toString()).join("")
  return { keys, colors: reader.colors(), isWaiting: reader.isWaiting() }
}

test("the answers are taken from among the keys, wherever a read ends after their start", () => {
  const input = "é\x1b]10;rgb:00/00/00\x07b\x1b]11;rgba:ffff/ffff/ffff/ffff\x1b\\c\x1b[?62;22c"
  const colors = { foreground: "rgb:00/00/00", background: "rgb:ffff/ffff/ffff" }
  for (let at = 0; at < input.length; at++) {
    if (input.slice(0, at) === "é\x1b") continue
    expect(read(input.slice(0, at), input.slice(at))).toEqual({ keys: "ébc", colors, isWaiting: false })
  }
})

test("Escape is not held back, and an answer that is not understood is not typed", () => {
  expect(read("\x1b").keys).toBe("\x1b")
  expect(read("\x1b]10;white\x07\x1b]11;\x07\x1b[?1c")).toEqual({ keys: "", colors: undefined, isWaiting: false })
})
