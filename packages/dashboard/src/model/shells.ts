// Opening a shell with one key, and closing it when a person exits it.
import type { Info } from "@ptyard/core"
import { isInteractiveShell } from "@ptyard/core/internal/system"
import { enter, select } from "./focus.ts"
import { areasOf, selectedPane, sizeIn } from "./layout.ts"
import { outageOf } from "./list.ts"
import { sendRequest, type Step } from "./messages.ts"
import { type InputRoute, listMode, type Model, sessionOf } from "./model.ts"
import { boxOfNewPane, closePane, noRoom, refuse } from "./panes.ts"
import { type Axis, shownSplit } from "./split.ts"
import { sessionsInView, targetWorkspace } from "./workspaces.ts"

/**
 * Starts a shell in the folder that the selected session is in now, and gives it the keyboard. With `axis`, the shell gets
 * half of the pane in focus.
 */
export const openShell = (model: Model, route: InputRoute | undefined, axis?: Axis): Step => {
  const selected = sessionOf(model, model.selected)
  // Only a lost daemon of this machine is started again by a new session.
  const outage = selected?.host === undefined ? undefined : outageOf(model, selected)
  if (outage !== undefined) return refuse(model, outage, route)
  const splits = selected && axis
  const box = splits ? boxOfNewPane(model, splits) : (selectedPane(model)?.box ?? areasOf(model, false).main)
  if (box === undefined) return refuse(model, noRoom, route)
  const workspace = targetWorkspace(model)
  return sendRequest(
    { ...model, afterAnswer: { axis: splits, route: axis ? "typing" : (route ?? "typing") } },
    {
      kind: "create",
      request: { size: sizeIn(box), autoSize: true, ...(workspace?.host !== undefined && { host: workspace.host }) },
      workspace,
      near: selected && { id: selected.id, cwd: selected.cwd },
    },
  )
}

/** Whether a session is an interactive shell that has exited of its own accord. */
export const isExitedShell = ({
  status,
  endedBy,
  signal,
  exitCode,
  state,
  stack,
  resumable,
  command,
  args,
}: Info): boolean =>
  status === "exited" &&
  endedBy === "program" &&
  signal === null &&
  exitCode !== null &&
  state === null &&
  stack === null &&
  !resumable &&
  isInteractiveShell([command, ...args])

/** A shell that ends this soon after Enter or Ctrl-D was told to. It may first save its history. */
const toldToExitMillis = 5000

/** Whether the person has just exited the shell that they type into. A shell that ends in the middle of a line was not told to. */
export const hasExitedShell = (model: Model): boolean => {
  const { mode, submitted, now } = model
  if (mode.kind !== "typing" || submitted?.id !== mode.id || now - submitted.at > toldToExitMillis) return false
  const info = sessionOf(model, mode.id)
  return info !== undefined && info.run === mode.run && isExitedShell(info)
}

/** Takes away the selected shell's pane and row, and archives it. The pane that gets its room gets the keyboard too. */
export const closeShell = (model: Model, id: string): Step => {
  const hasNeighbour = shownSplit(model) !== undefined && !model.grid
  const closed: Model = {
    ...(hasNeighbour ? closePane(model) : model),
    sessions: model.sessions?.filter((info) => info.id !== id),
    mode: listMode,
    entered: undefined,
    submitted: undefined,
  }
  const [entered] = enter(closed, hasNeighbour ? "typing" : undefined)
  if (entered.mode.kind === "typing") return [entered, { kind: "archive", id }]
  const previous = closed.visited.find((each) => sessionsInView(closed).some((info) => info.id === each))
  return [hasNeighbour || previous === undefined ? closed : select(closed, previous), { kind: "archive", id }]
}
