// What each action of the list does.
import type { Info } from "@ptyard/core"
import type { DashboardAction } from "@ptyard/core/internal/viewer"
import type { Input } from "../tty/input.ts"
import { end, endStack, quit, removeEnded } from "./endings.ts"
import { field } from "./field.ts"
import {
  candidates,
  enter,
  jump,
  lastSession,
  select,
  show,
  toggleAllWorkspaces,
  whyCannotEnter,
  whyCannotType,
} from "./focus.ts"
import { grepForm, newForm, renameForm, resizeForm } from "./forms.ts"
import { isListHidden, layoutOf } from "./layout.ts"
import { listed, listedEverywhere } from "./list.ts"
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
import { closePane, nextPane, nudgeBorder, paneTowards, refuse, showInNewPane, swapPane } from "./panes.ts"
import { openShell } from "./shells.ts"
import { stepWorkspace, targetWorkspace } from "./workspaces.ts"

/** Moves the selection down the list, or up. */
export const move = (model: Model, by: number): Model => {
  const sessions = candidates(model)
  const at = sessions.findIndex(({ id }) => id === model.selected)
  return select(model, sessions[clamp(at + by, 0, sessions.length - 1)]?.id)
}

/** Selects the next session that needs attention, in any workspace. */
const nextAttention = (model: Model): Model => {
  const sessions = listedEverywhere({ ...model, workspace: undefined })
  const after = sessions.findIndex(({ id }) => id === model.selected) + 1
  const next = [...sessions.slice(after), ...sessions.slice(0, after)].find(({ attention }) => attention !== null)
  if (next === undefined) return showNotice(model, "No session needs you.")
  return show(model, next.id)
}

/** Hides or shows the list. If the window's size would decide the same, the choice is automatic again. */
const toggleList = (model: Model): Model => {
  const [hidesList, automatic] = [!isListHidden(model), { ...model, hidesList: undefined }]
  return isListHidden(automatic) === hidesList ? automatic : { ...model, hidesList }
}

const startStack = (model: Model): Step => {
  if (model.settings.host !== undefined || model.hosts.length > 0)
    return [showNotice(model, "There is no stack file to start on another host; run ptyard up there.", true)]
  const { stack, source } = sessionOf(model, model.selected) ?? {}
  const { folder } = targetWorkspace(model) ?? {}
  if (!stack && folder === null && model.settings.opensOn?.folder)
    return [showNotice(model, "The default workspace has no stack file.", true)]
  return [model, { kind: "up", ...(stack && { stack }), ...(source && { source }), ...(folder && { folder }) }]
}

/** Pastes what was last copied into the selected session, and gives that the keyboard. */
const paste = (model: Model, info: Info, route: InputRoute | undefined): Step => {
  const { copied: text } = model
  if (text === undefined) return refuse(model, "Nothing has been copied in this dashboard yet.", route)
  const obstacle = whyCannotEnter(model, info, "typing")
  if (obstacle !== undefined) return refuse(model, obstacle, route)
  return sendRequest({ ...model, afterAnswer: { route: route ?? "typing" } }, { kind: "paste", id: info.id, text })
}

/** Opens the selected session's history. The inputs in `replay` are then handled as if they were typed there. */
export const openHistory = (model: Model, ...replay: ReadonlyArray<Input>): Step =>
  model.selected === undefined ? [model] : sendRequest(model, { kind: "read-history", id: model.selected, replay })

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
      if (model.grid) return [move(model, action === "left" ? -1 : 1)]
      return paneTowards(model, "x", action === "left" ? -1 : 1, undefined)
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
      return open(newForm(model))
    case "shell":
      return openShell(model, route)
    case "paste":
      return withSession((selected) => paste(model, selected, route))
    case "nextWorkspace":
    case "previousWorkspace":
      return [stepWorkspace(model, action === "nextWorkspace" ? 1 : -1)]
    case "allWorkspaces":
      return [toggleAllWorkspaces(model)]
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
      return openShell(model, route, action === "splitBeside" ? "x" : "y")
    case "showBeside":
    case "showBelow":
      return [showInNewPane(model, action === "showBeside" ? "x" : "y")]
    case "paneLeft":
    case "paneRight":
      return paneTowards(model, "x", action === "paneLeft" ? -1 : 1, route)
    case "paneUp":
    case "paneDown":
      return paneTowards(model, "y", action === "paneUp" ? -1 : 1, route)
    case "swapNext":
    case "swapPrevious":
      return [swapPane(model, action === "swapNext" ? 1 : -1)]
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
      return [toggleList(model)]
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
