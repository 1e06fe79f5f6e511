import { describe, expect, it } from "vitest"
import { drive, ended, info, press, release, screenOf, wheelUp } from "../../test/drive.ts"
import { directName } from "./keymap.ts"

const detach = "\x1c"
const sessions = [info("api", { host: "a" }), info("db"), ended("job", 0)]
/** Input of which each part would do something in the list, or in a program. */
const stray = `kill -9 %1\rjjrDy2i\x1b[200~rm x\r\x1b[201~${press(5, 2)}${release(5, 2)}${wheelUp(60, 5)}\x1bq\x03`
const direct = (board, action) =>
  board.send({ kind: "input", input: { kind: "key", name: directName(action), raw: "" } })

const typing = () => {
  const board = drive(sessions)
  board.send({ kind: "hosts", hosts: [{ host: "a", state: "up", error: null }] })
  board.send({ kind: "screen", id: "api", screen: screenOf("\x1b[?1000h") })
  board.type("1i")
  return board
}

const expectKeysGoNowhere = (board, reason) => {
  board.wait(60_000)
  expect([...board.type(stray), ...direct(board, "session2"), ...board.type("x")]).toEqual([])
  expect(board.text()).toContain(reason)
  expect(board.text()).toContain("Keys go nowhere until you press Ctrl-\\.")
  // The second detach key must not reach another session or run as SIGQUIT.
  expect(board.type(detach + detach)).toEqual([])
  expect(board.type("q")).toEqual([{ kind: "quit" }])
}

describe("keys go nowhere until the detach key", () => {
  const hostIs = (state) => ({ kind: "hosts", hosts: [{ host: "a", state, error: "no route" }] })

  it.each([
    ["ends", (board) => board.change(ended("api", 1)), "api has ended."],
    ["ends with a restart to come", (board) => board.change(ended("api", 1, { state: "backoff" })), "api has ended."],
    ["is restarted", (board) => board.change(info("api", { run: 2 })), "api was restarted."],
    ["is removed", (board) => board.remove("api"), "That session was removed."],
    ["loses its host for a moment", (board) => ["down", "up"].map(hostIs).forEach(board.send), "a is down: no route"],
    ["loses its daemon", (board) => board.send({ kind: "lost", reason: "gone" }), "The connection was lost."],
    ["misses keys", (board) => board.send({ kind: "typing-lost", id: "api", message: "no answer" }), "api: no answer"],
  ])("when the program that is typed into %s", (_, happen, reason) => {
    const board = typing()
    expect(board.type("a")).toEqual([{ kind: "write", id: "api", run: 1, data: "a" }])
    happen(board)
    expectKeysGoNowhere(board, reason)
  })

  it.each([
    [undefined, "api has ended."],
    ["the link broke", "the link broke"],
  ])("when an attach ends by itself, with the error %j", (error, reason) => {
    const board = drive(sessions)
    board.type("\r")
    board.send({ kind: "attach-ended", id: "api", error })
    expectKeysGoNowhere(board, reason)
  })

  it("in the middle of a paste", () => {
    const board = typing()
    board.type("\x1b[200~one")
    board.change(info("api", { run: 2 }))
    expect(board.send({ kind: "input", input: { kind: "paste", text: "two", raw: "two" } })).toEqual([])
  })

  it("on the way back from the history to a run that is over", () => {
    const board = drive(sessions)
    board.send({ kind: "screen", id: "api", screen: screenOf("") })
    const [{ replay }] = board.type(`i${wheelUp(60, 5)}`)
    board.send({ kind: "history", id: "api", screen: screenOf(""), replay })
    board.change(info("api", { run: 2 }))
    board.type("q")
    expectKeysGoNowhere(board, "api was restarted.")
  })

  it.each([
    ["3", "job has ended"],
    ["9", "There is no session 9."],
  ])("after a switch to session %s, which cannot take them", (digit, reason) => {
    const [byTwoKeys, byOne] = [typing(), typing()]
    byTwoKeys.type(detach + digit)
    direct(byOne, `session${digit}`)
    for (const board of [byTwoKeys, byOne]) expectKeysGoNowhere(board, reason)
  })

  it("when the run changes between two presses of the detach key", () => {
    const board = typing()
    board.type(detach)
    board.change(info("api", { run: 2 }))
    expect(board.type(detach)).toEqual([])
    expectKeysGoNowhere(board, "api was restarted.")
  })

  it.each(["e", "R", "X", ":api", ":restart"])("when the session goes from under the dialog of %j", (keys) => {
    const board = drive(sessions)
    board.type(keys)
    board.remove("api")
    expectKeysGoNowhere(board, "was removed")
  })

  it.each([
    ["X", "api"],
    ["3d", "job"],
    ["D", "job"],
  ])("when a session starts again under the question of %j", (keys, name) => {
    const board = drive(sessions)
    board.type(keys)
    board.change(info(name, { run: 2 }))
    expectKeysGoNowhere(board, `${name} was restarted`)
  })
})

it("types into the new run once the person has asked for that", () => {
  const board = typing()
  board.change(info("api", { host: "a", run: 2 }))
  expect(board.type(`${detach}1a`)).toEqual([{ kind: "write", id: "api", run: 2, data: "a" }])
})

it("restarts at once after the detach key", () => {
  const board = typing()
  board.change(ended("api", 1))
  expect(board.type(`${detach}r`)).toEqual([{ kind: "restart", id: "api" }])
})

it("keeps the question about a process that its supervisor restarts", () => {
  const board = drive([info("api", { state: "starting" })])
  board.type("x")
  board.change(info("api", { state: "starting", run: 2 }))
  expect(board.type("y")).toEqual([{ kind: "stop", id: "api" }])
})

it("keeps the palette's cursor on its session when one above it goes", () => {
  const board = drive([info("a"), info("b"), info("c")])
  board.type(":\x1b[B")
  board.remove("a")
  board.type("\r")
  expect(board.model.selected).toBe("b")
})

it("tells of keys that another session missed, until the person is back in the list", () => {
  const board = typing()
  board.send({ kind: "typing-lost", id: "db", message: "no answer" })
  board.wait(60_000)
  expect(board.type(`a${detach}`)).toMatchObject([{ kind: "write", id: "api" }])
  expect(board.text()).toContain("db: no answer")
  board.type("j")
  expect(board.text()).not.toContain("no answer")
})
