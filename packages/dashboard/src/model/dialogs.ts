import type { Input } from "../tty/input.ts"
import { grepForm } from "./forms.ts"
import { wheelRows } from "./history.ts"
import { helpLines } from "./help.ts"
import { actionOf } from "./keymap.ts"
import { contains, helpLayout, inside, resultsBox } from "./layout.ts"
import { type Command, sendRequest, type Step } from "./messages.ts"
import { clamp, type Help, listMode, type Model, type Results, reveal } from "./model.ts"

const wheel = (input: Input) =>
  input.kind !== "mouse" ? 0 : input.action === "wheel-down" ? wheelRows : input.action === "wheel-up" ? -wheelRows : 0

export const onConfirmInput = (model: Model, command: Command, input: Input): Step => {
  const action = actionOf("confirm", input)
  if (action === undefined) return [model]
  return action === "yes" ? [{ ...model, mode: listMode }, command] : [{ ...model, mode: listMode }]
}

export const onHelpInput = (model: Model, help: Help, input: Input): Step => {
  const action = actionOf("help", input)
  if (action === "leave") return [{ ...model, mode: help.back }]
  const { box, lastTop } = helpLayout(model.window, helpLines(model.settings).length)
  const page = inside(box).height
  const by = action === undefined ? wheel(input) : { down: 1, up: -1, pageDown: page, pageUp: -page }[action]
  return [{ ...model, mode: { ...help, top: clamp(Math.min(help.top, lastTop) + by, 0, lastTop) } }]
}

export const onResultsInput = (model: Model, results: Results, input: Input): Step => {
  const room = inside(resultsBox(model.window))
  const moveTo = (to: number): Model => {
    const cursor = clamp(to, 0, results.hits.length - 1)
    return { ...model, mode: { ...results, cursor, top: reveal(results.top, room.height, cursor) } }
  }
  const open = (at: number): Step => {
    const hit = results.hits[at]
    return hit === undefined ? [model] : sendRequest(moveTo(at), { kind: "read-log", hit })
  }
  if (input.kind === "mouse" && input.action === "press" && contains(room, input))
    return open(results.top + input.y - room.y)
  const action = actionOf("results", input)
  if (action === "open") return open(results.cursor)
  if (action === "leave") return [{ ...model, mode: listMode }, { kind: "stop-search" }]
  if (action === "again") return [{ ...model, mode: grepForm(results.query) }, { kind: "stop-search" }]
  const by = { next: 1, previous: -1, pageDown: room.height, pageUp: -room.height }
  return [moveTo(results.cursor + (action === undefined ? wheel(input) : by[action]))]
}
