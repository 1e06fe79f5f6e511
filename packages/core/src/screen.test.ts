import { Screen } from "@ptyard/core"
import { expect, test } from "vitest"

test("render gives the screen that bytes or text leave", () => {
  expect(Screen.render("old\r\x1b[32mnew")).toMatchObject({
    cols: 80,
    rows: 24,
    text: "new",
    ansi: "\x1b[32mnew\x1b[0m",
  })
  expect(Screen.render(Buffer.from("abcdef"), { cols: 4, rows: 1 }, { scrollback: true }).text).toBe("abcd\nef")
})

test("render refuses a size out of range", () => {
  expect(() => Screen.render("", { cols: 99_999, rows: 1 })).toThrow("2 to 1000 columns")
})

const picture = (raw) => Screen.toSvg(Screen.render(raw, { cols: 30, rows: 2 }))
const leftOf = (svg, word) => Number(new RegExp(`<text x="([\\d.]+)"[^>]*>${word}<`).exec(svg)[1])

test("a picture has the colours, also when they are inverted", () => {
  expect(picture("\x1b[1;38;2;1;2;3;48;5;196mhi")).toMatch(
    /<rect [^>]*"#ff0000"\/><text [^>]*"#010203" font-weight="bold">hi</,
  )
  expect(picture("\x1b[7;38;2;1;2;3mhi")).toMatch(/<rect [^>]*"#010203"\/><text [^>]*"#1e1e1e">hi</)
})

test("text after wide characters lines up with the row below", () => {
  const svg = picture("中😀 above\r\n1234 below")
  expect(leftOf(svg, "above")).toBe(leftOf(svg, "below"))
})

test("text and title stay text, and hidden text stays hidden", () => {
  const svg = picture('\x1b]2;</title><a>\x07<script>&"\uffff\x1b[8msecret')
  expect(svg).toContain("&#60;script&#62;&#38;&#34;")
  expect(svg).not.toMatch(/<script|<a>|\uffff|secret/)
})

test("a screen that was read without its cells gives the same picture", () => {
  const raw =
    "old\r\n\x1b[1;4;31mwraps 中 round the edge\x1b[m\r\n\x1b[7m \x1b[m e\u0301\x1b[44m\x1b[K\r\n\x1b[2K\x1b[m"
  const [bare, full] = [false, true].map((cells) =>
    Screen.render(raw, { cols: 10, rows: 3 }, { cells, scrollback: true }),
  )
  expect(Screen.toSvg(bare)).toBe(Screen.toSvg(full))
})
