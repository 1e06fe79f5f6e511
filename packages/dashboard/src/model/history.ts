import { shortened } from "@ptyard/core/internal/text"
import type { ScreenState, ShellCommand } from "@ptyard/core"
import { widthOf } from "../tty/cells.ts"
import type { Input, Mouse } from "../tty/input.ts"
import { commandAt, locateCommands } from "./commands.ts"
import { edit, field, type Field } from "./field.ts"
import { actionOf } from "./keymap.ts"
import { contains, type Rect, selectedPane, viewportOf, widest } from "./layout.ts"
import { linksIn } from "./links.ts"
import type { Step } from "./messages.ts"
import { clamp, type History, type Model, reveal, showNotice } from "./model.ts"
import { matchesIn } from "./search.ts"
import { byCharacter, byWord, indexAt, selectedText, wordAt } from "./selection.ts"

/** How many rows a notch of the wheel moves. */
export const wheelRows = 3

const makeHistory = (
  model: Model,
  id: string,
  rows: Pick<History, "ansi" | "text" | "wrapped" | "top" | "cursor">,
  links?: ScreenState["links"],
): History => ({
  kind: "history",
  id,
  ...rows,
  links: linksIn(rows.text, rows.wrapped, links),
  left: 0,
  anchor: undefined,
  column: undefined,
  anchorColumn: undefined,
  dragging: false,
  commands: [],
  query: field(),
  editing: false,
  matches: [],
  match: 0,
  back: model.mode,
})

const lastTop = (history: History, body: Rect) => Math.max(0, history.text.length - body.height)

/** Makes a history from a screen and its scrollback, with every row where the live pane showed it. */
export const historyFromScreen = (
  model: Model,
  id: string,
  screen: ScreenState,
  body: Rect,
  commands: ReadonlyArray<ShellCommand> = [],
): History => {
  const top = screen.scrollback + viewportOf(screen, body, false).top
  const wrapped = new Set(screen.wrapped)
  const lines = screen.text.split("\n")
  const colored = screen.ansi.split("\n")
  const length = Math.max(lines.length, colored.length, top + body.height)
  const text = Array.from({ length }, (_, row) => {
    const line = lines[row] ?? ""
    if (!wrapped.has(row + 1)) return line
    // A row that wrapped was full, so its trimmed blanks are text. The exception is a last cell that was skipped
    // because the next character is wide.
    const skipped = widthOf([...(lines[row + 1] ?? "")][0] ?? "") === 2 ? 1 : 0
    return line + " ".repeat(Math.max(0, screen.cols - widthOf(line) - skipped))
  })
  const cursor = clamp(lines.length - 1, top, top + body.height - 1)
  return {
    ...makeHistory(model, id, { ansi: colored, text, wrapped, top, cursor }, screen.links),
    commands: locateCommands({ text, wrapped }, commands),
  }
}

/** Brings a match into view, in the middle if it was out of sight. */
const toMatch = (history: History, match: number, body: Rect): History => {
  const range = history.matches[match]?.[0]
  if (range === undefined) return history
  const { row, start, end } = range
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

/** Makes a history from lines of a log, scrolled to the match of `query` in line `at`. */
export const historyFromLog = (
  model: Model,
  id: string,
  lines: ReadonlyArray<string>,
  at: number,
  query: string,
  body: Rect,
): History => {
  const top = clamp(at - Math.floor(body.height / 2), 0, lines.length - body.height)
  return search(
    makeHistory(model, id, { ansi: lines, text: lines, wrapped: new Set(), top, cursor: at }),
    field(query),
    at,
    body,
  )
}

/**
 * Scrolls the view and the current row together. While there is a selection, that grows instead, and the view moves
 * only to keep the current row in sight.
 */
const scroll = (history: History, rows: number, body: Rect): History => {
  const cursor = clamp(history.cursor + rows, 0, history.text.length - 1)
  const top = history.anchor === undefined ? clamp(history.top + rows, 0, lastTop(history, body)) : history.top
  return { ...history, cursor, top: reveal(top, body.height, cursor) }
}

const unselected = { anchor: undefined, column: undefined, anchorColumn: undefined, dragging: false }

const afterSelection = (history: History) => (history.isForMouse ? history.back : { ...history, ...unselected })

/** Keeps the character at the cursor in sight. */
const revealCursor = (history: History, body: Rect): History => {
  const x = widthOf(history.text[history.cursor]?.slice(0, history.column ?? 0) ?? "")
  return {
    ...history,
    top: reveal(history.top, body.height, history.cursor),
    left: reveal(history.left, body.width, x),
  }
}

const copy = (model: Model, history: History): Step => {
  const text = selectedText(history)
  const next = { ...model, mode: afterSelection(history) }
  if (text === "") return [showNotice(next, "Nothing to copy here.")]
  const count = text.split("\n").length
  const isPart = count === 1 && history.column !== undefined
  const what = isPart ? `"${shortened(text, 40)}"` : `${count} ${count === 1 ? "line" : "lines"}`
  return [showNotice(next, `Copied ${what}.`), { kind: "copy", text }]
}

const onMouse = (model: Model, history: History, mouse: Mouse, body: Rect): Step => {
  const to = (mode: History): Step => [{ ...model, mode }]
  const row = clamp(history.top + clamp(mouse.y - body.y, -1, body.height), 0, history.text.length - 1)
  const index = indexAt(history.text[row] ?? "", history.left + mouse.x - body.x)
  switch (mouse.action) {
    case "wheel-up":
      return to(scroll(history, -wheelRows, body))
    case "wheel-down": {
      const idle = history.anchor === undefined && history.query.value === "" && !history.editing
      return idle && history.top + wheelRows >= lastTop(history, body)
        ? [{ ...model, mode: history.back }]
        : to(scroll(history, wheelRows, body))
    }
    case "press": {
      if (!contains(body, mouse)) return [model]
      const word = mouse.isSecond && wordAt(history, { row, index })
      return word
        ? copy(model, word)
        : to({ ...history, ...unselected, cursor: row, anchorColumn: index, dragging: true })
    }
    case "move": {
      const anchor = history.anchor ?? history.cursor
      return history.dragging
        ? to({ ...history, anchor, cursor: row, column: index, top: reveal(history.top, body.height, row) })
        : [model]
    }
    case "release":
      return history.dragging && history.anchor !== undefined
        ? copy(model, history)
        : [{ ...model, mode: afterSelection(history) }]
    default:
      return [model]
  }
}

const stepMatch = (history: History, by: number, body: Rect) =>
  toMatch(history, (history.match + by + history.matches.length) % history.matches.length, body)

const onQuery = (history: History, input: Input, body: Rect): History => {
  switch (actionOf("prompt", input)) {
    case "accept":
      return { ...history, editing: false }
    case "cancel":
      return { ...history, editing: false, query: field(), matches: [] }
    case "previous":
      return stepMatch(history, -1, body)
    case "next":
      return stepMatch(history, 1, body)
    case undefined: {
      const query = edit(history.query, input)
      return query.value === history.query.value ? { ...history, query } : search(history, query, Infinity, body)
    }
  }
}

/** Whether the search has found nothing on the screen or in its scrollback, so that only the log is left. */
export const isOnlyLogLeft = ({ query, matches, back }: History): boolean =>
  query.value !== "" && matches.length === 0 && back.kind !== "results"

const searchLog = (model: Model, { id, query: { value: query } }: History): Step => [
  {
    ...model,
    mode: { kind: "results", query, hits: [], total: 0, searching: true, cursor: 0, top: 0, opensFirst: true },
  },
  { kind: "search", query, ids: [id] },
]

/** Brings the command before or after the current row to the top, with as much of its output as fits. */
const toCommand = (model: Model, history: History, by: 1 | -1, body: Rect): Step => {
  const { commands, cursor } = history
  const found = by < 0 ? commands.findLast(({ row }) => row < cursor) : commands.find(({ row }) => row > cursor)
  if (!found)
    return [
      showNotice(model, commands.length === 0 ? "No command of a shell is known here." : "There is no other command."),
    ]
  return [{ ...model, mode: { ...history, cursor: found.row, top: Math.min(found.row, lastTop(history, body)) } }]
}

export const onHistoryInput = (model: Model, history: History, input: Input): Step => {
  const body = selectedPane(model)?.body
  if (body === undefined) return [{ ...model, mode: history.back }]
  if (input.kind === "mouse") return onMouse(model, history, input, body)
  const to = (mode: History): Step => [{ ...model, mode }]
  if (history.editing && actionOf("prompt", input) === "accept" && isOnlyLogLeft(history))
    return searchLog(model, history)
  if (history.editing) return to(onQuery(history, input, body))
  const page = Math.max(1, body.height - 1)
  const pan = (by: 1 | -1) => {
    if (history.column !== undefined) return to(revealCursor(byCharacter(history, by), body))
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
      return to(stepMatch(history, -1, body))
    case "newer":
      return to(stepMatch(history, 1, body))
    case "select":
      return to(
        history.anchor === undefined
          ? { ...history, anchor: history.cursor, anchorColumn: history.column }
          : { ...history, ...unselected },
      )
    case "nextWord":
      return to(revealCursor(byWord(history, 1), body))
    case "previousWord":
      return to(revealCursor(byWord(history, -1), body))
    case "byCharacter":
      return to({
        ...history,
        ...unselected,
        column: history.column === undefined ? indexAt(history.text[history.cursor] ?? "", history.left) : undefined,
      })
    case "olderCommand":
      return toCommand(model, history, -1, body)
    case "newerCommand":
      return toCommand(model, history, 1, body)
    case "copyOutput": {
      const command = commandAt(history)
      return command
        ? [model, { kind: "copy-output", id: history.id, command }]
        : [showNotice(model, "No command of a shell is known here.")]
    }
    case "copy":
      return copy(model, history)
    case "help":
      return [{ ...model, mode: { kind: "help", top: 0, back: history } }]
    case "leave":
      return (history.anchor ?? history.column) === undefined
        ? [{ ...model, mode: history.back }]
        : to({ ...history, ...unselected })
    case undefined:
      return [model]
  }
}
