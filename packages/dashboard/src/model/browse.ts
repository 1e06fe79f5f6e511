import { type Info, isOver } from "@ptyard/core"
import type { Input, Mouse } from "../tty/input.ts"
import { edit, field } from "./field.ts"
import { grepForm, newForm, renameForm, resizeForm } from "./forms.ts"
import { actionOf } from "./keymap.ts"
import { contains, inside, layoutOf } from "./layout.ts"
import { linesOf, listed, outageOf } from "./list.ts"
import {
  ask,
  clamp,
  type Command,
  type Ending,
  listMode,
  type Mode,
  type Model,
  notify,
  sessionOf,
  type Step,
} from "./model.ts"

export const select = (model: Model, id: string | undefined): Model =>
  id === model.selected ? model : { ...model, selected: id, lookingSince: undefined, seen: undefined }

const move = (model: Model, by: number): Model => {
  const sessions = listed(model)
  const at = sessions.findIndex(({ id }) => id === model.selected)
  return select(model, sessions[clamp(at + by, 0, sessions.length - 1)]?.id)
}

/** The filter never hides a session that needs a person from this key. */
const nextAttention = (model: Model): Model => {
  const unfiltered = { ...model, filter: field() }
  const sessions = listed(unfiltered)
  const after = sessions.findIndex(({ id }) => id === model.selected) + 1
  const next = [...sessions.slice(after), ...sessions.slice(0, after)].find(({ attention }) => attention !== null)
  if (next === undefined) return notify(model, "No session needs you.")
  return select(listed(model).includes(next) ? model : unfiltered, next.id)
}

const confirm = (model: Model, question: string, detail: string, command: Command): Step => [
  { ...model, mode: { kind: "confirm", question, detail, command } },
]

const endings: Record<Ending, readonly [verb: string, detail: string]> = {
  stop: ["Stop", "Its processes are asked to end, and killed if they do not."],
  kill: ["Kill", "Its processes get SIGKILL at once."],
  restart: ["Restart", "It is stopped, then started again."],
  remove: ["Remove", "It is stopped, and forgotten with its logs."],
}

const end = (model: Model, info: Info, kind: Ending): Step => {
  const outage = outageOf(model, info)
  if (outage !== undefined) return [notify(model, outage, true)]
  const [verb, detail] = endings[kind]
  const command = { kind, id: info.id }
  if (info.status === "running" || model.now < model.strayUntil)
    return confirm(model, `${verb} ${info.name}?`, detail, command)
  return (kind === "stop" || kind === "kill") && isOver(info)
    ? [notify(model, `${info.name} is not running.`)]
    : [model, command]
}

/** It leaves the grid first, so that no session stays at the size of a tile. */
const quit = (model: Model): Step => {
  const running = model.sessions?.filter(({ status }) => status === "running").length ?? 0
  if (model.settings.sessionsOutlive || running === 0) return [{ ...model, grid: false }, { kind: "quit" }]
  return confirm(model, "Quit?", `This ends ${running} running ${running === 1 ? "session" : "sessions"}.`, {
    kind: "quit",
  })
}

/** Why a person cannot type into a session. */
export const obstacleTo = (model: Model, info: Info): string | undefined => {
  if (info.id === model.settings.ownId) return "This dashboard runs in that session."
  if (isOver(info)) return `${info.name} has ended; r runs it again.`
  return outageOf(model, info) ?? (info.status === "pending" ? `${info.name} has not started.` : undefined)
}

/** Holds the selected session's history still; `replay` is then handled as if typed there. */
const startStack = (model: Model): Step => {
  if (model.settings.host !== undefined || model.hosts.length > 0)
    return [notify(model, "There is no stack file to start on another host; run ptyard up there.", true)]
  const { stack, source } = sessionOf(model, model.selected) ?? {}
  return [model, { kind: "up", ...(stack && { stack }), ...(source && { source }) }]
}

const openHistory = (model: Model, ...replay: ReadonlyArray<Input>): Step =>
  model.selected === undefined ? [model] : ask(model, { kind: "read-history", id: model.selected, replay })

/** The mouse, when no program wants it. */
export const onMouse = (model: Model, mouse: Mouse): Step => {
  const { list, panes } = layoutOf(model)
  const pane = panes.find(({ box }) => contains(box, mouse))
  const inList = list !== undefined && contains(inside(list), mouse)
  switch (mouse.action) {
    case "wheel-up":
      if (inList) return [move(model, -1)]
      return pane === undefined ? [model] : openHistory(select(model, pane.info.id), mouse)
    case "wheel-down":
      return [inList ? move(model, 1) : model]
    case "press": {
      const line = inList ? linesOf(model)[model.listTop + mouse.y - inside(list).y] : undefined
      const info = line !== undefined && "info" in line ? line.info : pane?.info
      const press = pane !== undefined && contains(pane.body, mouse) ? mouse : undefined
      return [{ ...select(model, info?.id ?? model.selected), press }]
    }
    case "move":
      return model.press === undefined ? [model] : openHistory({ ...model, press: undefined }, model.press, mouse)
    default:
      return [{ ...model, press: undefined }]
  }
}

export const onListInput = (model: Model, input: Input): Step => {
  if (input.kind === "mouse") return onMouse(model, input)
  const open = (mode: Mode): Step => [{ ...model, mode }]
  const info = sessionOf(model, model.selected)
  const withSession = (act: (selected: Info) => Step): Step => (info === undefined ? [model] : act(info))
  const withKeyboard = (act: (selected: Info) => Step) =>
    withSession((selected) => {
      const obstacle = obstacleTo(model, selected)
      return obstacle === undefined ? act(selected) : [notify(model, obstacle, true)]
    })
  const action = actionOf("list", input)
  switch (action) {
    case "next":
      return [move(model, layoutOf(model).columns)]
    case "previous":
      return [move(model, -layoutOf(model).columns)]
    case "left":
    case "right":
      return [model.grid ? move(model, action === "left" ? -1 : 1) : model]
    case "first":
      return [move(model, -Infinity)]
    case "last":
      return [move(model, Infinity)]
    case "attention":
      return [nextAttention(model)]
    case "attach":
      return withKeyboard(({ id }) => [
        { ...model, seen: undefined },
        { kind: "attach", id },
      ])
    case "type":
      return withKeyboard(({ id }) => open({ kind: "typing", id }))
    case "new":
      return open(newForm(model))
    case "rename":
      return withSession((selected) => open(renameForm(selected)))
    case "resize":
      return withKeyboard((selected) => open(resizeForm(selected)))
    case "stop":
    case "kill":
    case "restart":
    case "remove":
      return withSession((selected) => end(model, selected, action))
    case "history":
      return openHistory(model)
    case "search":
    case "pageUp":
      return openHistory(model, input)
    case "grep":
      return open(grepForm())
    case "filter":
      return [{ ...model, zoom: false, mode: { kind: "filter" } }]
    case "zoom":
      return [{ ...model, zoom: !model.zoom }]
    case "grid":
      return [{ ...model, zoom: false, grid: !model.grid || model.zoom }]
    case "back":
      return [
        model.zoom ? { ...model, zoom: false } : model.grid ? { ...model, grid: false } : { ...model, filter: field() },
      ]
    case "up":
      return startStack(model)
    case "redraw":
      return [model, { kind: "redraw" }]
    case "help":
      return open({ kind: "help", top: 0, back: listMode })
    case "quit":
      return quit(model)
    case undefined:
      return [model]
  }
}

export const onFilterInput = (model: Model, input: Input): Step => {
  switch (actionOf("prompt", input)) {
    case "accept":
      return [{ ...model, mode: listMode }]
    case "cancel":
      return [{ ...model, mode: listMode, filter: field() }]
    case "previous":
      return [move(model, -1)]
    case "next":
      return [move(model, 1)]
    case undefined:
      return [{ ...model, filter: edit(model.filter, input) }]
  }
}
