import { describe, expect, it } from "vitest"
import { drive, ended, info, press, release, screenOf, wheelUp } from "../../test/drive.ts"
import { defaultKeys } from "../../../core/src/settings/dashboard.ts"
import { viewsOf } from "../runtime/feeds.ts"
import { programOf } from "./command-line.ts"
import { bindingsOf, keymap } from "./keymap.ts"
import { seenAfterMillis } from "./normalize.ts"

const three = [info("api"), info("db"), info("web")]
const prompt = { reason: "prompt", evidence: "Proceed? [y/N]" }

it("binds no key twice in a mode", () => {
  for (const context of Object.keys(keymap)) {
    const keys = bindingsOf(context).flatMap(([, binding]) => binding.keys)
    expect(keys, context).toEqual([...new Set(keys)])
  }
})

it("has the keys in the list that the settings are checked against", () =>
  expect(Object.fromEntries(bindingsOf("list").map(([action, { keys }]) => [action, keys]))).toEqual(defaultKeys))

describe("the list", () => {
  it("moves by keys in the order shown, and stops at its ends", () => {
    const board = drive([info("db", { stack: "shop" }), info("solo"), info("api", { stack: "shop" })])
    const visited = ["k", "j", "\x1b[B", "j", "\x1b[A"].map((key) => {
      board.type(key)
      return board.model.selected
    })
    expect(visited).toEqual(["solo", "db", "api", "api", "db"])
  })

  it("scrolls to keep the selection in sight, and a click selects the row under it", () => {
    const board = drive(
      Array.from({ length: 40 }, (_, n) => info(`s${n}`)),
      { rows: 15 },
    )
    board.type("G")
    expect(board.text()).toContain("›● s39")
    board.type(press(5, 1) + release(5, 1))
    expect(board.model.selected).toBe("s28")
  })

  it("filters by name, stack and state", () => {
    const board = drive([
      info("api", { stack: "shop" }),
      ended("db", 1, { stack: "shop", state: "failed" }),
      info("web"),
    ])
    board.type("fSHOP fail\r")
    expect(board.model.selected).toBe("db")
    expect(board.text()).not.toMatch(/api|web/)
    board.type("\x1b")
    expect(board.text()).toMatch(/web[^]*api/)
  })

  it("takes a quick Esc and f for two keys, though a field takes them for Alt-f", () => {
    const board = drive(three)
    board.type("fapi\r\x1bfwe\x01\x1bfb\r")
    expect(board.model).toMatchObject({ filter: { value: "web" }, selected: "web" })
  })

  it("gives a removed session's selection to the next", () => {
    const board = drive(three)
    board.type("j")
    board.remove("db")
    expect(board.model.selected).toBe("web")
  })
})

describe("ending things", () => {
  it.each([
    ["x", "stop"],
    ["X", "kill"],
    ["r", "restart"],
    ["d", "remove"],
  ])("%s asks for y before it does a %s", (key, kind) => {
    const board = drive(three)
    expect(board.type(`${key}\rn`)).toEqual([])
    expect(board.type(`${key}y`)).toEqual([{ kind, id: "api" }])
  })

  it("restarts an ended session unasked, but never removes one so", () => {
    const board = drive([ended("api", 1), ended("db", 1)])
    expect(board.type("r")).toEqual([{ kind: "restart", id: "api" }])
    expect(board.type("dd")).toEqual([])
  })

  it("does the same to a whole stack, after one question", () => {
    const board = drive([info("db", { stack: "shop" }), info("api", { stack: "shop" }), info("x", { stack: "other" })])
    expect(board.type(":stop stack\r")).toEqual([])
    expect(board.text()).toMatch(/Stop the stack shop\?[^]*db, api/)
    expect(board.type("y")).toEqual([{ kind: "end-all", how: "stop", ids: ["db", "api"], stack: "shop" }])
  })

  it("leaves another workspace's stack of the same name alone", () => {
    const board = drive([info("db", { stack: "app" }), info("api", { stack: "app", workspace: "other" })])
    expect(board.type(":stop stack\ry")).toMatchObject([{ kind: "end-all", ids: ["db"] }])
  })

  it("removes all ended sessions, but not a step of a stack that is up", () => {
    const stack = "shop"
    const board = drive([ended("a", 1), info("b"), ended("c", 0), ended("seed", 0, { stack }), info("db", { stack })])
    expect(board.type("Dy")).toEqual([{ kind: "end-all", how: "remove", ids: ["a", "c"] }])
  })

  it("drops the question with its session, so that y cannot reach another", () => {
    const board = drive(three)
    board.type("X")
    board.remove("api")
    expect(board.type("y")).toEqual([])
  })

  it("takes nothing in a paste for a command", () => {
    expect(drive(three).type("\x1b[200~Xyq\x1b[201~")).toEqual([])
  })

  it("asks before quitting only if that ends running sessions", () => {
    expect(drive(three).type("q")).toEqual([{ kind: "quit" }])
    expect(drive([ended("api", 0)], { sessionsOutlive: false }).type("q")).toEqual([{ kind: "quit" }])
    const board = drive(three, { sessionsOutlive: false })
    expect(board.type("q")).toEqual([])
    expect(board.text()).toContain("This ends 3 running sessions.")
    expect(board.type("y")).toEqual([{ kind: "quit" }])
  })
})

describe("attention", () => {
  it("is jumped to in turn, through a filter too", () => {
    const board = drive([info("api"), info("db", { attention: prompt }), info("web", { attention: prompt })])
    board.type("fapi\r")
    expect(
      [..."aaa"].map((key) => {
        board.type(key)
        return board.model.selected
      }),
    ).toEqual(["db", "web", "db"])
  })

  it("is cleared by a look, and its evidence stays while the look lasts", () => {
    const board = drive([info("api"), info("db", { attention: prompt })])
    board.type("j")
    expect(board.wait(seenAfterMillis)).toEqual([{ kind: "seen", id: "db" }])
    board.change(info("db"))
    expect(board.text()).toContain("Proceed? [y/N]")
    board.type("k")
    expect(board.text()).not.toContain("Proceed?")
  })

  it("is not cleared by passing over it, nor while nobody is at the keys", () => {
    const board = drive([info("api"), info("db", { attention: prompt }), info("web")])
    expect([...board.type("jj"), ...board.wait(60_000)]).toEqual([])
    expect([...board.change(info("web", { attention: prompt })), ...board.wait(60_000)]).toEqual([])
  })
})

describe("sizes", () => {
  const fit = (cols, rows) => [{ kind: "fit", id: "sh", size: { cols, rows } }]
  const follower = (fields) => info("sh", { autoSize: true, ...fields })

  it("leaves alone a session that is merely looked at", () => {
    const board = drive(three)
    expect([...board.opening, ...board.type("jzg")]).toEqual([])
  })

  it("fits a session that follows the pane, but not while somebody is attached", () => {
    const board = drive([follower()])
    expect(board.opening).toEqual(fit(80, 27))
    expect(board.type("z")).toEqual(fit(118, 27))
    expect([...board.change(follower({ viewers: 1 })), ...board.type("z")]).toEqual([])
    expect(board.change(follower())).toEqual(fit(80, 27))
  })

  it("does not fight another dashboard for the size", () => {
    expect(drive([follower()]).change(follower({ cols: 50, rows: 10 }))).toEqual([])
  })

  it("takes the size back from another dashboard when it is typed into", () => {
    const board = drive([follower()])
    board.change(follower({ cols: 50, rows: 10 }))
    expect(board.type("i")).toEqual(fit(80, 27))
    board.change(follower({ cols: 80, rows: 27 }))
    expect(board.type("a").map(({ kind }) => kind)).toEqual(["write"])
    expect(board.change(follower({ cols: 50, rows: 10 }))).toEqual([])
    expect(board.type("a").slice(1)).toEqual(fit(80, 27))
  })

  it("only lends a tile's size, for as long as the tile is followed", () => {
    const board = drive([info("first"), follower()])
    expect(board.type("g")).toEqual([])
    expect(viewsOf(board.model).map(({ size }) => size)).toEqual([undefined, { cols: 58, rows: 27 }])
  })

  it("shrinks any other session to the pane while it is typed into", () => {
    const board = drive(three, { cols: 80, rows: 24 })
    board.type("i")
    expect(viewsOf(board.model)).toMatchObject([{ size: { cols: 50, rows: 21 }, onlyShrink: true }])
    board.type("\x1c")
    expect(viewsOf(board.model)[0].size).toBeUndefined()
  })

  it("neither fits nor types into the session that it runs in", () => {
    const board = drive([follower()], { ownId: "sh" })
    expect([...board.opening, ...board.type("\riw")]).toEqual([])
  })

  it.each([
    ["100x30\r", 100, 30, false],
    ["\x1b[C\x1b[C\x1b[A\r", 82, 23, false],
    ["f", 80, 27, true],
  ])("R then %j resizes to %ix%i", (keys, cols, rows, autoSize) => {
    expect(drive(three).type(`R${keys}`)).toEqual([{ kind: "resize", id: "api", size: { cols, rows }, autoSize }])
  })

  it("says what is wrong with a size", () => {
    const board = drive(three)
    expect(board.type("R100\r")).toEqual([])
    expect(board.text()).toContain('"100" is not a size')
    expect(board.type("0x1001\r")).toEqual([])
    expect(board.text()).toContain("from 2x1 to 1000x1000")
  })
})

describe("a new session", () => {
  it.each([
    ["  ", {}],
    [`vim "my notes.txt" it"'"s`, { command: "vim", args: ["my notes.txt", "it's"] }],
    ["npm run dev | tee log", { command: "sh", args: ["-c", "npm run dev | tee log"], label: "npm" }],
    ["PORT=1 ./bin/api", { command: "sh", args: ["-c", "PORT=1 ./bin/api"], label: "api" }],
    ['echo "$HOME"', { command: "sh", args: ["-c", 'echo "$HOME"'], label: "echo" }],
    ["cd web && . ./env; vite", { command: "sh", args: ["-c", "cd web && . ./env; vite"], label: "vite" }],
    ["exit 3", { command: "sh", args: ["-c", "exit 3"], label: "exit" }],
  ])("runs %j as %j", (line, program) => {
    expect(programOf(line)).toEqual(program)
  })

  it("has the pane's size, keeps its form when it fails, and is selected when it starts", () => {
    const board = drive([])
    const [{ request }] = board.type("nhtpo\tmon\t~/src\r")
    expect(request).toEqual({
      command: "htpo",
      args: [],
      name: "mon",
      cwd: "/home/me/src",
      size: { cols: 80, rows: 27 },
      autoSize: true,
    })
    board.send({ kind: "refused", reason: "htpo was not found" })
    expect(board.text()).toMatch(/htpo[^]*mon[^]*~\/src[^]*htpo was not found/)
    expect(board.type("\t\x7f\x7fop\r")[0].request.command).toBe("htop")
    board.change(info("other"))
    board.send({ kind: "accepted", info: info("mon") })
    expect(board.model).toMatchObject({ selected: "mon", mode: { kind: "list" }, busy: false })
  })

  it("has the keyboard if it is a shell", () => {
    const board = drive([])
    board.type("n\r")
    board.send({ kind: "accepted", info: info("bash", { command: "bash", args: ["-l"] }) })
    expect(board.type("gi").map(({ data }) => data)).toEqual(["g", "i"])
  })

  it("goes to the selected session's host, or to the one typed", () => {
    const board = drive([info("api", { host: "b" })])
    board.send({ kind: "hosts", hosts: ["a", "b"].map((host) => ({ host, state: "up", error: null })) })
    expect(board.type("n\r")[0].request.host).toBe("b")
    expect(board.type("\x1b[Za\r")[0].request.host).toBe("a")
    expect(board.type("x\r")).toEqual([])
    expect(board.text()).toContain('no host "ax"')
  })

  it("is not started from a command that was cut", () => {
    const board = drive([])
    expect(board.type(`n\x1b[200~rm -r ${"a".repeat(5000)}\x1b[201~\x7f\r`)).toEqual([])
    expect(board.text()).toContain("Command takes 4096 characters")
    expect(board.type("\x15top\r")[0].request.command).toBe("top")
  })

  it("edits a field by whole characters", () => {
    expect(drive(three).type("e\x15one e\u0301😀x\x1b[D\x7f\x7f\x01\x1b[3~\r")).toEqual([
      { kind: "rename", id: "api", name: "ne x" },
    ])
  })
})

describe("typing into the pane", () => {
  const typing = (output) => {
    const board = drive(three)
    board.send({ kind: "screen", id: "api", screen: screenOf(output) })
    board.type("i")
    return board
  }
  const sent = (board, keys) =>
    Buffer.from(
      board
        .type(keys)
        .map(({ data }) => data)
        .join(""),
      "latin1",
    ).toString()

  it("passes on every key but the detach key", () => {
    const board = typing("")
    const keys = "qX?\x03\x1a\r\t\x1b\x1b[A\x1bx\x1b[13;2u中"
    expect(sent(board, keys)).toBe(keys)
    expect(board.type("\x1cq")).toEqual([{ kind: "quit" }])
  })

  it("brackets a paste only for a program that asked", () => {
    const paste = "\x1b[200~a\r\x1cb\x1b[201~"
    expect(sent(typing(""), paste)).toBe("a\r\x1cb")
    expect(sent(typing("\x1b[?2004h"), paste)).toBe(paste)
  })

  it("counts the mouse from the pane's corner, and leaves on a click in the list", () => {
    const board = typing("\x1b[?1000h\x1b[?1006h")
    expect(sent(board, press(39, 1) + release(43, 3))).toBe(press(0, 0) + release(4, 2))
    expect(board.type(press(5, 2))).toEqual([])
    expect(board.model).toMatchObject({ selected: "db", mode: { kind: "list" } })
  })

  it("turns the wheel into arrows for a pager, and into history otherwise", () => {
    expect(sent(typing("\x1b[?1049h\x1b[?1h"), wheelUp(50, 5))).toBe("\x1bOA".repeat(3))
    expect(typing("").type(wheelUp(50, 5))).toMatchObject([{ kind: "read-history", id: "api" }])
  })

  it("passes on a clipboard write from the pane in focus alone", () => {
    const board = typing("")
    const screen = { ...screenOf(""), copied: btoa("yank") }
    expect(board.send({ kind: "screen", id: "db", screen })).toEqual([])
    expect(board.send({ kind: "screen", id: "api", screen })).toEqual([{ kind: "copy", text: "yank" }])
  })
})
