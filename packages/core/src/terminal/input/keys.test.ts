import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { encodeKey, encodePaste, keyNames } from "./keys.ts"

const plain = { applicationCursor: false, kittyKeyboard: 0, modifyOtherKeys: 0 }
const encodes = (modes, table) =>
  expect(Object.fromEntries(Object.keys(table).map((name) => [name, encodeKey(name, { ...plain, ...modes })]))).toEqual(
    table,
  )

test("keys are sent as xterm sends them", () => {
  encodes(
    {},
    { Enter: "\r", Tab: "\t", "S-Tab": "\x1b[Z", Escape: "\x1b", Backspace: "\x7f", Space: " ", "S-Enter": "\r" },
  )
  encodes({}, { Up: "\x1b[A", Home: "\x1b[H", F1: "\x1bOP", F5: "\x1b[15~", F12: "\x1b[24~", Delete: "\x1b[3~" })
  encodes({}, { "C-Left": "\x1b[1;5D", "C-S-PageUp": "\x1b[5;6~", "M-x": "\x1bx", "M-X": "\x1bX", "C-M-a": "\x1b\x01" })
  encodes({}, { "C-\\": "\x1c", "C-Space": "\0", "C-/": "\x1f", "M-Enter": "\x1b\r", "M--": "\x1b-", "alt++": "\x1b+" })
  encodes({}, { a: "a", A: "A", "S-a": "A", "-": "-", "^": "^", é: "é", "😀": "😀" })
})

test("a key has many spellings", () => {
  for (const name of ["C-c", "c-c", "ctrl+c", "Ctrl-C", "CONTROL+c", "^C"]) expect(encodeKey(name, plain)).toBe("\x03")
  encodes({}, { return: "\r", ESC: "\x1b", PgDn: "\x1b[6~", page_up: "\x1b[5~", ArrowUp: "\x1b[A", BTab: "\x1b[Z" })
})

test.each(["Entr", "", "C-", "ab", "F0", "F13", "C-C-c", "hyper+a", "constructor", "\ud800"])(
  "%j is no key",
  (name) => {
    expect(encodeKey(name, plain)).toBeUndefined()
  },
)

test("application cursor mode changes only unmodified cursor keys", () => {
  encodes({ applicationCursor: true }, { Up: "\x1bOA", End: "\x1bOF", "S-Up": "\x1b[1;2A", Delete: "\x1b[3~" })
})

test("the kitty protocol tells apart what legacy bytes cannot", () => {
  encodes(
    { kittyKeyboard: 1 },
    { "S-Enter": "\x1b[13;2u", Escape: "\x1b[27u", "C-c": "\x1b[99;5u", "M-X": "\x1b[120;4u" },
  )
  encodes({ kittyKeyboard: 1 }, { Enter: "\r", Tab: "\t", a: "a", A: "A", Up: "\x1b[A", F1: "\x1b[P", F3: "\x1b[13~" })
  encodes({ kittyKeyboard: 8 }, { Enter: "\x1b[13u", a: "\x1b[97u", A: "\x1b[97;2u" })
  encodes({ kittyKeyboard: 24 }, { A: "\x1b[97;2;65u" })
})

test("modifyOtherKeys changes more keys at level 2 than at level 1", () => {
  encodes({ modifyOtherKeys: 1 }, { "C-c": "\x03", "C-1": "\x1b[27;5;49~", "S-Enter": "\x1b[27;2;13~" })
  encodes({ modifyOtherKeys: 2 }, { "C-c": "\x1b[27;5;99~", "M-x": "\x1b[27;3;120~", A: "A", Enter: "\r" })
})

test("any name, in any mode, gives some bytes or no key", () => {
  const prefixes = fc.subarray(["C-", "alt+", "S-"]).map((list) => list.join(""))
  const modes = fc.record({ applicationCursor: fc.boolean(), kittyKeyboard: fc.nat(31), modifyOtherKeys: fc.nat(3) })
  fc.assert(
    fc.property(
      prefixes,
      fc.constantFrom(...keyNames),
      fc.string({ unit: "binary", maxLength: 3 }),
      modes,
      (prefix, key, junk, modes) => {
        expect(encodeKey(prefix + key, modes)).toMatch(/^[^]{1,16}$/)
        expect(encodeKey(prefix + junk, modes) ?? "none").toMatch(/^(?![^]*(?:undefined|NaN))[^]{1,24}$/)
      },
    ),
    runs(1000),
  )
})

test("a paste is bracketed only when the program asked", () => {
  expect(encodePaste("a\nb\r\nc", { bracketedPaste: false })).toBe("a\rb\rc")
  expect(encodePaste("a\nb", { bracketedPaste: true })).toBe("\x1b[200~a\rb\x1b[201~")
})

test("no text can end its paste", () => {
  expect(encodePaste("\x1b[\x1b201~", { bracketedPaste: true })).toBe("\x1b[200~[201~\x1b[201~")
  const text = fc.array(fc.constantFrom("\x1b", "\x9b", "[", "20", "1~", "201~", "\x1b[201~", "\x1b[200~"))
  fc.assert(
    fc.property(text, (parts) => {
      expect(encodePaste(parts.join(""), { bracketedPaste: true }).match(/(?:\x1b\[|\x9b)201~/g)).toHaveLength(1)
    }),
    runs(1000),
  )
})
