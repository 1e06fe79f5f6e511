import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { runs } from "../../../core/test/fuzz.ts"
import { drag, drive, ended, info, press, screenOf, terminal, wheelUp } from "../../test/drive.ts"
import { bindingsOf, keymap } from "../model/keymap.ts"
import { layoutOf } from "../model/layout.ts"
import { needsClock } from "../model/refresh-rate.ts"
import { widthOf } from "../tty/cells.ts"
import { setupSequence } from "../tty/modes.ts"
import { paint } from "../tty/painter.ts"

const sessions = [
  info("api", { stack: "shop", state: "ready", restarts: 2 }),
  ended("worker", 3, {
    stack: "shop",
    state: "failed",
    why: "It failed six times.",
    attention: { reason: "crash-loop", evidence: "boom" },
  }),
  info("中文 name that is far too long for any list", { stack: "shop" }),
]
const shown = (board) => terminal(board.model.window, setupSequence + paint(undefined, board.frame()))

describe("the list", () => {
  it("shows state, uptime, restarts, exit code, load and evidence", () => {
    const board = drive(sessions, { cols: 160 })
    board.wait(7_500_000)
    board.send({ kind: "usage", usage: [{ id: "api", cpuMs: 1000, memoryBytes: 0, ports: [] }] })
    board.wait(2000)
    board.send({ kind: "usage", usage: [{ id: "api", cpuMs: 1500, memoryBytes: 48 * 2 ** 20, ports: [3000, 9229] }] })
    expect(board.text()).toMatch(
      /shop.*\n.*● api :3000 +↻2 ready +2h5m +25% +48M.*\n.*✗ worker +failed +exit 3.*\n.*! crash-loop: boom/,
    )
  })

  it("says that a digit attaches, for as long as the detach key was the last one", () => {
    const board = drive(sessions)
    board.send({ kind: "detached" })
    expect(board.text()).toContain("1-9 attach there")
    board.type("j")
    expect(board.text()).not.toContain("1-9")
  })

  it("shows what a program is doing, and its words as text", () => {
    const doing = (state, more) => ({ activity: { state, kind: null, message: null, progress: null, ...more } })
    const all = [
      info("build", doing("working", { progress: 40, message: "linking \u202ex" })),
      info("bot", doing("blocked")),
    ]
    expect(drive(all, { cols: 160 }).text()).toMatch(/◐ build +40%.*\n.*◆ bot +blocked[^]*linking \ufffdx.*working 40%/)
  })

  it("groups by host, and flags one that is down", () => {
    const board = drive([info("api", { host: "b" }), info("db", { host: "a" })], { cols: 160 })
    board.send({
      kind: "hosts",
      hosts: [
        { host: "a", state: "up", error: null },
        { host: "b", state: "down", error: "no route" },
      ],
    })
    expect(board.text()).toMatch(/@a +up.*\n.*● db +running.*\n.*\n.*@b +down.*\n.*no route.*\n.*\? api +unknown/)
  })

  it("counts seconds for a few new sessions, and needs no clock for a hundred or for old ones", () => {
    const board = drive(
      Array.from({ length: 100 }, (_, n) => info(`s${n}`)),
      { cols: 200, rows: 50 },
    )
    const few = drive(sessions)
    for (const each of [board, few]) each.wait(7000)
    expect([needsClock(board.model), needsClock(few.model)]).toEqual([false, true])
    expect(board.text()).toMatch(/s0 +running +<1m/)
    expect(few.text()).toMatch(/api +↻2 7s/)
    few.wait(60_000)
    expect(needsClock(few.model)).toBe(false)
  })
})

describe("the pane", () => {
  it("has the program's cells and cursor", () => {
    const screen = screenOf("\x1b[1;38;5;208;48;2;1;2;3ma中\x1b[m\x1b[3;4;7me\u0301\x1b[5 q", undefined, {
      cells: true,
    })
    const board = drive(sessions)
    board.send({ kind: "screen", id: "api", screen })
    expect(shown(board).read().cursor.visible).toBe(false)
    board.type("i")
    const { cells, cursor } = shown(board).read({ cells: true })
    expect(cells[1].slice(39, 42)).toEqual(screen.cells[0])
    expect(cursor).toEqual({ ...screen.cursor, x: 43, y: 1 })
  })

  it("shows the last rows of a taller session, and says that it is cropped", () => {
    const board = drive(sessions, { rows: 10 })
    board.send({ kind: "screen", id: "api", screen: screenOf("first\x1b[24Hlast") })
    expect(board.text()).toMatch(/node api\.js.*cropped · 80x24[^]*last/)
    expect(board.text()).not.toContain("first")
    board.send({ kind: "screen", id: "api", screen: screenOf("\x1b[?1049h\x1b[?25lfirst\x1b[24Hlast") })
    expect(board.text()).toContain("first")
  })

  it("says why a process has failed", () => {
    const board = drive(sessions)
    board.type("j")
    expect(board.text()).toContain("It failed six times.")
  })

  it("shows all of an evidence that is too long for its edge", () => {
    const board = drive([
      info("api", { attention: { reason: "prompt", evidence: `${"Really ".repeat(20)}delete? [y/N]` } }),
    ])
    expect(board.text()).toContain("[y/N]")
  })

  it("keeps names, titles and evidence as text", () => {
    const evil = "\x1b[2J\x1b[41m\x1b]0;x\x07\n\u202e"
    const board = drive([
      info("a", {
        title: evil,
        args: [evil],
        stack: evil,
        state: "failed",
        why: evil,
        attention: { reason: "bell", evidence: evil },
      }),
    ])
    board.send({ kind: "notice", text: evil, bad: true })
    for (const { text } of board.frame().rows.flat())
      expect(text.replace(/\x1b\[(?!41m)[\d;]*m/g, "")).not.toMatch(/[\p{Cc}\u202e]/u)
  })
})

it("uses no colour under NO_COLOR, and still highlights the selection", () => {
  const board = drive(sessions, { color: false })
  const cells = ["", "j", "g", "X"].flatMap((key) => {
    board.type(key)
    return shown(board).read({ cells: true }).cells.flat()
  })
  expect(cells.filter((cell) => "fg" in cell || "bg" in cell)).toEqual([])
  expect(cells.find(({ text }) => text === "›")).toMatchObject({ inverse: true })
})

it("lists every key of the keymap in the help", () => {
  const board = drive(sessions, { cols: 200, rows: 60 })
  board.type("?")
  const text = board.text()
  const bindings = Object.keys(keymap).flatMap((context) => bindingsOf(context))
  for (const [action, { help }] of bindings) expect(text).toContain(/^session\d/.test(action) ? "1…9" : help)
})

it("shows the keys that a person has chosen, and obeys them", () => {
  const keys = { list: { stop: "K", borderUp: [] }, direct: { palette: "F2" } }
  const board = drive(sessions, { cols: 200, rows: 50, keys })
  expect(board.text()).toContain("K stop")
  board.type("x?")
  expect(board.text()).toMatch(/K +stop/)
  expect(board.text()).toMatch(/F2 +find a session/)
})

it("keeps a program's links, and makes one of an address that has wrapped", () => {
  const url = `https://example.com/${"a".repeat(70)}`
  const board = drive([info("api")])
  const screen = screenOf(`中 \x1b]8;id=1;file:///a b\x07here\x1b]8;;\x07 no\r\n(${url}).`)
  board.send({ kind: "screen", id: "api", screen })
  expect(shown(board).read().links).toEqual([
    { x: 42, y: 1, width: 4, url: "file:///a%20b" },
    { x: 40, y: 2, width: 79, url },
    { x: 39, y: 3, width: 11, url },
  ])
})

it("lets no control pass for a link", () => {
  const board = drive([info("api")])
  const links = [{ x: 0, y: 0, width: 3, url: "x\x07\x1b]2;owned\x07" }]
  board.send({ kind: "screen", id: "api", screen: { ...screenOf("abc"), links } })
  expect(shown(board).read().title).toBe("")
})

it("tells shells apart by program, folder, title and port, all of which the filter sees", () => {
  const board = drive([info("bash", { command: "bash" }), info("bash-2", { command: "bash" })], { cols: 160 })
  const used = {
    id: "bash-2",
    cpuMs: 0,
    memoryBytes: 1,
    ports: [5173],
    foreground: "vim",
    folder: "/srv/shop",
    title: "notes",
  }
  board.send({ kind: "usage", usage: [used] })
  expect(board.text()).toContain("bash-2 :5173 vim · shop · notes")
  for (const word of ["vim", "srv/shop", "notes", ":5173"]) {
    board.type(`f${word}\r`)
    expect(board.text()).toContain("1/2")
    board.type("\x1b")
  }
})

it("starts the stack of the selected session, wherever that is from", () => {
  const source = { folder: "/srv/shop", files: [] }
  expect(drive([{ ...sessions.find(({ stack }) => stack), source }]).type("u")).toEqual([
    { kind: "up", stack: "shop", source },
  ])
})

it("says how to start a session, and offers the folder's stack", () => {
  const board = drive([])
  board.send({ kind: "stack-offer", text: "Procfile" })
  expect(board.text()).toMatch(/n +start a shell[^]*u +start Procfile/)
  expect(board.type("u")).toEqual([{ kind: "up" }])
  expect(drive([], { host: "dev1" }).type("u")).toEqual([])
})

it("gives each line of a message a row, and counts those that have no room", () => {
  const board = drive(sessions, { rows: 12 })
  board.send({ kind: "notice", text: "one\ntwo\nthree\nfour\nfive\nsix", bad: true })
  expect(board.text()).toMatch(/ one .*\n.* two .*\n.* three .*\n.* … 3 more lines /)
})

it("claims nothing of the sessions of a lost daemon, and says how to get one back", () => {
  const board = drive(sessions)
  board.send({ kind: "lost", reason: "the daemon is not running" })
  expect(board.type("rydy")).toEqual([])
  expect(board.text()).toMatch(/\? of 3 running.*A new session starts it/)
})

it("does not pin another session's need on the one that it shows alone", () => {
  const board = drive(sessions)
  board.type("z")
  expect(board.text()).toContain("1 other needs you")
  board.type("j")
  expect(board.text()).not.toContain("needs you ·")
})

it("fills a window of any size, with hints, after any keys", () => {
  const keys = [..."jkhlaizgfnRe?SsvyqXx/\r\t\x1b\x1c", "中", press(20, 3), drag(25, 5), wheelUp(30, 4)]
  const window = fc.record({ cols: fc.integer({ min: 40, max: 300 }), rows: fc.integer({ min: 10, max: 100 }) })
  const full = screenOf("中x".repeat(900), undefined, { scrollback: true })
  const property = fc.property(
    fc.oneof(window, fc.constant({ cols: 40, rows: 10 })),
    fc.array(fc.constantFrom(...keys), { maxLength: 8 }),
    (size, typed) => {
      const board = drive(sessions)
      for (const key of typed) {
        const request = board.type(key).find(({ kind }) => kind === "read-history")
        if (request) board.send({ ...request, kind: "history", screen: full })
      }
      board.send({ kind: "window", size })
      for (const {
        info: { id },
      } of layoutOf(board.model).panes)
        board.send({ kind: "screen", id, screen: screenOf("中x".repeat(900)) })
      const lines = shown(board).lines()
      for (const line of lines.slice(0, -1)) {
        expect(line).toMatch(/^[╭│╰›].*[╮│┃╯]$/)
        expect(widthOf(line)).toBe(size.cols)
      }
      expect(lines.at(-1)).toMatch(/quit|back|cancel|close|no$/)
    },
  )
  fc.assert(property, runs(35))
})

it("asks for a larger window when it has too little room", () => {
  for (const size of [
    { cols: 1, rows: 1 },
    { cols: 200, rows: 2 },
  ])
    expect(drive(sessions, size).text()).toMatch(/^T/)
})

it("names in its messages the keys that the settings have chosen", () => {
  const keys = { list: { new: "C-n", restart: "F", quit: "Q" } }
  expect(drive([], { keys }).text()).toContain("^n  start a shell")
  expect(drive([], { keys, cols: 25 }).text()).toMatch(/Q\squits/)
  const board = drive([ended("job", 0)], { keys })
  board.type("i")
  expect(board.text()).toContain("job has ended; F runs it again.")
})
