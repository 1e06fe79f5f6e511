import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { runs } from "../../test/fuzz.ts"
import { makeEmulator } from "../terminal/emulator/emulator.ts"
import { makeInterpreter } from "../terminal/lines/interpreter.ts"
import { TextScreen } from "../terminal/lines/text-screen.ts"
import { widthOf } from "../terminal/width.ts"
import { makeInputRecord } from "./echo/index.ts"
import { literal, regex } from "./pattern.ts"
import { Scanner } from "./scanner.ts"

const cooked = (input) => ({ input, mode: { echo: true, canonical: true } })
const raw = (input) => ({ input, mode: { echo: false, canonical: false } })
const editor = (input) => ({ input, mode: { echo: false, canonical: false, editor: true } })
const secret = (input) => ({ input, mode: { echo: false, canonical: true } })

/** Plays output (strings) and input. */
const play = (script, cols, rows) => {
  const screen = makeEmulator({ cols, rows })
  const inputs = []
  let bytes = Buffer.alloc(0)
  for (const each of script) {
    if (typeof each === "string") {
      screen.write(Buffer.from(each))
      bytes = Buffer.concat([bytes, Buffer.from(each)])
    } else
      inputs.push(
        makeInputRecord(bytes.length, { cols, lines: screen.lines(), cursor: screen.cursor() }, each.input, each.mode),
      )
  }
  return { inputs, bytes }
}

/** A script is scanned in many ways, and an emulator is slow to make. */
const played = new Map()

/** Looks for a pattern in a script, as a wait made after its last input would. */
const scan = (script, pattern, { step = 8192, cols = 40, rows = 6, after = undefined } = {}) => {
  const key = JSON.stringify([script, cols, rows])
  if (!played.has(key)) played.set(key, play(script, cols, rows))
  const { inputs, bytes } = played.get(key)
  const untrusted = pattern instanceof RegExp
  const targets = [{ pattern: untrusted ? regex(pattern) : literal(pattern), untrusted }]
  const scanner = new Scanner({
    targets,
    inputs,
    since: after ?? inputs.at(-1)?.offset ?? 0,
    oldest: 0,
    size: { cols, rows },
  })
  while (scanner.offset < bytes.length) scanner.feed(bytes.subarray(scanner.offset, scanner.offset + step))
  return scanner.finding
}

const steps = [1, 3, 8192]
const command = "sleep 2; echo DONE"
const box = (...rows) => ["╭────╮", ...rows.map((row) => `│ ${row} │`), "╰────╯"].join("\r\n")
const wipe = (count) => `${"\x1b[2K\x1b[A".repeat(count - 1)}\x1b[2K\r`

describe("a match of many lines", () => {
  // Tried from every character, it would come near a pattern's time limit on a busy machine.
  const upToPrompt = /(?<![^])([^]*?)RC\d+> /
  const numbers = (count, end) => Array.from({ length: count }, (_, at) => `${at + 1}${end}`).join("")

  it.each(steps)("has them all though the last was painted in steps, read %i bytes at a time", (step) => {
    const script = ["one\r\n10%\r99%\r\nthree\x1b[?2004hRC0> "]
    expect(scan(script, upToPrompt, { step }).groups).toEqual(["one\n99%\nthree"])
  })

  it("begins where it would in the whole output", () => {
    expect(scan([`${numbers(3000, "\r\n")}RC0> `], upToPrompt).groups).toEqual([numbers(3000, "\n")])
    const twice = `BEGIN\r\n${numbers(3000, "\r\n")}BEGIN\r\nEND`
    expect(scan([twice], /BEGIN([^]*)END/).text).toBe(twice.replaceAll("\r", ""))
  })

  it("fails when its beginning is no longer kept, and a short one after as much output does not", () => {
    expect(() => scan([`${"0".repeat(20_000)}\r\nRC0> `], upToPrompt)).toThrow("reaches back further")
    const flood = [`${`${"0".repeat(990)}\r\n`.repeat(2200)}end\r\nRC0> `]
    expect(() => scan(flood, /^[0\n]+end/, { cols: 1000 })).toThrow("reaches back further")
    expect(scan(flood, /0\nend/, { cols: 1000 }).text).toBe("0\nend")
  })
})

describe("what matches", () => {
  it.each([
    ["through colours", ["ready on \x1b[1m3000\x1b[0m"], "ready on 3000"],
    ["across a wrap", [`${"x".repeat(37)}needle`], "needle"],
    ["across a wrap at a blank", [`${"x".repeat(37)}ab cd`], "ab cd"],
    ["across a wrap before a wide character", [`${"x".repeat(38)}a中文`], "a中文"],
    ["across lines", ["one\r\n\r\ntwo\r\n"], "one\n\ntwo\n"],
    ["a tab", ["a\tb"], "a\tb"],
    ["emoji and combining marks", ["🎉 e\u0301!"], "🎉 e\u0301!"],
    ["text drawn out of order", ["\x1b[3;7Hworld\x1b[1;1Hx\x1b[3;1Hhello"], "hello world"],
    ["a gap made by moving the cursor", ["a\x1b[2Cb"], "a  b"],
    ["a repeated character", ["=\x1b[4b"], "====="],
    ["text that is overwritten", ["10%\r50%\r100%"], "50%"],
    ["text that is erased", ["gone\x1b[2J"], "gone"],
    ["text on a screen that is left", ["\x1b[?1049hgone\x1b[?1049l"], "gone"],
    ["a line that scrolls past", [`needle\r\n${"hay\r\n".repeat(99)}`], "needle"],
    ["inside a line longer than the screen", [`${"x".repeat(9000)}needle${"x".repeat(9000)}`], "xneedlex"],
    ["old text that a redraw completes", ["count: 1\r\n", raw("+"), "\x1b[1;8H2"], "count: 2"],
    ["the same text after a clear screen", ["DONE\r\n", raw("\r"), "\x1b[H\x1b[2JDONE\r\n"], "DONE"],
    ["cat's copy", [cooked("hello there"), "hello there\r\nhello there\r\n"], "there"],
    ["cat's copy without echo", [secret("hello"), "hello\r\n"], "hello"],
    ["input that the program quotes", [cooked("hello"), "hello\r\ngot: hello\r\n"], "hello"],
    ["input quoted after an editor's echo", ["Name? ", raw("Al Smith"), "Al Smith\r\nHi, Al Smith!\r\n"], "Smith"],
    ["input quoted after a prompt's sign", [cooked("hello"), "hello\r\n> hello\r\n"], "> hello"],
    ["a result equal to the input", [">>> ", raw("42"), "42\r\n42\r\n"], "42"],
    ["a word that starts with the key pressed", [raw("q"), "quitting\r\n"], "quitting"],
    ["a reply that quotes input with no echo", [raw("hello"), "said: hello\r\n"], /said: (\w+)/],
    ["a line's end spelt as a terminal sends it", ["12\r\n"], /\d+\r\n/],
    ["a backslash before an r and a line's end", ["a\\r\r\n"], /a\\r\n/],
    [
      "what was typed before the screen was cleared",
      ["$ ", raw("some words\r"), "some words\r\n\x1b[H\x1b[2J$ ", raw("cat f\r"), "cat f\r\nsome words\r\n"],
      "some words",
    ],
    [
      "the rest of an earlier, longer command",
      ["$ ", raw("ls docs\r"), "ls docs\r\n$ ", raw("ls\r"), "ls\r\ndocs\r\n$ "],
      "docs",
    ],
    ["a completion that is not submitted", ["$ ", raw("git che\t"), "git checkout "], "checkout"],
    ["the answer to a menu", ["Pick: ", raw("\x1b[B\r"), "second\r\n"], "second"],
    ["the prompt after a recall of nothing", ["$ ", raw("\x1b[A\r"), "\r\n$ "], "$ "],
    ["output like a prompt after a recall", ["> ", raw("\x1b[A\r"), "npm test\r\n> vitest\r\n"], "vitest"],
    [
      "part of a tall input, after its echo",
      ["> ", editor(`${"42 ".repeat(99)}\r`), `${"42 ".repeat(99)}\r\n42\r\n`],
      "42",
    ],
    ["the next prompt", [">>> ", raw("1"), "1\r\n1\r\n>>> "], ">>> "],
  ])("%s", (_, script, pattern) => {
    const sizes = script[0].length > 1000 ? [701, 8192] : steps
    for (const step of sizes) expect(scan(script, pattern, { step }), `in reads of ${step}`).toBeDefined()
  })

  it.each([
    ["older output", ["DONE\r\n", raw("x"), "more"], "DONE"],
    ["older output that new output goes on from", ["DO", secret("x"), "NE"], "DONE"],
    ["older output beside a change", ["DONE 1\r\n", raw("x"), "\x1b[1;6H2"], "DONE"],
    ["older output that is painted again", ["DONE\r\n> ", raw("x"), `${wipe(2)}DONE\r\n> x`], "DONE"],
    ["a prompt that is painted again", ["> ", raw("1+1"), "\r\x1b[J> 1\r\x1b[J> 1+1"], "> "],
    ["blanks that many tabs nearly fit", [`${" ".repeat(200)}y`], `${"\t ".repeat(30)}x`],
    ["a title", ["\x1b]0;DONE\x07"], "DONE"],
    ["rows that are apart", ["\x1b[1;1HDO\x1b[3;1HNE"], /DO\s*NE/],
    ["the middle of a line as its start", ["not DONE\r\n"], /^DONE/],
    ["the end of a read as a line's end", ["DONEx\r\n"], /DONE$/],
    ["the echo of a control key", [cooked("\x03"), "^C"], "^C"],
  ])("not %s", (_, script, pattern) => {
    for (const step of steps) expect(scan(script, pattern, { step }), `in reads of ${step}`).toBeUndefined()
  })
})

describe("echo", () => {
  const echoes = [
    ["from the kernel", ["$ ", cooked(command), `${command}\r\n`]],
    ["from a line editor", ["$ ", raw(command), `${command}\r\n`]],
    ["redrawn in colour", ["$ ", raw(command), `${command}\r\x1b[K$ \x1b[32m${command}\x1b[m\r\n`]],
    ["with a guess after it", ["$ ", raw("sl"), "sl", raw("eep 2; echo DONE"), "eep 2; echo DONE\r\n"]],
    ["wrapped with a mark", ["$ ", raw(command), "sleep 2; echo \\\r\nDONE\r\n"]],
    ...["   ...: ", "      ⋮ "].map((gutter) => [
      `wrapped behind "${gutter}"`,
      ["In [1]: ", raw(command), `sleep 2; ec\r\n${gutter}ho DONE\r\n`],
    ]),
    ["typed before the prompt", [cooked(command), `${command}\r\nuser@host:~$ ${command}\r\n`]],
    ["typed before a strange prompt", [cooked(command), `${command}\r\n\x1b[?2004hyes: ${command}\r\n\x1b[?2004l`]],
    ["twice on one line", [cooked(command), `${command}>>> ${command}\r\n`]],
    ["that is then partly overwritten", [cooked(command), `${command}\rloading\r\n`]],
    [
      "recalled, and wrapped by moving down",
      ["$ ", raw(command), `${command}\r\n$ `, raw("\x1b[A\r"), "sleep 2; echo\\\r\x1b[B DONE\r\n"],
    ],
    ["of the send before", ["$ ", raw(command), raw("\r"), `${command}\r\n`]],
    ["of a word sent in pieces", ["$ ", raw("echo "), raw("DO"), raw("NE"), "echo DONE\r\n"]],
    ["of a line recalled from history", ["$ ", raw(command), `${command}\r\n$ `, raw("\x1b[A\r"), `${command}\r\n`]],
    ["of a line from an earlier session's history", ["$ ", raw("\x1b[A\r"), `${command}\r\n`]],
    ["recalled, with the Enter sent apart", ["$ ", raw("\x1b[A"), cooked("\r"), `${command}\r\n`]],
    ["recalled at an empty prompt", [editor("\x1b[A\r"), `${command}\r\n`]],
    ["that the editor completed", ["$ ", raw("sle\t2; echo DONE\r"), `${command}\r\n`]],
    [
      "found by a search of the history",
      ["$ ", raw("\x12"), "\r(reverse-i-search)`': ", raw("sl\r"), `\b\b\bsl': ${command}\r\x1b[K$ ${command}\r\n`],
    ],
    [
      "of a paste",
      ["$ ", raw(`\x1b[200~true\r${command}\x1b[201~`), `true\r\n${command}\x1b[A\r$ true\r\n${command}\r\n`],
    ],
    [
      "in a box, and then in the transcript",
      [
        box("> "),
        raw(command),
        wipe(3) + box("> sleep 2; echo", "  DONE"),
        `${wipe(4)}You: ${command}\r\n${box("> ")}\r\n`,
      ],
    ],
    [
      "too tall for its editor, which scatters it",
      [
        "\x1b[?2004h$ ",
        editor(`: ${"ab ".repeat(99)}; ${command}\r`),
        "ab\r\n\r\n\x1b[9Cecho\r\n\r\nDONE\r\n\x1b[?2004l",
      ],
    ],
    [
      "too tall for its editor, which ends the line afterwards",
      ["\x1b[?2004h$ ", editor(`: ${"ab ".repeat(99)}; ${command}\r`), ">....\r\no DONE\x1b[?2004l\r\n"],
    ],
    [
      "longer than the screen",
      ["$ ", raw(`: ${"a".repeat(12_000)}; ${command}`), `: ${"a".repeat(12_000)}; ${command}\r\n`],
    ],
  ]

  it.each(echoes)("%s does not match, and the output after it does", (_, script) => {
    const length = Buffer.byteLength(script.filter((each) => typeof each === "string").join(""))
    for (const step of length > 1000 ? [701, 8192] : steps) {
      for (const pattern of ["DONE", /DO+NE/, /DONE\s/]) {
        expect(scan(script, pattern, { step }), `${pattern} in reads of ${step}`).toBeUndefined()
        expect(scan([...script, "DONE\r\n"], pattern, { step })?.offset).toBeGreaterThanOrEqual(length + 4)
      }
    }
  })

  it("of a long paste does not match on any line", () => {
    const lines = Array.from({ length: 500 }, (_, n) => `echo DONE ${n}`)
    expect(scan([cooked(lines.join("\n")), lines.join("\r\n")], "DONE")).toBeUndefined()
    expect(scan(["$ ", raw(lines.join("\r")), lines.join("\r\n$ ")], "DONE")).toBeUndefined()
  })
})

describe("a match", () => {
  it("has the offset past its last byte, from which the next is found", () => {
    const script = ["é a1 \x1b[1ma2\x1b[m\r\na3"]
    const first = scan(script, /a(\d)/)
    const second = scan(script, /a(\d)/, { after: first.offset })
    const third = scan(script, /a(\d)/, { after: second.offset })
    expect([first, second, third].map(({ offset, groups }) => [offset, groups[0]])).toEqual([
      [5, "1"],
      [12, "2"],
      [19, "3"],
    ])
    expect(scan(script, /a(\d)/, { after: third.offset })).toBeUndefined()
  })

  it("at the end of a read takes in what follows", () => {
    expect(scan(["port 3000\r\n"], /port (?<port>\d+)(x)?/, { step: 1 })).toMatchObject({
      groups: ["3000", null],
      named: { port: "3000" },
    })
  })

  it("is given up when its pattern backtracks without end", () => {
    expect(() => scan([`${"a".repeat(39)}!`], /(a+)+$/)).toThrow("/(a+)+$/ ran for over 200ms")
  })

  it("is found however the output is coloured, wrapped and split", () => {
    const noise = fc.array(fc.constantFrom("ab ", "中", "\r\n", "\x1b[31m", "\x1b[H", "\x1b[2J", "\t", "\x1b]0;x\x07"))
    const colours = fc.array(fc.constantFrom("", "\x1b[1m", "\x1b[38;5;9m"), { minLength: 6, maxLength: 6 })
    fc.assert(
      fc.property(
        noise,
        colours,
        noise,
        fc.integer({ min: 1, max: 20 }),
        fc.integer({ min: 4, max: 20 }),
        (before, between, after, step, cols) => {
          const head = before.join("") + [..."NEÉDLE"].map((letter, n) => between[n] + letter).join("")
          expect(scan([head + after.join("")], "NEÉDLE", { step, cols })?.offset).toBe(Buffer.byteLength(head))
        },
      ),
      runs(100),
    )
  })
})

describe("a flood", () => {
  const hay = (count) => "some \x1b[32mhay\x1b[m é\r\n".repeat(count)
  const targets = [{ pattern: literal("needle"), untrusted: false }]
  const needleScanner = () => new Scanner({ targets, inputs: [], since: 0, oldest: 0, size: { cols: 40, rows: 6 } })

  it("of plain lines is read in long strides, and its offsets stay exact", () => {
    const data = Buffer.from(`${hay(9000)}nee\x1b[1mdle`)
    const scanner = needleScanner()
    let feeds = 0
    for (; scanner.offset < data.length; feeds++) scanner.feed(data.subarray(scanner.offset))
    expect([feeds, scanner.finding.offset]).toEqual([3, data.length])
  })

  it.each([
    ["over other text", "\x1b[2;4Hdle\x1b[H", "nee"],
    ["without wrapping", `\x1b[?7l${hay(9)}`, `${"x".repeat(34)}needl...e`],
  ])("is drawn where that changes what it says: %s", (_, screen, line) => {
    const scanner = needleScanner()
    scanner.feed(Buffer.from(screen))
    scanner.feed(Buffer.from(`\r\n${line}\r\n${hay(9)}`))
    expect(scanner.finding).toMatchObject({ text: "needle" })
  })

  it("gives text the match that a regex gets, for which every line is drawn", () => {
    const piece = fc.oneof(
      fc.integer({ min: 0, max: 30 }).map(hay),
      fc.constantFrom(
        "needle",
        "nee",
        "dle",
        "nee\x1b[1mdle\r\n",
        "\r",
        "\n",
        "\r\n",
        "\t",
        "x".repeat(37),
        "nee\x85dle",
      ),
      fc.constantFrom("\x1b[H", "\x1b[2;4H", "\x1b[A", "\x1b[2;4r", "\x1b[r", "\x1b[?7l", "\x1b(0", "\x1b]0;", "\x07"),
      fc.constantFrom("\x1b[2;1H   dle\x1b[H", "\r\nnee\r\n", "\x1b[2A\rnee", cooked("needle\r"), raw("a needle\r")),
    )
    fc.assert(
      fc.property(
        fc.array(piece, { maxLength: 25, size: "max" }),
        fc.integer({ min: 150, max: 900 }),
        (script, step) => {
          const options = { step, after: 0 }
          expect(scan(script, "needle", options)?.offset).toBe(scan(script, /needle/, options)?.offset)
        },
      ),
      runs(35),
    )
  })
})

it("the text screen shows what the emulator shows", () => {
  const count = fc.integer({ min: 0, max: 6 })
  const piece = fc.oneof(
    fc.constantFrom(
      "ab",
      "cde f",
      "é",
      "\r",
      "\n",
      "\r\n",
      "\b",
      "\t",
      "\x1bM",
      "\x1bE",
      "\x1b[4h",
      "\x1b[4l",
      "\x1b[K",
      "\x1b[1K",
      "\x1b[2J",
    ),
    fc.tuple(count, fc.constantFrom(..."ABCDEFGdX@PLMST")).map(([n, final]) => `\x1b[${n}${final}`),
    fc.tuple(count, count, fc.constantFrom("H", "r")).map(([a, b, final]) => `\x1b[${a};${b}${final}`),
  )
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      const size = { cols: 10, rows: 5 }
      const data = Buffer.from(pieces.join(""))
      const [emulator, screen] = [makeEmulator(size), new TextScreen(size, widthOf)]
      emulator.write(data)
      makeInterpreter(screen)(data)
      expect(screen.rows.map((row) => row.text.trimEnd())).toEqual(emulator.lines())
    }),
    runs(170),
  )
})
