// What keys and the mouse do while the list has the keyboard.
import type { Info } from "@ptyard/core"
import type { DashboardAction } from "@ptyard/core/internal/viewer"
import type { Input, Mouse } from "../tty/input.ts"
import { end, endStack, quit, removeEnded } from "./endings.ts"
import { edit, field } from "./field.ts"
import {
  candidates,
  enter,
  jump,
  lastSession,
  select,
  show,
  whyCannotEnter,
  whyCannotType,
  whyRunIsGone,
} from "./focus.ts"
import { grepForm, newForm, renameForm, resizeForm } from "./forms.ts"
import { actionOf, detach, isDirect, listActionOf } from "./keymap.ts"
import { contains, inside, layoutOf } from "./layout.ts"
import { linesOf, listed } from "./list.ts"
import { sendRequest, type Step } from "./messages.ts"
import {
  clamp,
  discardInput,
  type InputRoute,
  listMode,
  type Mode,
  type Model,
  sessionOf,
  showNotice,
} from "./model.ts"
import { closePane, nextPane, nudgeBorder, splitPane } from "./panes.ts"

const move = (model: Model, by: number): Model => {
  const sessions = candidates(model)
  const at = sessions.findIndex(({ id }) => id === model.selected)
  return select(model, sessions[clamp(at + by, 0, sessions.length - 1)]?.id)
}

/** Selects the next session that needs attention, and drops the filter if that hides the session. */
const nextAttention = (model: Model): Model => {
  const unfiltered = { ...model, filter: field() }
  const sessions = listed(unfiltered)
  const after = sessions.findIndex(({ id }) => id === model.selected) + 1
  const next = [...sessions.slice(after), ...sessions.slice(0, after)].find(({ attention }) => attention !== null)
  if (next === undefined) return showNotice(model, "No session needs you.")
  return select(listed(model).includes(next) ? model : unfiltered, next.id)
}

const startStack = (model: Model): Step => {
  if (model.settings.host !== undefined || model.hosts.length > 0)
    return [showNotice(model, "There is no stack file to start on another host; run ptyard up there.", true)]
  const { stack, source } = sessionOf(model, model.selected) ?? {}
  return [model, { kind: "up", ...(stack && { stack }), ...(source && { source }) }]
}

/** Opens the selected session's history. The inputs in `replay` are then handled as if they were typed there. */
const openHistory = (model: Model, ...replay: ReadonlyArray<Input>): Step =>
  model.selected === undefined ? [model] : sendRequest(model, { kind: "read-history", id: model.selected, replay })

/** Handles a mouse event that no program has asked for. */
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
      const clicked = select(model, info?.id ?? model.selected)
      return press && mouse.isSecond ? openHistory(clicked, mouse) : [{ ...clicked, press }]
    }
    case "move":
      return model.press === undefined ? [model] : openHistory({ ...model, press: undefined }, model.press, mouse)
    default:
      return [{ ...model, press: undefined }]
  }
}

/** Performs an action of the list. `route` is set if the person has come straight from a session's keyboard. */
export const act = (model: Model, action: DashboardAction, route?: InputRoute): Step => {
  const open = (mode: Mode): Step => [{ ...model, mode }]
  const info = sessionOf(model, model.selected)
  const withSession = (use: (selected: Info) => Step): Step => (info === undefined ? [model] : use(info))
  const jumpTo = (id: string | undefined, otherwise: string): Step => {
    if (id !== undefined) return jump(model, id, route)
    return [route === undefined ? showNotice(model, otherwise) : discardInput(model, otherwise, route)]
  }
  const enterSelected = (how: InputRoute): Step =>
    withSession((selected) => {
      const obstacle = whyCannotEnter(model, selected, how)
      return obstacle === undefined ? enter(model, how) : [showNotice(model, obstacle, true)]
    })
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
      return enterSelected("attached")
    case "type":
      return enterSelected("typing")
    case "new":
      return [{ ...model, splitting: undefined, mode: newForm(model) }]
    case "rename":
      return withSession((selected) => open(renameForm(selected)))
    case "resize":
      return withSession((selected) => {
        const obstacle = whyCannotType(model, selected)
        return obstacle === undefined ? open(resizeForm(selected)) : [showNotice(model, obstacle, true)]
      })
    case "stop":
    case "kill":
    case "restart":
    case "remove":
      return withSession((selected) => end(model, selected, action))
    case "history":
      return openHistory(model)
    case "search":
      return openHistory(model, { kind: "key", name: "/", raw: "" })
    case "pageUp":
      return openHistory(model, { kind: "key", name: "PgUp", raw: "" })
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
    case "splitBeside":
    case "splitBelow":
      return [splitPane(model, action === "splitBeside" ? "x" : "y")]
    case "nextPane":
      return nextPane(model, route)
    case "closePane":
      return [closePane(model)]
    case "borderLeft":
    case "borderRight":
      return [nudgeBorder(model, "x", action === "borderLeft" ? -1 : 1)]
    case "borderUp":
    case "borderDown":
      return [nudgeBorder(model, "y", action === "borderUp" ? -1 : 1)]
    case "toggleList":
      return [{ ...model, hidesList: !model.hidesList }]
    case "palette":
      return open({ kind: "palette", query: field(), cursor: 0, route })
    case "lastSession":
      return jumpTo(lastSession(model), "There is no last session yet.")
    case "stopStack":
      return endStack(model, "stop")
    case "restartStack":
      return endStack(model, "restart")
    case "removeStack":
      return endStack(model, "remove")
    case "removeEnded":
      return removeEnded(model)
    default:
      return jumpTo(listed(model)[Number(action.at(-1)) - 1]?.id, `There is no session ${action.at(-1)}.`)
  }
}

/** Handles a second press of the detach key: it is sent to the program, which then has the keyboard again. */
const sendDetachKey = (model: Model, route: InputRoute): Step => {
  const { entered, settings } = model
  if (entered === undefined) return [model]
  const loss = whyRunIsGone(model, entered)
  if (loss !== undefined) return [discardInput(model, loss, route)]
  const [next, ...commands] = enter(show(model, entered.id), route)
  return [next, { kind: "write", ...entered, data: settings.detachBytes }, ...commands]
}

/**
 * Whether an action changes something that only the panes show. After such an action, a person who was attached types
 * into the pane instead.
 */
const arrangesPanes = (action: DashboardAction) => /^(?:split|border|closePane|zoom|grid|toggleList)/.test(action)

/**
 * Performs the action of a direct key. Unless the action opens something, the selected session gets the keyboard,
 * because the next keys are meant for a program.
 */
const actDirectly = (model: Model, action: DashboardAction, route: InputRoute): Step => {
  const [acted, ...commands] = act(model, action, route)
  const leavesList = commands.some(({ kind }) => kind === "attach" || kind === "quit")
  if (leavesList || acted.busy || acted.mode.kind !== "list") return [acted, ...commands]
  const [entered, ...more] = enter(acted, arrangesPanes(action) ? "typing" : route)
  return [entered, ...commands, ...more]
}

export const onListInput = (before: Model, input: Input): Step => {
  if (input.kind === "mouse")
    return onMouse(input.action === "press" ? { ...before, detachedFrom: undefined } : before, input)
  const model = { ...before, detachedFrom: undefined }
  const route = before.detachedFrom
  if (route && input.kind === "key" && input.name === detach) return sendDetachKey(model, route)
  const action = listActionOf(input, model.settings.keys)
  if (action === undefined) return [model]
  return route && isDirect(input) ? actDirectly(model, action, route) : act(model, action, route)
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
