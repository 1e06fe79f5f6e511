import { expect, onTestFinished, test, vi } from "vitest"
import { makeEmulator } from "../emulator/emulator.ts"
import { textWidth } from "../width.ts"

const after = (...steps) => {
  const emulator = makeEmulator({ cols: 6, rows: 3 })
  for (const step of steps) {
    if (typeof step === "string") emulator.write(Buffer.from(step))
    else emulator.resize(step)
  }
  return emulator.read({ cells: true })
}

test("every attribute is read from its bit", () => {
  const names = ["bold", "dim", "italic", "underline", "blink", "inverse", "invisible", "strikethrough", "overline"]
  const cells = [1, 2, 3, 4, 5, 7, 8, 9, 53].map((code) => after(`\x1b[${code}mx`).cells[0][0])
  expect(cells).toEqual(names.map((name) => ({ text: "x", width: 1, [name]: true })))
})

test.each(["31;102", "38;5;1;48;5;255", "38;2;1;2;3", "4:3;58;5;9"])("the pen %s comes back as it was set", (pen) => {
  expect(after(`\x1b[${pen}mx`).ansi).toBe(`\x1b[${pen}mx\x1b[0m`)
})

test("a combining mark joins its character, even after a change of colour, up to a limit", () => {
  expect(after("中\x1b[1m\u0301x")).toMatchObject({ text: "中\u0301x", cursor: { x: 3 } })
  expect(after(`e${"\u0301".repeat(999)}`).text).toHaveLength(32)
})

test("without wrapping, a wide character that does not fit changes nothing", () => {
  expect(after("\x1b[?7labcd中文").text).toBe("abcd中")
})

test("erasing upwards works from the last cell", () => expect(after("a\x1b[3;6H\x1b[1Jb").text).toBe("\n\n     b"))

test("erasing a whole row fills it with the background, and parts it from the row above", () => {
  const { text, wrapped, cells } = after("abcdef中x\x1b[41m\x1b[2K")
  expect({ text, wrapped }).toEqual({ text: "abcdef", wrapped: [] })
  expect(cells[1].map(({ bg }) => bg)).toEqual(Array(6).fill(1))
})

test("the saved cursor keeps its row while text scrolls", () => {
  expect(after("\x1b[2;2H\x1b7\n\n\n\n\x1b8").cursor).toMatchObject({ x: 1, y: 1 })
})

test("the saved cursor keeps the underline's style and the character sets", () => {
  expect(after("\x1b[4:3m\x1b)0\x0e\x1b7\x1b[m\x0f\x1b)B\x1b8q\x0fq").ansi).toBe("\x1b[4:3m─q\x1b[0m")
})

test("the main screen's cursor follows its line through a resize under the alternate screen", () => {
  expect(after("12345678\r\n$\x1b[?1049h", { cols: 10, rows: 3 }, "\x1b[?1049lx").text).toBe("12345678\n$x")
})

test("narrowing the alternate screen leaves no hidden columns", () => {
  expect(after("\x1b[?1049habcdef\r", { cols: 4, rows: 3 }, "\x1b[2P").text).toBe("cd")
})

test("narrowing a screen leaves no timer behind", () => {
  vi.useFakeTimers()
  onTestFinished(() => {
    vi.useRealTimers()
  })
  after({ cols: 200, rows: 3 }, "x", { cols: 10, rows: 3 })
  expect(vi.getTimerCount()).toBe(0)
})

test("the saved cursor keeps origin mode", () => {
  expect(after("\x1b[2;3r\x1b[?6h\x1b7\x1b[?6l\x1b8\x1b[Hz").text).toBe("\nz")
})

test.each(["🫠", "🪄", "👩‍💻", "👍🏽", "👨‍👩‍👧", "🇸🇪", "한"])("%s takes two columns, whole or in parts", (text) => {
  expect([after(text).cursor.x, after(...text).cursor.x, textWidth(text)]).toEqual([2, 2, 2])
  expect(after(text).text).toBe(text)
})

test("a link outlasts a change of pen, and adds no underline", () => {
  const screen = after("\x1b]8;;http://a\x07x\x1b[4my\x1b[m中\x1b]8;;\x07z")
  expect(screen).toMatchObject({ ansi: "x\x1b[4my\x1b[0m中z", links: [{ x: 0, y: 0, width: 4, url: "http://a" }] })
})

test.each([
  ["abcd?", { x: 1, y: 1 }],
  ["abcd", { x: 3, y: 0 }],
  ["abc中\x1b[2D", { x: 0, y: 1 }],
])("the cursor's line %j is rewrapped, and the cursor goes with it", (line, cursor) => {
  const [narrow, wide] = [
    { cols: 4, rows: 3 },
    { cols: 6, rows: 3 },
  ]
  expect(after(line, narrow).cursor).toMatchObject(cursor)
  expect(after(line, narrow, wide)).toEqual(after(line))
})

test("a line editor's line is left for it to draw again", () => {
  expect(after("\x1b[?2004habcde", { cols: 4, rows: 3 })).toMatchObject({ text: "abcd", cursor: { y: 0 } })
})
