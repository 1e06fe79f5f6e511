// Which session is selected, and how a person gets its keyboard.
import { type Info, isOver } from "@ptyard/core"
import { field } from "./field.ts"
import { keyFor } from "./keymap.ts"
import { listed, outageOf } from "./list.ts"
import type { Step } from "./messages.ts"
import { discardInput, type InputRoute, listMode, type Model, sessionOf, type SessionRun } from "./model.ts"
import { idsIn, mapPanes, shownSplit } from "./split.ts"
import { changeWorkspace, isIn, targetWorkspace, workspaceOf } from "./workspaces.ts"

/**
 * Selects a session. If the session has no pane, it takes the focused pane, unless that pane is reserved for a session
 * whose host is not listed now.
 */
export const select = (model: Model, id: string | undefined): Model => {
  if (id === model.selected) return model
  const { split, selected, grid } = model
  const takesPane = split && id !== undefined && !grid && !idsIn(split).includes(id) && sessionOf(model, selected)
  const next = takesPane ? mapPanes(split, (each) => ({ id: each === selected ? id : each })) : split
  return { ...model, split: next, selected: id, lookingSince: undefined, clearedAttention: undefined }
}

/** Selects a session, changing the workspace or dropping the filter if that would hide it. */
export const show = (before: Model, id: string): Model => {
  const wanted = sessionOf(before, id)
  const model = !wanted || isIn(before.workspace, wanted) ? before : changeWorkspace(before, workspaceOf(wanted))
  return select(listed(model).some((info) => info.id === id) ? model : { ...model, filter: field() }, id)
}

/** Changes to the view of all, or from there to the selected session's workspace. The selection stays. */
export const toggleAllWorkspaces = (model: Model): Model => {
  const next = changeWorkspace(model, model.workspace ? undefined : targetWorkspace(model))
  return model.selected === undefined ? next : show(next, model.selected)
}

/** The sessions that moving through the list can bring into the pane in focus. */
export const candidates = (model: Model): Array<Info> => {
  const taken = model.grid ? [] : idsIn(shownSplit(model))
  return listed(model).filter(({ id }) => id === model.selected || !taken.includes(id))
}

/** Why a person cannot type into a session. */
export const whyCannotType = (model: Model, info: Info): string | undefined => {
  if (info.id === model.settings.ownId) return "This dashboard runs in that session."
  if (isOver(info)) return `${info.name} has ended; ${keyFor(model.settings, "restart")} runs it again.`
  return outageOf(model, info) ?? (info.status === "pending" ? `${info.name} has not started.` : undefined)
}

export const removedReason = "That session was removed."

/** Why keys can no longer reach the run that they are meant for. */
export const whyRunIsGone = (model: Model, { id, run }: SessionRun): string | undefined => {
  const info = sessionOf(model, id)
  if (info === undefined) return removedReason
  if (info.run !== run || info.endedBy === "restart") return `${info.name} was restarted.`
  if (info.status !== "running") return `${info.name} has ended.`
  // The banner of a lost connection has the details.
  return model.connectionError === undefined ? outageOf(model, info) : "The connection was lost."
}

/** Puts sessions at the front of the recently visited ones. */
const visit = (model: Model, ...ids: ReadonlyArray<string>): Model => ({
  ...model,
  visited: [...new Set([...ids, ...model.visited])].slice(0, 10),
})

/** Why a session cannot be given the keyboard. Between two runs it can be attached to, but a pane has no run to type into. */
export const whyCannotEnter = (model: Model, info: Info, route: InputRoute): string | undefined =>
  whyCannotType(model, info) ??
  (route === "typing" && info.status !== "running" ? `${info.name} is not running.` : undefined)

/**
 * Gives the selected session the keyboard. If `route` is undefined, the list keeps the keyboard. If the session cannot
 * take input, the next keys are discarded, since they are meant for a program.
 */
export const enter = (model: Model, route: InputRoute | undefined): Step => {
  const info = sessionOf(model, model.selected)
  const idle = { ...model, mode: listMode }
  if (route === undefined) return [idle]
  if (info === undefined) return [discardInput(model, "No session is selected.", route)]
  const obstacle = whyCannotEnter(model, info, route)
  if (obstacle !== undefined) return [discardInput(model, obstacle, route)]
  const { id, run } = info
  const visited = { ...visit(idle, id), entered: { id, run } }
  if (route === "typing") return [{ ...visited, mode: { kind: "typing", id, run } }]
  return [
    { ...visited, clearedAttention: undefined },
    { kind: "attach", id },
  ]
}

/** Selects and enters a session, and remembers the previous one for the `-` key. */
export const jump = (model: Model, id: string, route: InputRoute | undefined): Step =>
  enter(visit(show(model, id), id, model.selected ?? id), route)

export const lastSession = (model: Model): string | undefined =>
  model.visited.find((id) => id !== model.selected && sessionOf(model, id) !== undefined)
