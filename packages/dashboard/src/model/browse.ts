// What keys and the mouse mean while the list has the keyboard.
import type { DashboardAction } from "@ptyard/core/internal/viewer"
import type { Input, Mouse } from "../tty/input.ts"
import { act, move, openHistory } from "./actions.ts"
import { tabAt } from "./bar.ts"
import { edit, field } from "./field.ts"
import { enter, select, show, whyRunIsGone } from "./focus.ts"
import { actionOf, detach, isDirect, listActionOf } from "./keymap.ts"
import { contains, inside, layoutOf } from "./layout.ts"
import { linesOf, listed } from "./list.ts"
import type { Step } from "./messages.ts"
import { discardInput, type InputRoute, listMode, type Model, sessionOf } from "./model.ts"
import { changeWorkspace } from "./workspaces.ts"

/** Handles a mouse event that no program has asked for. */
export const onMouse = (model: Model, mouse: Mouse): Step => {
  const { bar, list, panes } = layoutOf(model)
  const tab = bar && mouse.action === "press" && contains(bar, mouse) ? tabAt(model, mouse.x) : undefined
  if (tab) return [changeWorkspace(model, tab.workspace)]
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
const arrangesPanes = (action: DashboardAction) => /^(?:show|swap|border|closePane|zoom|grid|toggleList)/.test(action)

/**
 * Performs the action of a direct key. Unless the action opens something, the selected session gets the keyboard,
 * because the next keys are meant for a program.
 */
const actDirectly = (model: Model, action: DashboardAction, route: InputRoute): Step => {
  const [acted, ...commands] = act(model, action, route)
  const leavesList = commands.some(({ kind }) => kind === "attach" || kind === "quit")
  if (leavesList || acted.busy || acted.mode.kind !== "list") return [acted, ...commands]
  // Another workspace may have no selection yet, which is otherwise made only after this step.
  const selected = sessionOf(acted, acted.selected) ? acted : select(acted, listed(acted)[0]?.id)
  const [entered, ...more] = enter(selected, arrangesPanes(action) ? "typing" : route)
  return [entered, ...commands, ...more]
}

/** Straight after the detach key, the plain arrows go from pane to pane. */
const paneArrows = new Map<string, DashboardAction>([
  ["Left", "paneLeft"],
  ["Right", "paneRight"],
  ["Up", "paneUp"],
  ["Down", "paneDown"],
])

export const onListInput = (before: Model, input: Input): Step => {
  if (input.kind === "mouse")
    return onMouse(input.action === "press" ? { ...before, detachedFrom: undefined } : before, input)
  const model = { ...before, detachedFrom: undefined }
  const route = before.detachedFrom
  if (route && input.kind === "key" && input.name === detach) return sendDetachKey(model, route)
  const arrow = route && input.kind === "key" && layoutOf({ ...model, zoom: false }).parts && paneArrows.get(input.name)
  const action = arrow || listActionOf(input, model.settings.keys)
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
