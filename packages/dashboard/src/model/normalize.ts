import type { Info, ViewRequest } from "@ptyard/core"
import { select } from "./focus.ts"
import { formatSize, inside, layoutOf, type Pane, sizeIn } from "./layout.ts"
import { linesOf, listed, outageOf } from "./list.ts"
import type { Command, Step } from "./messages.ts"
import { type Model, reveal, sessionOf } from "./model.ts"
import { closeShell, hasExitedShell } from "./shells.ts"
import { idsIn, shownSplit } from "./split.ts"
import { normalizeMode, targetSessionOf } from "./targets.ts"

/** How long a session must stay selected to count as seen. It is longer than a pass on the way down the list takes. */
export const seenAfterMillis = 1000

/** Keeps the selection in the list. When the selected session goes, the session that moves into its row is selected. */
const normalizeSelection = (before: Model, model: Model): Model => {
  if (model.sessions === undefined) return model
  const sessions = listed(model)
  const inPanes = model.grid ? [] : idsIn(model.split).filter((id) => sessionOf(model, id))
  // When the session in focus goes, or the grid does, another pane gets the focus.
  if (
    !inPanes.includes(model.selected ?? "") &&
    (shownSplit(model) || (inPanes[0] && idsIn(model.split).includes(model.selected ?? "")))
  ) {
    const first = select(model, inPanes[0] ?? model.selected)
    // A session that has the keyboard must stay in sight, so it takes that pane.
    return targetSessionOf(model.mode) === undefined ? first : select(first, model.selected)
  }
  if (inPanes.length > 1 && model.filter.value === before.filter.value) return model
  if (sessions.some(({ id }) => id === model.selected) || targetSessionOf(model.mode) !== undefined) return model
  const isSameList = before.filter.value === model.filter.value && before.workspace === model.workspace
  const row = isSameList ? listed(before).findIndex(({ id }) => id === model.selected) : 0
  return select(model, (sessions[Math.max(0, row)] ?? sessions.at(-1))?.id)
}

/** The selected row stays in sight, with its evidence and the headings right above it. */
const normalizeScroll = (model: Model): Model => {
  const { list } = layoutOf(model)
  if (list === undefined) return model
  const { height } = inside(list)
  const lines = linesOf(model)
  const row = lines.findIndex((line) => line.kind === "session" && line.info.id === model.selected)
  const first = Math.max(row - 2, lines.findLastIndex((line, at) => at < row && "info" in line) + 1)
  const last = lines[row + 1]?.kind === "evidence" ? row + 1 : row
  const listTop = reveal(Math.min(model.listTop, lines.length - height), height, first, last)
  return listTop === model.listTop ? model : { ...model, listTop }
}

/** Clears the selected session's attention once a person has looked at the session for long enough. */
const clearSeenAttention = (model: Model): Step => {
  const info = sessionOf(model, model.selected)
  if (!info?.attention || model.lookingSince === undefined || model.now - model.lookingSince < seenAfterMillis)
    return [model]
  return [
    { ...model, lookingSince: undefined, clearedAttention: info.attention },
    { kind: "seen", id: info.id },
  ]
}

const mayResize = (model: Model, info: Info): boolean =>
  info.viewers === 0 &&
  info.status === "running" &&
  info.id !== model.settings.ownId &&
  outageOf(model, info) === undefined

const isTiled = (model: Model) => model.grid && !model.zoom

/**
 * The size that a session has only while it is in this pane. A session with `autoSize` fills a tile of the grid.
 * Any other session shrinks to its pane while it is typed into.
 */
export const temporarySize = (model: Model, { info, box }: Pane): Pick<ViewRequest, "size" | "onlyShrink"> => {
  if (!mayResize(model, info)) return {}
  const size = sizeIn(box)
  if (info.autoSize && isTiled(model)) return { size }
  return !info.autoSize && model.mode.kind === "typing" && model.mode.id === info.id ? { size, onlyShrink: true } : {}
}

/**
 * Resizes the sessions with `autoSize` to their panes, and forgets the screens of sessions that are out of sight. Each
 * size is asked for once: two dashboards that answered each other's sizes would never stop.
 */
const fitPanes = (model: Model): Step => {
  const { panes } = layoutOf(model)
  const commands: Array<Command> = []
  const fitted = new Map<string, string>()
  for (const { info, box } of panes) {
    if (!info.autoSize || !mayResize(model, info) || isTiled(model)) continue
    const { id } = info
    const size = sizeIn(box)
    fitted.set(id, formatSize(size))
    if (![model.fitted.get(id), formatSize(info)].includes(formatSize(size))) commands.push({ kind: "fit", id, size })
  }
  const screens = new Map([...model.screens].filter(([id]) => panes.some(({ info }) => info.id === id)))
  return [{ ...model, fitted, screens }, ...commands]
}

/** Restores the model's invariants, whatever changed between `before` and `model`. */
export const normalize = (before: Model, model: Model): Step => {
  const [open, ...closings] = hasExitedShell(model) ? closeShell(model, model.selected ?? "") : [model]
  const [afterAttention, ...seenCommands] = clearSeenAttention(
    normalizeScroll(normalizeSelection(before, normalizeMode(before, open))),
  )
  const [normalized, ...fits] = fitPanes(afterAttention)
  return [normalized, ...closings, ...seenCommands, ...fits]
}
