import { describe, expect, it } from "vitest"
import { drive, ended, info, press, screenOf } from "../../test/drive.ts"
import { directName } from "./keymap.ts"
import { layoutOf } from "./layout.ts"
import { listed } from "./list.ts"

const inside = (workspace, name, fields = {}) =>
  info(name, { id: `${workspace}/${name}`, workspace, workspaceFolder: `/src/${workspace}`, ...fields })
const question = { attention: { reason: "prompt", evidence: "Sure?" } }
const sessions = [
  inside("blog", "api"),
  inside("blog", "edit", question),
  inside("shop", "api"),
  inside("shop", "edit"),
  inside("wiki", "api"),
]
const shop = { name: "shop", folder: "/src/shop" }
const open = (options = {}, all = sessions) => drive(all, { opensOn: shop, ...options })
const rows = ({ model }) => listed(model).map(({ id }) => id)
const panes = ({ model }) => layoutOf(model).panes.map(({ info: { id } }) => id)
const bar = (board) => board.text().split("\n")[0].trim()

describe("workspaces", () => {
  it("open on the caller's, under a bar with each one's branch and needs", () => {
    const board = open()
    expect(board.opening).toContainEqual({ kind: "read-workspaces" })
    board.send({ kind: "workspaces", workspaces: [{ ...shop, branch: "main" }] })
    expect(rows(board)).toEqual(["shop/api", "shop/edit"])
    expect(bar(board)).toBe("shop main │ blog !1 │ wiki │ all")
    expect(board.text()).toContain("shop · main · 80x24")
  })

  it("stand beside the other worktrees of their repository", () => {
    const worktree = (name, main) => inside(name, "api", { repository: `/src/${main}/.git` })
    const board = open({}, [...sessions, worktree("a-post", "blog"), worktree("cart", "shop")])
    expect(bar(board)).toBe("shop │ cart │ blog !1 │ a-post │ wiki │ all")
  })

  it("open on one that has no session yet, but not on an empty default workspace", () => {
    const board = open({ opensOn: { name: "new", folder: "/src/new" } })
    expect(board.text()).toContain("No sessions in new yet.")
    expect(board.type("u")).toEqual([{ kind: "up", folder: "/src/new" }])
    expect(board.type("c")).toMatchObject([{ kind: "create", workspace: { folder: "/src/new" } }])
    expect(rows(open({ opensOn: { name: "default", folder: null } }))).toHaveLength(5)
  })

  it.each([
    [">", "blog/api"],
    ["<", "wiki/api"],
    [">>>", "shop/api"],
    [">2", "blog/edit"],
    [press(10, 0), "blog/api"],
    ["a", "blog/edit"],
    [":wiki/a\r", "wiki/api"],
    [":wiki\r", "wiki/api"],
    ["2:wiki/a\r-", "shop/edit"],
    ["AGA", "wiki/api"],
  ])("are changed by %j", (keys, id) => {
    const board = open()
    board.type(keys)
    expect([board.model.workspace.name, board.model.selected]).toEqual([id.split("/")[0], id])
  })

  it("each keep their panes, focus and zoom", () => {
    const board = open()
    board.type("v>Vz")
    expect(panes(board)).toEqual(["blog/edit"])
    board.type("<")
    expect([panes(board), board.model.selected]).toEqual([["shop/api", "shop/edit"], "shop/edit"])
    board.type(">z")
    expect(panes(board)).toEqual(["blog/api", "blog/edit"])
  })

  it("each get their share of a layout over all sessions", () => {
    const fork = (...parts) => ({ axis: "x", share: 0.5, parts })
    const split = fork({ id: "blog/api" }, fork({ id: "shop/edit" }, { id: "shop/api" }))
    const board = open({ saved: { layouts: { "*": { split, focused: "blog/api" } } } })
    expect(panes(board)).toEqual(["shop/edit", "shop/api"])
    board.type("A")
    expect(panes(board)).toEqual(["blog/api", "shop/edit", "shop/api"])
  })

  it("take the keyboard along only with a direct key", () => {
    const board = open()
    expect(board.type("i\x1c>>")).toEqual([])
    board.type("i")
    board.send({ kind: "input", input: { kind: "key", name: directName("previousWorkspace"), raw: "" } })
    expect(board.type("x")).toEqual([{ kind: "write", id: "blog/api", run: 1, data: "x" }])
  })

  it("are named in a question, and bound what D removes", () => {
    const gone = { status: "exited", exitCode: 0, endedBy: "program" }
    const board = open({}, [...sessions, inside("shop", "old", gone), inside("blog", "old", gone)])
    board.type("bx")
    expect(board.text()).toContain("Stop api in shop?")
    expect(board.type("nDy")).toEqual([{ kind: "end-all", how: "remove", ids: ["shop/old"] }])
  })

  it.each([30, 80, 180])("keep the shown one and every need in a bar of %i columns", (cols) => {
    const many = Array.from({ length: 20 }, (_, at) => inside(`p${at + 10}`, "api", question))
    const board = open({ cols, opensOn: undefined }, many)
    for (const { workspace } of many) {
      board.type(">")
      expect(bar(board)).toContain(workspace)
      expect([...bar(board).matchAll(/!(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0)).toBe(20)
    }
  })
})

describe("shells", () => {
  const shell = (name, fields = {}) => info(name, { command: "/bin/bash", args: ["-l"], ...fields })
  const exited = (name, fields = {}) => ended(name, 1, { command: "/bin/bash", args: ["-l"], ...fields })
  const split = (board, key, name) => {
    const commands = board.type(key)
    board.send({ kind: "accepted", info: shell(name) })
    return commands
  }
  /** `one` on the left, and `two` above `three` on the right, which has the keyboard. */
  const three = () => {
    const board = drive([shell("one")])
    split(board, "|", "two")
    split(board, "\x1c_", "three")
    return board
  }
  const typedInto = (board, keys) => board.type(`${keys}x`).findLast(({ kind }) => kind === "write")?.id

  it("open where the selected session is, at the size of their pane, with the keyboard", () => {
    const board = drive([shell("one")], { cols: 80, rows: 24 })
    expect(split(board, "|", "two")).toMatchObject([
      { kind: "create", near: { id: "one" }, request: { size: { cols: 38, rows: 21 }, autoSize: true } },
    ])
    expect([panes(board), typedInto(board, "")]).toEqual([["one", "two"], "two"])
    expect(board.text()).toContain("Keys go to two")
    board.type("\x1cb")
    expect(board.text()).toMatch(/2 of 2 running[^]*LIST/)
  })

  it("that cannot start keep the rest of the line from the list", () => {
    const board = drive([shell("one")])
    board.type("c")
    board.send({ kind: "refused", reason: "no such folder" })
    expect(board.type("dy")).toEqual([])
  })

  it.each([
    ["\x1c\x1b[A", "two"],
    ["\x1c\x1b[D", "one"],
    ["\x1c\x1b[D\x1c\x1b[C", "three"],
    ["\x1c\x1b[B", "three"],
    ["\x1cz\x1b[1;2Ai", "two"],
  ])("are reached by direction: %j", (keys, id) => {
    expect(typedInto(three(), keys)).toBe(id)
  })

  it("swap panes, and keep the focus", () => {
    const board = three()
    board.type("\x1c}")
    expect([panes(board), board.model.selected]).toEqual([["three", "two", "one"], "three"])
  })

  it.each(["\x04", "exit\r"])("take their pane and row with them after %j", (keys) => {
    const board = three()
    board.type(keys)
    expect(board.change(exited("three"))).toContainEqual({ kind: "archive", id: "three" })
    expect([panes(board), rows(board), typedInto(board, "")]).toEqual([["one", "two"], ["one", "two"], "two"])
  })

  it.each([
    ["in the middle of a line", "\rrm -", 0, exited("three")],
    ["long after the last key", "exec make\r", 60_000, exited("three")],
    ["by a signal", "\r", 0, exited("three", { signal: "SIGKILL" })],
    ["by a stop", "\r", 0, exited("three", { endedBy: "stop" })],
    ["and are a script", "\r", 0, exited("three", { args: ["deploy.sh"] })],
  ])("stay if they end %s", (_, keys, millis, end) => {
    const board = three()
    board.type(keys)
    board.wait(millis)
    expect(board.change(end)).toEqual([])
    expect([rows(board).length, typedInto(board, "")]).toEqual([3, undefined])
  })

  it("close after a full-screen attach too", () => {
    const board = drive([shell("one"), shell("two")])
    board.type("\r")
    expect(board.send({ kind: "attach-ended", id: "one", info: exited("one") })).toEqual([
      { kind: "archive", id: "one" },
    ])
    expect([rows(board), board.model.mode.kind]).toEqual([["two"], "list"])
  })

  it("tell of a long command only where the person is not typing", () => {
    const board = three()
    const news = { attention: { reason: "finished", evidence: "make" }, activity: { state: "idle", source: "shell" } }
    expect(board.change(shell("three", news))).toEqual([{ kind: "seen", id: "three" }])
    expect(board.change(shell("one", news))).toEqual([])
    expect(board.text()).toContain("1 needs you")
  })

  it("get what was copied in another pane", () => {
    const board = three()
    board.send({ kind: "screen", id: "three", screen: { ...screenOf(""), copied: btoa("yank") } })
    expect(board.type("\x1c\x1b[D\x1cp")).toEqual([{ kind: "paste", id: "one", text: "yank" }])
  })

  it("are reached, and pasted into, straight from a history", () => {
    const board = three()
    board.type("\x1cs")
    board.send({ kind: "history", id: "three", screen: screenOf("word"), replay: [] })
    expect(board.type("gy\x1b[1;2Dp").at(-1)).toEqual({ kind: "paste", id: "one", text: "word" })
  })

  it("show what a person was asked to do, while they type and after a bell", () => {
    const handOver = "Enter the code from your phone"
    const board = drive([shell("one", { handOver, attention: { reason: "bell", evidence: "rang" } })], { cols: 80 })
    board.type("i")
    expect(board.text()).toContain(handOver)
  })
})

it("gives a new default key up to an action that the settings have put there", () => {
  const board = drive([info("api")], { keys: { list: { stop: "c" } } })
  expect(board.type("cy")).toEqual([{ kind: "stop", id: "api" }])
  expect(board.text()).not.toContain("c shell")
})

it("begins the help with the detach key, and keeps its columns apart", () => {
  const small = drive([info("api")], { cols: 80, rows: 24 })
  small.type("?")
  expect(small.text()).toMatch(/Ctrl-\\ +from a program[^]*< > +change the workspace[^]*q +quit/)
  const large = drive([info("api")], { cols: 180, rows: 50, keys: { list: { up: ["PgDn", "Backspace", "Delete"] } } })
  large.type("?")
  const lines = large.text().split("\n").slice(1, -2)
  for (const line of lines) expect(line.slice(64, 66) + line.slice(112, 114)).toBe("    ")
})
