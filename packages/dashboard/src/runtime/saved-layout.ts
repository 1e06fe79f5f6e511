import { writeViewerState } from "@ptyard/core/internal/viewer"
import type { Model } from "../model/model.ts"
import { keyOf } from "../model/workspaces.ts"

/** Saves the shown workspace's layout for the next dashboard, if a step has changed it. */
export const saveLayout = (file: string, before: Model, { workspace, split, selected, hidesList }: Model): void => {
  const isSame = split === before.split && selected === before.selected && hidesList === before.hidesList
  // The first listing only restores what was saved.
  if (isSame || before.sessions === undefined) return
  writeViewerState(file, { layouts: { [keyOf(workspace)]: { split, focused: selected } }, hidesList })
}
