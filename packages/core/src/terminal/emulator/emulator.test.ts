import fc from "fast-check"
import { describe, expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { noise, output, queries, size } from "../../../test/terminal-output.ts"
import { makeEmulator } from "./emulator.ts"

const after = (data, size = { cols: 20, rows: 5 }) => {
  const answers = []
  const alerts = []
  const emulator = makeEmulator(size, { onAnswer: (text) => answers.push(text), onAlert: (text) => alerts.push(text) })
  emulator.write(Buffer.from(data))
  return { ...emulator, answers, alerts }
}

describe("reading", () => {
  test("text is trimmed, and wide characters take two columns", () => {
    expect(after("10%\r50%\r100%  \r\n✅中x").read()).toMatchObject({ text: "100%\n✅中x", cursor: { x: 5, y: 1 } })
  })

  test("each row of ansi and cells carries its own colours", () => {
    const { ansi, cells } = after("\x1b[1;31ma\r\n中\x1b[0;48;2;0;0;255m \x1b[m  ").read({ cells: true })
    expect(ansi).toBe("\x1b[1;31ma\x1b[0m\n\x1b[1;31m中\x1b[0;48;2;0;0;255m \x1b[0m")
    expect(cells[1]).toEqual([
      { text: "中", width: 2, bold: true, fg: 1 },
      { text: " ", width: 1, bg: "#0000ff" },
    ])
  })

  test("wrapped rows are named", () => expect(after(`a\r\n${"x".repeat(45)}\r\nb`).read().wrapped).toEqual([2, 3]))

  test("the scrollback keeps 1,000 rows", () => {
    const screen = after(Array.from({ length: 2000 }, (_, n) => n).join("\r\n")).read({ scrollback: true })
    expect(screen.scrollback).toBe(1000)
    expect(screen.text.split("\n")).toEqual(Array.from({ length: 1005 }, (_, n) => `${n + 995}`))
  })

  test("the title, cursor and modes are reported", () => {
    const set = "\x1b]2;vim\x07\x1b[?1049;1;1002;1006;2004;1004h\x1b=\x1b[?25l\x1b[5 q\x1b[>3u\x1b[>4;2m"
    const { title, cursor, modes } = after(set).read()
    expect({ title, cursor }).toEqual({
      title: "vim",
      cursor: { x: 0, y: 0, visible: false, shape: "bar", blinking: true },
    })
    expect(modes).toEqual({
      alternateScreen: true,
      applicationCursor: true,
      applicationKeypad: true,
      bracketedPaste: true,
      focusEvents: true,
      mouse: "drag",
      mouseEncoding: "sgr",
      kittyKeyboard: 3,
      modifyOtherKeys: 2,
    })
    expect(after(`${set}\x1bc`).read()).toEqual({ ...after("").read(), title })
  })

  test("each screen has its own kitty flags", () => {
    expect(after("\x1b[>1u\x1b[?1049h\x1b[>8u\x1b[?1049l").modes().kittyKeyboard).toBe(1)
  })
})

describe("queries", () => {
  test.each(queries)("%j gets exactly one answer", (query) => expect(after(query).answers).toHaveLength(1))

  test.each([
    ["\x1b[3;7H\x1b[6n\x1b[H", "\x1b[3;7R"],
    [`${"x".repeat(20)}\x1b[6n`, "\x1b[1;20R"],
    ["\x1b[2;4r\x1b[?6h\x1b[6n", "\x1b[1;1R"],
    ["\x1b[c", "\x1b[?62;22c"],
    ["\x1b[>q", "\x1bP>|ptyard\x1b\\"],
    ["\x1b[18t", "\x1b[8;5;20t"],
    ["\x1b[>5u\x1b[?u", "\x1b[?5u"],
    ["\x1b[?2004h\x1b[?2004$p", "\x1b[?2004;1$y"],
    ["\x1b[?2048$p", "\x1b[?2048;0$y"],
    ["\x1b]11;?\x07", "\x1b]11;rgb:1e1e/1e1e/1e1e\x07"],
    ["\x1b]10;#f80\x07\x1b]10;?\x1b\\", "\x1b]10;rgb:ffff/8888/0000\x1b\\"],
    ["\x1b]4;196;?\x07", "\x1b]4;196;rgb:ffff/0000/0000\x07"],
    ["\x1b[1;32m\x1bP$qm\x1b\\", "\x1bP1$r0;1;32m\x1b\\"],
    ["\x1bP+q436f\x1b\\", "\x1bP1+r436f=323536\x1b\\"],
  ])("%j is answered with %j", (data, answer) => expect(after(data).answers).toEqual([answer]))

  test("no answer repeats text that the program chose", () => {
    const data =
      "\x1b]2;typed\x07\x1b[21t\x1b]52;c;?\x07\x1bP$qtyped\x1b\\\x1bP+qtyped\x1b\\\x1b]10;typed\x07\x1b]10;?\x07"
    expect(after(data).answers.join("")).not.toContain("typed")
  })

  test("an answer that the terminal echoes is not answered again", () => {
    expect(after(after(queries.join("")).answers.join("")).answers).toEqual([])
  })
})

test.each([
  ["\x07", [undefined]],
  ["\x1b]0;title\x07", []],
  ["\x1b]9;Build done\x07", ["Build done"]],
  ["\x1b]9;4;1;50\x07\x1b]9;9;/tmp\x07", []],
  ["\x1b]777;notify;Tests;3; all failed\x1b\\", ["Tests: 3; all failed"]],
  ["\x1b]99;;Hello\x1b\\", ["Hello"]],
  ["\x1b]99;i=1:d=0;Agent\x1b\\\x1b]99;i=1:p=body:e=1;d2FpdGluZw==\x1b\\", ["Agent: waiting"]],
  ["\x1b]99;i=1:p=?;\x1b\\", []],
])("%j alerts with %j", (data, alerts) => expect(after(data).alerts).toEqual(alerts))

describe("limits", () => {
  test.each([..."bLMSTIZ@PX"])("a count of two thousand million on %s is cut short", (final) => {
    expect(after(`x\x1b[2000000000${final}\x1b[H\x1b[Jok`).read().text).toBe("ok")
  })

  test("a title is cut to 1,024 characters", () => {
    expect(after(`\x1b]2;${"é".repeat(100_000)}\x07`).read().title).toBe("é".repeat(1024))
  })

  test("floods of marks, links, colours, titles and key flags leave little behind", () => {
    const flood = Array.from(
      { length: 5000 },
      (_, n) => `\u0301\x1b]8;id=${n};http://x/${n}\x07\x1b]4;${n};#fff\x07\x1b]2;${n}\x07\x1b[22t\x1b[>1u`,
    )
    expect(after(`e${flood.join("")}`).snapshot().length).toBeLessThan(5000)
  })

  test("no output and no resize makes it throw", () => {
    const anySize = fc.record({ cols: fc.integer({ min: 2, max: 30 }), rows: fc.integer({ min: 1, max: 8 }) })
    fc.assert(
      fc.property(fc.array(fc.tuple(anySize, fc.oneof(output, noise)), { maxLength: 5 }), (steps) => {
        const emulator = after("")
        for (const [size, data] of steps) {
          emulator.resize(size)
          emulator.write(data)
          const { cursor, text } = emulator.read({ scrollback: true })
          expect(cursor.x < size.cols && cursor.y < size.rows && cursor.x >= 0 && cursor.y >= 0).toBe(true)
          expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u)
          if (size.cols % 2) emulator.sleep()
        }
      }),
      runs(100),
    )
  })
})

describe("a restart", () => {
  test("is marked below all that the last run left", () => {
    const emulator = after("FATAL\r\nmore\x1b[H\x1b[?1049h\x1b[31malt\x1b]0;half")
    emulator.drawRestartBanner("restarted")
    emulator.write(Buffer.from("new"))
    expect(emulator.read().ansi).toBe("FATAL\nmore\n\x1b[2m── restarted ───────\x1b[0m\nnew")
  })

  test("resets every mode, for the session and for a viewer alike", () => {
    fc.assert(
      fc.property(size, output, (size, data) => {
        const [session, viewer] = [after(data, size), after(data, size)]
        viewer.write(session.drawRestartBanner("again"))
        expect(viewer.read({ scrollback: true })).toEqual(session.read({ scrollback: true }))
        expect(session.modes()).toEqual(after("").modes())
        expect(session.cursor()).toMatchObject({ x: 0, visible: true, shape: "default" })
      }),
      runs(100),
    )
  })
})

test("the restart mark stays on one row when the screen is narrowed", () => {
  const emulator = makeEmulator({ cols: 80, rows: 5 })
  emulator.drawRestartBanner("restarted")
  emulator.resize({ cols: 40, rows: 5 })
  expect(emulator.read().text).toMatch(/^── restarted ─+$/)
})
