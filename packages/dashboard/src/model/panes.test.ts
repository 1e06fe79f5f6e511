import { describe, expect, it } from "vitest"
import { drag, drive, info, press, release, screenOf } from "../../test/drive.ts"
import { directName } from "./keymap.ts"
import { layoutOf } from "./layout.ts"

const four = ["api", "db", "web", "worker"].map((name) => info(name))
const boxes = ({ model }) =>
  layoutOf(model).panes.map(({ info: { id }, box: { x, y, width, height } }) => `${id} ${x},${y} ${width}x${height}`)

const after = (keys, window = {}) => {
  const board = drive(four, { cols: 120, rows: 31, ...window })
  board.type(`b${keys}`)
  return board
}

describe("splits", () => {
  it("nest, and each new pane has the focus and a session that had none", () => {
    const board = after("vV")
    expect(boxes(board)).toEqual(["api 0,0 60x30", "db 60,0 60x15", "web 60,15 60x15"])
    expect(
      [..."ooo"].map((key) => {
        board.type(key)
        return board.model.selected
      }),
    ).toEqual(["api", "db", "web"])
  })

  it("show another session in the pane in focus, but none twice", () => {
    expect(boxes(after("voj"))).toEqual(["web 0,0 60x30", "db 60,0 60x30"])
  })

  it("are resized by key and by dragging, down to a least size", () => {
    expect(boxes(after("vH"))[0]).toBe("api 0,0 56x30")
    expect(boxes(after(`V${press(9, 15)}${drag(9, 20)}${release(9, 20)}`))[0]).toBe("api 0,0 120x20")
    expect(boxes(after(`v${press(60, 5)}${drag(0, 5)}`))[0]).toBe("api 0,0 12x30")
  })

  it("give a closed pane's room to its neighbour, as they do a removed session's", () => {
    expect(boxes(after("vVw"))).toEqual(["api 0,0 60x30", "db 60,0 60x30"])
    const board = after("vV")
    board.remove("web")
    expect(boxes(board)).toEqual(["api 0,0 60x30", "db 60,0 60x30"])
  })

  it("are kept for a host that is listed after another", () => {
    const board = after("v")
    board.list([info("other")])
    board.list([info("other"), ...four])
    expect(boxes(board)).toEqual(["api 0,0 60x30", "db 60,0 60x30"])
  })

  it("do not hide the session that is typed into when their host comes back", () => {
    const board = after("v")
    board.list([])
    board.list([info("other")])
    board.type("i")
    board.list([info("other"), ...four])
    expect(boxes(board)).toEqual(["other 0,0 60x30", "db 60,0 60x30"])
    expect(board.model.selected).toBe("other")
  })

  it("come back after a zoom, and after the window was too small", () => {
    const board = after("vz")
    expect(boxes(board)).toEqual(["db 0,0 120x30"])
    board.type("zvv")
    board.send({ kind: "window", size: { cols: 40, rows: 31 } })
    expect(boxes(board)).toHaveLength(1)
    board.send({ kind: "window", size: { cols: 120, rows: 31 } })
    expect(boxes(board)).toHaveLength(4)
  })

  it("are refused where there is no room", () => {
    expect(after("VV", { rows: 10 }).text()).toContain("no room for another pane")
  })

  it("take the keyboard along on a click", () => {
    const board = after("vi")
    board.send({ kind: "screen", id: "db", screen: screenOf("") })
    expect(board.type(`${press(5, 5)}${release(5, 5)}x`)).toEqual([{ kind: "write", id: "api", run: 1, data: "x" }])
  })
})

describe("switching", () => {
  const detachThen = (board, keys) => {
    board.send({ kind: "detached" })
    return board.type(keys)
  }

  it("lands attached after the detach key, and only selects from the list", () => {
    const board = drive(four)
    expect(board.type("2")).toEqual([])
    expect(detachThen(board, "3")).toEqual([{ kind: "attach", id: "web" }])
    expect(detachThen(board, "-")).toEqual([{ kind: "attach", id: "db" }])
    expect(detachThen(board, ":wkr\r")).toEqual([{ kind: "attach", id: "worker" }])
    expect(detachThen(board, "k1")).toEqual([])
  })

  it("goes on typing in the next pane", () => {
    expect(after("vi").type("\x1cox")).toEqual([{ kind: "write", id: "api", run: 1, data: "x" }])
  })

  const direct = (board, action) =>
    board.send({ kind: "input", input: { kind: "key", name: directName(action), raw: "" } })

  it.each([
    ["zoom", "db"],
    ["toggleList", "db"],
    ["borderLeft", "db"],
    ["showBelow", "web"],
    ["next", "web"],
    ["closePane", "api"],
  ])("goes on typing after a direct key for %s", (action, id) => {
    const board = after("vi")
    direct(board, action)
    expect(board.type("x")).toEqual([{ kind: "write", id, run: 1, data: "x" }])
  })

  it("stays attached after a direct key, unless that arranges the panes", () => {
    const board = drive(four)
    board.send({ kind: "detached" })
    expect(direct(board, "next")).toEqual([{ kind: "attach", id: "db" }])
    board.send({ kind: "detached" })
    direct(board, "showBeside")
    expect(board.type("x")).toEqual([{ kind: "write", id: "web", run: 1, data: "x" }])
  })

  it("sends the detach key when it comes twice", () => {
    const board = drive(four)
    board.type("\r")
    expect(detachThen(board, "\x1c")).toEqual([
      { kind: "write", id: "api", run: 1, data: "\x1c" },
      { kind: "attach", id: "api" },
    ])
  })
})
