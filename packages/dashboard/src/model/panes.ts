// What keys and the mouse do to the panes.
import type { Mouse } from "../tty/input.ts"
import { candidates, enter, jump, lastSession, select } from "./focus.ts"
import { contains, layoutOf, makesWayFor, type Rect } from "./layout.ts"
import type { Step } from "./messages.ts"
import { discardInput, type InputRoute, type Model, showNotice } from "./model.ts"
import {
  type Axis,
  borderOf,
  fitsIn,
  idsIn,
  layOutSplit,
  mapPanes,
  shownSplit,
  siblingsOf,
  withBorder,
} from "./split.ts"

/** How far a key moves a border. */
const borderStep = { x: 4, y: 2 }

const divided = (model: Model, axis: Axis, added: string) =>
  mapPanes(shownSplit(model) ?? { id: model.selected ?? added }, (id) =>
    id === model.selected ? { axis, share: 0.5, parts: [{ id }, { id: added }] } : { id },
  )

/** Gives a session half of the pane in focus, and the focus. */
export const addPane = (model: Model, axis: Axis, id: string): Model =>
  select({ ...model, zoom: false, grid: false, split: divided(model, axis, id) }, id)

/** Says why an action cannot be done. After the detach key, the keys that follow were meant for a program. */
export const refuse = (model: Model, reason: string, route: InputRoute | undefined): Step => [
  route === undefined ? showNotice(model, reason, true) : discardInput(model, reason, route),
]

export const noRoom = "There is no room for another pane."

/** The box that a new pane would get, or undefined if there is no room for one. */
export const boxOfNewPane = (model: Model, axis: Axis): Rect | undefined => {
  const trial = divided(model, axis, "")
  // The new pane has no session yet, so the layout cannot see that the list will make way for it.
  const hidesList = model.hidesList ?? makesWayFor(model, trial)
  const { main } = layoutOf({ ...model, hidesList, zoom: false, grid: false })
  if (!trial || !fitsIn(trial, main)) return undefined
  return layOutSplit(trial, main).find(({ split }) => "id" in split && split.id === "")?.box
}

/** Splits the focused pane. The new pane shows the last visited session, or else the next session without a pane. */
export const showInNewPane = (model: Model, axis: Axis): Model => {
  const { selected } = model
  if (selected === undefined) return model
  if (!boxOfNewPane(model, axis)) return showNotice(model, noRoom, true)
  const ids = candidates({ ...model, grid: false }).map(({ id }) => id)
  const at = ids.indexOf(selected)
  const others = [...ids.slice(at + 1), ...ids.slice(0, Math.max(0, at))]
  const next = others.find((id) => id === lastSession(model)) ?? others[0]
  return next === undefined ? showNotice(model, "Every session here has a pane.") : addPane(model, axis, next)
}

const extentOf = ({ x, y, width, height }: Rect, axis: Axis) =>
  axis === "x" ? { start: x, end: x + width } : { start: y, end: y + height }

/** Goes to the pane that touches this one on one side. Of several, it is the one that was visited last. */
export const paneTowards = (model: Model, axis: Axis, direction: 1 | -1, route: InputRoute | undefined): Step => {
  const unzoomed = { ...model, zoom: false }
  const { panes } = layoutOf(unzoomed)
  const from = panes.find(({ info }) => info.id === model.selected)?.box
  if (!from) return enter(model, route)
  const across = axis === "x" ? "y" : "x"
  const [along, side] = [extentOf(from, axis), extentOf(from, across)]
  const neighbours = panes.flatMap(({ info, box }) => {
    const touches = direction > 0 ? extentOf(box, axis).start === along.end : extentOf(box, axis).end === along.start
    return touches && extentOf(box, across).start < side.end && extentOf(box, across).end > side.start ? info.id : []
  })
  const next = model.visited.find((id) => neighbours.includes(id)) ?? neighbours[0]
  return next === undefined ? enter(model, route) : jump(unzoomed, next, route)
}

/** Swaps the pane in focus with the next or the previous pane. The focus stays with its session. */
export const swapPane = (model: Model, by: 1 | -1): Model => {
  const { split, selected = "" } = model
  const ids = idsIn(shownSplit(model))
  const other = ids.at((ids.indexOf(selected) + by) % ids.length)
  if (!split || other === undefined || model.grid) return showNotice(model, "There is only one pane.")
  const swapped = mapPanes(split, (id) => ({ id: id === selected ? other : id === other ? selected : id }))
  return { ...model, zoom: false, split: swapped }
}

export const nextPane = (model: Model, route: InputRoute | undefined): Step => {
  const ids = idsIn(shownSplit(model))
  const next = ids[(ids.indexOf(model.selected ?? "") + 1) % ids.length]
  return next === undefined
    ? enter(showNotice(model, "There is only one pane."), route)
    : jump({ ...model, grid: false }, next, route)
}

/** Closes the pane in focus. Its session goes on. */
export const closePane = (model: Model): Model => {
  const split = shownSplit(model)
  if (!split || model.grid) return showNotice(model, "There is only one pane.")
  const { selected = "" } = model
  const siblings = siblingsOf(split, selected)
  const next = model.visited.find((id) => siblings.includes(id)) ?? siblings[0]
  const rest = mapPanes(split, (id) => (id === selected ? undefined : { id }))
  return select({ ...model, zoom: false, split: rest && "id" in rest ? undefined : rest }, next)
}

/** Moves the nearest border of the pane in focus that lies across this axis. */
export const nudgeBorder = (model: Model, axis: Axis, direction: 1 | -1): Model => {
  const { parts = [] } = layoutOf(model)
  const fork = parts.findLast(
    ({ split }) => "axis" in split && split.axis === axis && idsIn(split).includes(model.selected ?? ""),
  )
  const at = fork && borderOf(fork)
  if (!fork || !parts[0] || at === undefined) return model
  return { ...model, split: withBorder(parts[0].split, fork, at + direction * borderStep[axis]) }
}

/** Undefined unless the mouse grabs, drags or lets go of a border between panes. */
export const dragBorder = (model: Model, mouse: Mouse): Model | undefined => {
  const { parts = [] } = layoutOf(model)
  if (mouse.action === "press") {
    // A border is two cells thick, since each of the two panes draws its own edge.
    const fork = parts.findLast(
      (part) =>
        "axis" in part.split &&
        contains(part.box, mouse) &&
        [0, 1].includes((borderOf(part) ?? 0) - mouse[part.split.axis]),
    )
    return fork && { ...model, dragged: fork.path }
  }
  if (model.dragged === undefined) return undefined
  const fork = parts.find(({ path }) => `${path}` === `${model.dragged}`)
  if (mouse.action !== "move" || !fork || !parts[0] || "id" in fork.split) return { ...model, dragged: undefined }
  return { ...model, split: withBorder(parts[0].split, fork, mouse[fork.split.axis]) }
}
