// Where the workspaces lie in the top row.
import { printable } from "@ptyard/core/internal/text"
import { cut, widthOf } from "../tty/cells.ts"
import type { Model, WorkspaceRef } from "./model.ts"
import { keyOf, workspacesOf } from "./workspaces.ts"

/** One part of the bar: a workspace, the view of all, or the workspaces that do not fit at one end. */
interface Tab {
  /** Where a click leads. */
  readonly workspace: WorkspaceRef | undefined
  readonly label: string
  readonly branch: string
  readonly attention: number
  readonly isShown: boolean
}

/** A tab's label, its branch and its count of sessions that need a person, each with the blanks around it. */
export const textsOf = ({ label, branch, attention }: Tab): readonly [string, string, string] => [
  ` ${label} `,
  branch && `${branch} `,
  attention > 0 ? `!${attention} ` : "",
]

/** The width of tabs, each with the divider that follows it. */
const widthOfTabs = (tabs: ReadonlyArray<Tab>) => tabs.reduce((sum, tab) => sum + widthOf(textsOf(tab).join("")) + 1, 0)

const shortened = (text: string, most: number) =>
  widthOf(text) > most ? `${cut(printable(text), 0, most - 1)}…` : printable(text)

/** One tab that stands for those out of sight, and leads to the nearest of them. */
const overflow = (hidden: ReadonlyArray<Tab>, label: string): Array<Tab> => {
  const attention = hidden.reduce((sum, tab) => sum + tab.attention, 0)
  return hidden.slice(0, 1).map(({ workspace }) => ({ workspace, label, branch: "", attention, isShown: false }))
}

/** The bar's tabs, from the left. If not all fit, it has those around the shown one. */
export const tabsOf = (model: Model): Array<Tab> => {
  const { cols } = model.window
  const everything = { workspace: undefined, label: "all", branch: "", attention: 0, isShown: !model.workspace }
  const tabsWith = (repeatsBranch: boolean) =>
    workspacesOf(model).map(({ key, workspace, label, branch, attention }): Tab => {
      // A worktree is usually named after its branch.
      const isRepeat = label.endsWith(branch.replaceAll("/", "-"))
      return {
        workspace,
        label: shortened(label, Math.min(28, cols >> 2)),
        branch: isRepeat && !repeatsBranch ? "" : shortened(branch, Math.min(24, cols >> 2)),
        attention,
        isShown: key === keyOf(model.workspace),
      }
    })
  const whole = [...tabsWith(true), everything]
  if (widthOfTabs(whole) <= cols) return whole

  const tabs = tabsWith(false)
  const barOf = (from: number, to: number) => [
    ...overflow(tabs.slice(0, from).reverse(), `‹${from}`),
    ...tabs.slice(from, to),
    ...overflow(tabs.slice(to), `${tabs.length - to}›`),
    everything,
  ]
  const fits = (from: number, to: number) => widthOfTabs(barOf(from, to)) <= cols
  // The tabs are dealt into pages, so that they keep their places while a person steps through them.
  const shown = tabs.findIndex(({ isShown }) => isShown)
  let [from, to] = [0, 0]
  do {
    from = to
    to = tabs.length
    while (to > from + 1 && !fits(from, to)) to--
  } while (to <= shown)
  while (from > 0 && to === tabs.length && fits(from - 1, to)) from--
  return barOf(from, to)
}

/** The tab at a column of the bar. */
export const tabAt = (model: Model, x: number): Tab | undefined =>
  tabsOf(model).find((_, index, tabs) => x < widthOfTabs(tabs.slice(0, index + 1)))
