import type { ScreenState } from "@ptyard/core"
import { widthOf } from "../tty/cells.ts"
import type { Input, Mouse } from "../tty/input.ts"
import { edit, field, type Field } from "./field.ts"
import { actionOf } from "./keymap.ts"
import { contains, type Rect, selectedPane, viewportOf, widest } from "./layout.ts"
import { clamp, type History, type Model, notify, reveal, type Step } from "./model.ts"
import { joinRows, matchesIn } from "./search.ts"

/** How many rows a notch of the wheel moves. */
export const wheelRows = 3

const held = (
  model: Model,
  id: string,
  rows: Pick<History, "ansi" | "text" | "wrapped" | "top" | "cursor">,
): History => ({
  kind: "history",
  id,
  ...rows,
  left: 0,
  anchor: undefined,
  dragging: false,
  query: field(),
  editing: false,
  matches: [],
  match: 0,
  back: model.mode,
})

const lastTop = (history: History, body: Rect) => Math.max(0, history.text.length - body.height)

/** Holds a screen and its scrollback still, with every row where the live pane showed it. */
export const holdScreen = (model: Model, id: string, screen: ScreenState, body: Rect): History => {
  const top = screen.scrollback + viewportOf(screen, body, false).top
  const wrapped = new Set(screen.wrapped)
  const lines = screen.text.split("\n")
  const colored = screen.ansi.split("\n")
  const length = Math.max(lines.length, colored.length, top + body.height)
  const text = Array.from({ length }, (_, row) => {
    const line = lines[row] ?? ""
    if (!wrapped.has(row + 1)) return line
    // A row that wrapped was full, so its trimmed blanks are text; but for the cell that a wide character skipped.
    const skipped = widthOf([...(lines[row + 1] ?? "")][0] ?? "") === 2 ? 1 : 0
    return line + " ".repeat(Math.max(0, screen.cols - widthOf(line) - skipped))
  })
  const cursor = clamp(lines.length - 1, top, top + body.height - 1)
  return held(model, id, { ansi: colored, text, wrapped, top, cursor })
}

/** Brings a match into view, in the middle if it was out of sight. */
const toMatch = (history: History, match: number, body: Rect): History => {
  const stretch = history.matches[match]?.[0]
  if (stretch === undefined) return history
  const { row, start, end } = stretch
  const inSight = row >= history.top && row < history.top + body.height
  const top = inSight ? history.top : clamp(row - Math.floor(body.height / 2), 0, lastTop(history, body))
  const column = (at: number) => widthOf(history.text[row]?.slice(0, at) ?? "")
  return { ...history, match, cursor: row, top, left: reveal(0, body.width, column(start), column(end) - 1) }
}

/** Searches upwards from row `from`: the newest output is the likeliest to matter. */
const search = (history: History, query: Field, from: number, body: Rect): History => {
  const matches = matchesIn(history.text, history.wrapped, query.value)
  const match = Math.max(
    0,
    matches.findLastIndex(([first]) => first !== undefined && first.row <= from),
  )
  return toMatch({ ...history, query, matches, match }, match, body)
}

/** Holds lines of a log still, at the match of `query` in line `at`. */
export const holdLog = (
  model: Model,
  id: string,
  lines: ReadonlyArray<string>,
  at: number,
  query: string,
  body: Rect,
): History => {
  const top = clamp(at - Math.floor(body.height / 2), 0, lines.length - body.height)
  return search(
    held(model, id, { ansi: lines, text: lines, wrapped: new Set(), top, cursor: at }),
    field(query),
    at,
    body,
  )
}

/** The view and the current row move together. A selection grows instead, and the view follows when it must. */
const scroll = (history: History, rows: number, body: Rect): History => {
  const cursor = clamp(history.cursor + rows, 0, history.text.length - 1)
  const top = history.anchor === undefined ? clamp(history.top + rows, 0, lastTop(history, body)) : history.top
  return { ...history, cursor, top: reveal(top, body.height, cursor) }
}

/** The first and last row of the selection, which without an anchor is the current row. */
export const selectionOf = ({ cursor, anchor = cursor }: History) =>
  [Math.min(anchor, cursor), Math.max(anchor, cursor)] as const

const copy = (model: Model, history: History): Step => {
  let [first, last] = selectionOf(history)
  while (history.wrapped.has(first)) first -= 1
  while (history.wrapped.has(last + 1)) last += 1
  const text = joinRows(history.text, history.wrapped, first, last).trimEnd()
  const next = { ...model, mode: { ...history, anchor: undefined, dragging: false } }
  if (text === "") return [notify(next, "Nothing to copy here.")]
  const count = text.split("\n").length
  return [notify(next, `Copied ${count} ${count === 1 ? "line" : "lines"}.`), { kind: "copy", text }]
}

const onMouse = (model: Model, history: History, mouse: Mouse, body: Rect): Step => {
  const to = (mode: History): Step => [{ ...model, mode }]
  const row = clamp(history.top + clamp(mouse.y - body.y, -1, body.height), 0, history.text.length - 1)
  switch (mouse.action) {
    case "wheel-up":
      return to(scroll(history, -wheelRows, body))
    case "wheel-down": {
      const idle = history.anchor === undefined && history.query.value === "" && !history.editing
      return idle && history.top + wheelRows >= lastTop(history, body)
        ? [{ ...model, mode: history.back }]
        : to(scroll(history, wheelRows, body))
    }
    case "press":
      return contains(body, mouse) ? to({ ...history, cursor: row, anchor: undefined, dragging: true }) : [model]
    case "move": {
      const anchor = history.anchor ?? history.cursor
      return history.dragging
        ? to({ ...history, anchor, cursor: row, top: reveal(history.top, body.height, row) })
        : [model]
    }
    case "release":
      return history.dragging && history.anchor !== undefined
        ? copy(model, history)
        : to({ ...history, dragging: false })
    default:
      return [model]
  }
}

const step = (history: History, by: number, body: Rect) =>
  toMatch(history, (history.match + by + history.matches.length) % history.matches.length, body)

const onQuery = (history: History, input: Input, body: Rect): History => {
  switch (actionOf("prompt", input)) {
    case "accept":
      return { ...history, editing: false }
    case "cancel":
      return { ...history, editing: false, query: field(), matches: [] }
    case "previous":
      return step(history, -1, body)
    case "next":
      return step(history, 1, body)
    case undefined: {
      const query = edit(history.query, input)
      return query.value === history.query.value ? { ...history, query } : search(history, query, Infinity, body)
    }
  }
}

export const onHistoryInput = (model: Model, history: History, input: Input): Step => {
  const body = selectedPane(model)?.body
  if (body === undefined) return [{ ...model, mode: history.back }]
  if (input.kind === "mouse") return onMouse(model, history, input, body)
  const to = (mode: History): Step => [{ ...model, mode }]
  if (history.editing) return to(onQuery(history, input, body))
  const page = Math.max(1, body.height - 1)
  const pan = (by: number) => {
    const reach = widest(history.text.slice(history.top, history.top + body.height)) - body.width
    return to({ ...history, left: clamp(history.left + by * Math.ceil(body.width / 2), 0, reach) })
  }
  switch (actionOf("history", input)) {
    case "up":
      return to(scroll(history, -1, body))
    case "down":
      return to(scroll(history, 1, body))
    case "pageUp":
      return to(scroll(history, -page, body))
    case "pageDown":
      return to(scroll(history, page, body))
    case "first":
      return to(scroll(history, -Infinity, body))
    case "last":
      return to(scroll(history, Infinity, body))
    case "left":
      return pan(-1)
    case "right":
      return pan(1)
    case "search":
      return to({ ...history, editing: true, query: field(), matches: [] })
    case "older":
      return to(step(history, -1, body))
    case "newer":
      return to(step(history, 1, body))
    case "select":
      return to({ ...history, anchor: history.anchor === undefined ? history.cursor : undefined })
    case "copy":
      return copy(model, history)
    case "help":
      return [{ ...model, mode: { kind: "help", top: 0, back: history } }]
    case "leave":
      return history.anchor === undefined ? [{ ...model, mode: history.back }] : to({ ...history, anchor: undefined })
    case undefined:
      return [model]
  }
}
