// What keys and the mouse do to the panes.
import type { Mouse } from "../tty/input.ts"
import { candidates, enter, jump, lastSession, select } from "./focus.ts"
import { newForm } from "./forms.ts"
import { contains, layoutOf } from "./layout.ts"
import type { Step } from "./messages.ts"
import { type InputRoute, type Model, showNotice } from "./model.ts"
import { borderOf, fitsIn, idsIn, mapPanes, shownSplit, withBorder } from "./split.ts"

type Axis = "x" | "y"

/** How far a key moves a border. */
const borderStep = { x: 4, y: 2 }

const divided = (model: Model, axis: Axis, added: string) =>
  mapPanes(shownSplit(model) ?? { id: model.selected ?? added }, (id) =>
    id === model.selected ? { axis, share: 0.5, parts: [{ id }, { id: added }] } : { id },
  )

/** Gives a session half of the pane in focus, and the focus. */
export const addPane = (model: Model, axis: Axis, id: string): Model =>
  select({ ...model, zoom: false, grid: false, split: divided(model, axis, id) }, id)

/**
 * Splits the focused pane. The new pane shows the last visited session, or else the next session without a pane. If
 * every session has a pane, the form for a new session opens.
 */
export const splitPane = (model: Model, axis: Axis): Model => {
  const { selected } = model
  const trial = selected === undefined ? undefined : divided(model, axis, "")
  if (!trial) return model
  const plain = { ...model, zoom: false, grid: false }
  if (!fitsIn(trial, layoutOf(plain).main)) return showNotice(model, "There is no room for another pane.", true)
  const ids = candidates(plain).map(({ id }) => id)
  const at = ids.indexOf(selected ?? "")
  const others = [...ids.slice(at + 1), ...ids.slice(0, Math.max(0, at))]
  const next = others.find((id) => id === lastSession(model)) ?? others[0]
  return next === undefined ? { ...model, splitting: axis, mode: newForm(model) } : addPane(model, axis, next)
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
  const ids = idsIn(split)
  const at = ids.indexOf(model.selected ?? "")
  const rest = mapPanes(split, (id) => (id === model.selected ? undefined : { id }))
  return select({ ...model, zoom: false, split: rest && "id" in rest ? undefined : rest }, ids[at - 1] ?? ids[at + 1])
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
