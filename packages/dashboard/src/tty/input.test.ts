import { mouseReport } from "@ptyard/core/internal/terminal"
import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { screenOf } from "../../test/drive.ts"
import { makeKeyboard } from "./keyboard.ts"
import { mirror, restoreSequence, setupSequence } from "./modes.ts"

const read = (chunks, keyboard = makeKeyboard()) => {
  const inputs = []
  const takeAll = (now) => {
    for (let input = keyboard.next(now); input; input = keyboard.next(now)) inputs.push(input)
  }
  for (const chunk of chunks) {
    keyboard.push(Buffer.from(chunk), 0)
    takeAll(0)
  }
  takeAll(1000)
  return inputs
}
const names = (...chunks) => read(chunks).map((input) => input.name ?? input.kind)
const bytewise = (text) => [...Buffer.from(text)].map((byte) => [byte])

describe("the keyboard", () => {
  it("names keys in both cursor modes, however they are split", () => {
    const keys = "j\x1b[A\x1bOB\x1b[5~\r\x03é中😀\x1b[Z\x7f"
    const expected = ["j", "Up", "Down", "PgUp", "Enter", "C-c", "é", "中", "😀", "S-Tab", "Backspace"]
    expect(names(keys)).toEqual(expected)
    expect(names(...bytewise(keys))).toEqual(expected)
  })

  it("takes an unknown sequence as one nameless key, not as the letters in it", () => {
    expect(names("\x1b[1;2X\x1b[113;5u\x1b[?1;2c")).toEqual(["", "", ""])
  })

  it("gives a lone Escape only after a pause, and keeps a key that follows it closely", () => {
    const keyboard = makeKeyboard()
    keyboard.push(Buffer.from("\x1b"), 100)
    expect(keyboard.next(100)).toBeUndefined()
    expect(keyboard.next(keyboard.deadline()).name).toBe("Esc")
    expect(names("\x1bq")).toEqual(["Esc", "q"])
  })

  it("reads the mouse in SGR and in the old form", () => {
    expect(read(["\x1b[<0;5;7M\x1b[<65;1;1M\x1b[<32;9;9M\x1b[M#%'"]).map(({ action, x, y }) => [action, x, y])).toEqual(
      [
        ["press", 4, 6],
        ["wheel-down", 0, 0],
        ["move", 8, 8],
        ["release", 4, 6],
      ],
    )
  })

  it("never takes a paste's text for keys", () => {
    const inputs = read(bytewise("\x1b[200~Xy\r中\x1b[A\x1b[201~q"))
    expect(inputs.map((input) => input.text ?? "").join("")).toBe("Xy\r中\x1b[A")
    expect(inputs.filter(({ kind }) => kind === "key").map(({ name }) => name)).toEqual(["q"])
  })

  it("ends a paste whose end never comes", () => {
    const keyboard = makeKeyboard()
    read(["\x1b[200~half"], keyboard)
    expect(keyboard.next(keyboard.deadline()).kind).toBe("paste-end")
    expect(keyboard.deadline()).toBeUndefined()
  })

  it("loses and changes no byte", () => {
    const piece = fc.oneof(
      fc.uint8Array({ maxLength: 4 }),
      fc.constantFrom("\x1b", "\x1b[", "\x1bO", "\x1b[200~", "\x1b[201~", "1;"),
    )
    const property = fc.property(fc.array(piece), (pieces) => {
      const chunks = [...pieces, "\x1b[201~"].map((each) => Buffer.from(each))
      fc.pre(!Buffer.concat(chunks).includes("\x1b[M"))
      expect(
        read(chunks)
          .map(({ raw }) => raw)
          .join(""),
      ).toBe(Buffer.concat(chunks).toString("latin1"))
    })
    fc.assert(property, { seed: 6, numRuns: 500 })
  })
})

describe("a program's modes", () => {
  const asked = "\x1b[?1h\x1b=\x1b[?1004h\x1b[?1003h\x1b[>4;2m\x1b[>5u"
  const { modes } = screenOf(asked)

  it("are mirrored on the real terminal, and undone", () => {
    const own = { alternateScreen: true, bracketedPaste: true, mouseEncoding: "sgr" }
    expect(screenOf(setupSequence + mirror(undefined, modes)).modes).toEqual({ ...modes, ...own })
    const there = setupSequence + mirror(undefined, modes) + mirror(modes, undefined)
    expect(screenOf(there).modes).toEqual(screenOf(setupSequence).modes)
    expect(screenOf(there + restoreSequence)).toEqual(screenOf(""))
  })

  it.each([
    ["", "press", 0, ""],
    ["\x1b[?1000h\x1b[?1006h", "press", 0, "\x1b[<0;3;4M"],
    ["\x1b[?1000h\x1b[?1006h", "release", 2, "\x1b[<2;3;4m"],
    ["\x1b[?1000h\x1b[?1006h", "move", 32, ""],
    ["\x1b[?1002h\x1b[?1006h", "move", 32, "\x1b[<32;3;4M"],
    ["\x1b[?1002h\x1b[?1006h", "other", 35, ""],
    ["\x1b[?1003h\x1b[?1006h", "other", 35, "\x1b[<35;3;4M"],
    ["\x1b[?1000h", "release", 0, "\x1b[M##$"],
    ["\x1b[?9h", "release", 0, ""],
  ])("%j gets a %s of code %i as %j", (set, action, code, report) => {
    expect(mouseReport(screenOf(set).modes, { action, code }, 2, 3)).toBe(report)
  })
})
