import { expect, test } from "vitest"
import { makeDetachScanner, parseDetachKey } from "./detach-key.ts"

/** What is passed on, then `!` if the key was found. */
const scan = (name, ...reads) => {
  const scanner = makeDetachScanner(parseDetachKey(name))
  let passed = ""
  for (const read of reads) {
    const { before, detached } = scanner.push(Buffer.from(read))
    passed += Buffer.from(before)
    if (detached) return `${passed}!`
  }
  return passed
}

test.each(["\x1c", "\x1b[92;5u", "\x1b[92;5:1u", "\x1b[92;133u", "\x1b[1105::92;5u", "\x1b[52;5u", "\x1b[27;5;92~"])(
  "the default key is found as %j, and what precedes it is passed on",
  (spelling) => expect(scan(undefined, `é\x1b[A${spelling}after`)).toBe("é\x1b[A!"),
)

test.each(["\\", "\x1b[92u", "\x1b[92;3u", "\x1b[92;5:3u", "\x1b[27;5;93~", "\x1b[<0;92;5M", "\x1b[99999999999;5u"])(
  "%j is not the default key",
  (typed) => expect(scan(undefined, typed)).toBe(typed),
)

test("the key is found straight after Escape, and across reads", () => {
  expect(scan(undefined, "\x1b\x1c")).toBe("\x1b!")
  expect(scan(undefined, "\x1b", "\x1c")).toBe("\x1b!")
  expect(scan(undefined, "\x1b[92", ";5u")).toMatch(/!$/)
})

test("the key is not looked for inside a paste, wherever the reads end", () => {
  const paste = "\x1b[200~a\x1cb\x1b[201~"
  expect(scan(undefined, paste, "\x1c")).toBe(`${paste}!`)
  expect(scan(undefined, ...paste, "\x1c")).toBe(`${paste}!`)
})

test("other keys can detach", () => {
  expect(scan("ctrl+a", "x\x01")).toBe("x!")
  expect(scan("C-a", "\x1c\x1b[97;5u")).toBe("\x1c!")
  expect(scan("F12", "\x1b[23~\x1b[24;129~")).toBe("\x1b[23~!")
  expect(scan("M-d", "d\x1bd")).toBe("d!")
  expect(scan("S-Enter", "\r\x1b[13;2u")).toBe("\r!")
})

test("an unknown key is refused", () => expect(parseDetachKey("Ctl-a")).toBeUndefined())
