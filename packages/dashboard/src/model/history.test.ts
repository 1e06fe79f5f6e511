import { expect, it } from "vitest"
import { drag, drive, info, press, release, screenOf, wheelDown, wheelUp } from "../../test/drive.ts"

const numbered = Array.from({ length: 100 }, (_, n) => `line ${n + 1}`).join("\r\n")

/** A dashboard whose pane is 80x10, after keys that open the history. */
const opened = (output, keys = "s", commands = []) => {
  const size = { cols: 80, rows: 10 }
  const board = drive([info("api", size), info("db")], { rows: 13 })
  board.send({ kind: "screen", id: "api", screen: screenOf(output, size) })
  const [request] = board.type(keys)
  board.send({ ...request, kind: "history", commands, screen: screenOf(output, size, { scrollback: true }) })
  return board
}
const inSight = (board) => [...board.text().matchAll(/[│›]line (\d+)/g)].map((match) => Number(match[1]))
const range = (first) => Array.from({ length: 10 }, (_, n) => first + n)

it("opens where the live pane was, and holds still while output goes on", () => {
  const board = opened(numbered)
  board.send({ kind: "screen", id: "api", screen: screenOf("newer") })
  expect(inSight(board)).toEqual(range(91))
  board.type("q")
  expect(board.text()).toContain("newer")
})

it("scrolls by line, page and wheel, and to both ends", () => {
  const board = opened(numbered, "\x1b[5~")
  const tops = ["", "k", wheelUp(50, 5), "g", "k", "G"].map((key) => {
    board.type(key)
    return inSight(board)[0]
  })
  expect(tops).toEqual([82, 81, 78, 1, 1, 91])
})

it("goes back to the live view when the wheel reaches the end", () => {
  const board = opened(numbered, wheelUp(50, 5))
  expect(inSight(board)).toEqual(range(88))
  board.type(wheelDown(50, 5))
  expect(board.model.mode.kind).toBe("list")
})

it("searches from the newest match up, and wraps around", () => {
  const board = opened(numbered, "/")
  const rows = ["ne 5\r", "n", "N", "N"].map((key) => {
    board.type(key)
    return board.model.mode.cursor + 1
  })
  expect(rows).toEqual([59, 58, 59, 5])
  expect(board.text()).toContain("match 11 of 11")
})

it("takes the query literally, and minds case only if it has a capital", () => {
  const count = (query) => {
    const board = opened("Error a.b\r\nerror axb", "/")
    board.type(query)
    return board.model.mode.matches.length
  }
  expect(["error", "Error", "a.b", "(["].map(count)).toEqual([2, 1, 1, 0])
})

it("highlights a match after wide characters, and across a wrapped row", () => {
  const board = opened(`中${"x".repeat(74)}one two`, "/")
  board.type("one two")
  const highlighted = board
    .frame()
    .rows.flat()
    .filter(({ text }) => text.includes("48;5;208"))
  expect(highlighted.map(({ x, y, width }) => [x, y, width])).toEqual([
    [115, 1, 4],
    [39, 2, 3],
  ])
})

it("copies selected lines, with a wrapped one whole", () => {
  const long = `${"x".repeat(79)} tail`
  expect(opened(`\x1b[31mfirst\r\n${long}`).type("y")).toEqual([{ kind: "copy", text: long }])
  expect(opened(numbered).type("kvkky")).toEqual([{ kind: "copy", text: "line 97\nline 98\nline 99" }])
})

it("copies the characters that the mouse is dragged over", () => {
  const board = opened(numbered, press(44, 2) + drag(42, 3))
  expect(board.type(release(42, 3))).toEqual([{ kind: "copy", text: "92\nline" }])
  expect(board.model.mode.kind).toBe("list")
})

it("selects by word and by character", () => {
  const line = "open (src/中.ts:3), ok"
  expect(opened(line).type("wwy")).toEqual([{ kind: "copy", text: "src/中.ts:3" }])
  expect(opened(line).type("by")).toEqual([{ kind: "copy", text: "ok" }])
  expect(opened(line).type("clvlly")).toEqual([{ kind: "copy", text: "pen" }])
  expect(opened(line).type(press(50, 1) + release(50, 1) + press(50, 1))).toEqual([
    { kind: "copy", text: "src/中.ts:3" },
  ])
})

it("jumps from command to command, flags those that failed, and copies one's output", () => {
  const commands = [
    { command: "make", exitCode: 2, from: 10, to: 20 },
    { command: "ls", exitCode: 0, from: 30, to: 40 },
  ]
  const board = opened("$ make\r\nmake: no ls\r\n$ ls\r\nmake\r\n$ ", "s", commands)
  expect(board.text()).toMatch(/✗\$ make[^]*✓\$ ls/)
  expect(
    [..."[[]["].map((key) => {
      board.type(key)
      return board.model.mode.cursor
    }),
  ).toEqual([2, 0, 2, 0])
  expect(board.text()).toContain("exit 2")
  expect(board.type("Y")).toMatchObject([{ kind: "copy-output", command: commands[0] }])
})

it("goes on into the log with a search that finds nothing", () => {
  const board = opened(numbered, "/")
  expect(board.type("NEEDLE\r")).toEqual([{ kind: "search", query: "NEEDLE", ids: ["api"] }])
  const hit = { id: "api", line: 0, text: "NEEDLE" }
  expect(board.send({ kind: "hits", hits: [hit], total: 1, done: false })).toEqual([{ kind: "read-log", hit }])
})

it("jumps from a hit in the logs to its line, and back to the hits", () => {
  const board = drive([info("api"), info("db")])
  expect(board.type("Sboom\r")).toEqual([{ kind: "search", query: "boom", ids: ["api", "db"] }])
  const hit = { id: "db", line: 1, text: `${"x".repeat(300)} boom!` }
  board.send({ kind: "hits", hits: [hit], total: 1, done: true })
  expect(board.text()).toMatch(/db +…x+ boom!/)
  expect(board.type("\r")).toEqual([{ kind: "read-log", hit }])
  board.send({ kind: "log", id: "db", lines: ["before", hit.text, "after boom"], at: 1 })
  expect(board.model).toMatchObject({ selected: "db", mode: { cursor: 1 } })
  expect(board.text()).toMatch(/›x+ boom/)
  board.type("q")
  expect(board.model.mode.kind).toBe("results")
})
