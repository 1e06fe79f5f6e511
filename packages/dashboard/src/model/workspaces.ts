// Which workspaces there are, which sessions the shown one has, and changing to another.
import type { Info } from "@ptyard/core"
import { allWorkspaces, defaultWorkspace } from "@ptyard/core/internal/viewer"
import { field } from "./field.ts"
import { type Model, sessionOf, showNotice, type WorkspaceRef } from "./model.ts"
import { mapPanes } from "./split.ts"

/** What identifies a workspace, also in the saved layouts. It is not the name, which comes only with a first session. */
export const keyOf = (workspace: Omit<WorkspaceRef, "name"> | undefined): string =>
  workspace ? `${workspace.host ?? ""}:${workspace.folder ?? ""}` : allWorkspaces

export const workspaceOf = ({ workspace: name, workspaceFolder: folder, host }: Info): WorkspaceRef =>
  host === undefined ? { name, folder } : { name, folder, host }

/** Whether a session shows in a workspace. Every session shows in the view of all. */
export const isIn = (workspace: WorkspaceRef | undefined, { workspaceFolder, host }: Info): boolean =>
  workspace === undefined || (workspaceFolder === workspace.folder && host === workspace.host)

/** The sessions of the workspace that is shown. */
export const sessionsInView = ({ sessions = [], workspace }: Model): ReadonlyArray<Info> =>
  workspace ? sessions.filter((info) => isIn(workspace, info)) : sessions

/** A workspace as the bar and the palette list it. */
export interface WorkspaceSummary {
  readonly key: string
  readonly workspace: WorkspaceRef
  /** The workspace's name, after its host if there are several. */
  readonly label: string
  readonly branch: string
  /** How many of its sessions need a person. */
  readonly attention: number
}

const summarize = ({ sessions = [], settings: { opensOn }, workspace: shown, branches }: Model) => {
  const found = new Map<string, { workspace: WorkspaceRef; attention: number }>()
  // Started outside any project, a dashboard has no use for an empty default workspace.
  for (const workspace of [opensOn?.folder === null ? undefined : opensOn, shown])
    if (workspace) found.set(keyOf(workspace), { workspace, attention: 0 })
  for (const info of sessions) {
    const workspace = workspaceOf(info)
    const attention = (found.get(keyOf(workspace))?.attention ?? 0) + (info.attention ? 1 : 0)
    found.set(keyOf(workspace), { workspace, attention })
  }
  const all = [...found].map(([key, { workspace, attention }]): WorkspaceSummary => {
    const label = workspace.host === undefined ? workspace.name : `${workspace.host}:${workspace.name}`
    return { key, workspace, label, branch: branchBeside(workspace.name, branches.get(key)), attention }
  })
  const mainCheckouts = new Map(sessions.map((info) => [keyOf(workspaceOf(info)), mainCheckoutOf(info)]))
  return inBarOrder(all, keyOf(opensOn), (key) => mainCheckouts.get(key) ?? key)
}

/** The key of the checkout that holds the repository which a session's worktree belongs to. */
const mainCheckoutOf = ({ repository, host }: Info) =>
  repository && keyOf({ folder: repository.replace(/\/\.git$/, ""), ...(host !== undefined && { host }) })

/** Sorts by name, with `first` at the start, and each repository's worktrees together after its main checkout. */
const inBarOrder = (all: ReadonlyArray<WorkspaceSummary>, first: string, mainOf: (key: string) => string) => {
  const rank = ({ key }: WorkspaceSummary) => (key === first ? 0 : key === mainOf(key) ? 1 : 2)
  const sorted = all.toSorted((a, b) => rank(a) - rank(b) || (a.label < b.label ? -1 : 1))
  const mains = new Set(sorted.map(({ key }) => mainOf(key)))
  return [...mains].flatMap((main) => sorted.filter(({ key }) => mainOf(key) === main))
}

/** The branch to show beside a workspace's name: none if it is that name. */
export const branchBeside = (name: string, branch: string | null | undefined): string =>
  branch && branch !== name ? branch : ""

/** Every layout asks for the workspaces, several times a key, so the answer is kept for as long as its inputs are. */
const summaries = new WeakMap<object, Pick<Model, "workspace" | "branches"> & { all: Array<WorkspaceSummary> }>()

/** The workspace that the dashboard opened on, and then the others by repository and name. */
export const workspacesOf = (model: Model): ReadonlyArray<WorkspaceSummary> => {
  const { sessions = model.settings, workspace, branches } = model
  const known = summaries.get(sessions)
  if (known && known.workspace === workspace && known.branches === branches) return known.all
  const all = summarize(model)
  summaries.set(sessions, { workspace, branches, all })
  return all
}

/** Whether there is a choice of workspaces. Hosts that have only their default workspace are told apart by the list. */
export const hasSeveralWorkspaces = (model: Model): boolean => {
  const all = workspacesOf(model)
  return all.length > 1 && (model.workspace !== undefined || all.some(({ workspace }) => workspace.folder !== null))
}

/** The name of a session's workspace, or nothing if that is the default workspace and there is no other. */
export const ownerOf = (model: Model, { workspace }: Info): string =>
  workspace !== defaultWorkspace || hasSeveralWorkspaces(model) ? workspace : ""

/** A session's name with as much as tells it from all others: its host, its workspace and its stack. */
export const fullNameOf = (model: Model, { host, workspace, stack, name }: Info): string => {
  const path = new Set([hasSeveralWorkspaces(model) ? workspace : null, stack].filter((part) => part !== null))
  return `${host ? `${host}:` : ""}${[...path, name].join("/")}`
}

/** The workspace that new sessions are for: the shown one, or in the view of all the selected session's. */
export const targetWorkspace = (model: Model): WorkspaceRef | undefined => {
  const selected = sessionOf(model, model.selected)
  return model.workspace ?? (selected ? workspaceOf(selected) : model.settings.opensOn)
}

/**
 * Shows a workspace as it was left. One that has no layout yet takes its own sessions' panes from the view of all, which
 * is where the one layout of 0.2.0 is kept.
 */
const restoreLayout = (model: Model, workspace: WorkspaceRef | undefined): Model => {
  const own = model.layouts.get(keyOf(workspace))
  const { split, focused, zoom = false, grid = false } = own ?? model.layouts.get(allWorkspaces) ?? {}
  const belongs = (id: string | undefined) => {
    const info = sessionOf(model, id)
    return info ? isIn(workspace, info) : own !== undefined
  }
  const panes = split && mapPanes(split, (id) => (belongs(id) ? { id } : undefined))
  return {
    ...model,
    workspace,
    split: panes && "id" in panes ? undefined : panes,
    selected: belongs(focused) ? focused : undefined,
    zoom: zoom && own !== undefined,
    grid: grid && own !== undefined,
    filter: field(),
    listTop: 0,
    dragged: undefined,
    press: undefined,
    lookingSince: undefined,
    clearedAttention: undefined,
  }
}

/** Shows the first workspace, once the sessions are known. In place of an empty default workspace, all are shown. */
export const openFirstWorkspace = (model: Model): Model => {
  const isPointless = model.workspace?.folder === null && sessionsInView(model).length === 0 && model.sessions?.length
  return restoreLayout(model, isPointless ? undefined : model.workspace)
}

/** Puts the shown workspace's layout away, and shows another workspace, or with `undefined` all. */
export const changeWorkspace = (model: Model, workspace: WorkspaceRef | undefined): Model => {
  if (keyOf(workspace) === keyOf(model.workspace)) return model
  const { split, selected: focused, zoom, grid } = model
  const layouts = new Map(model.layouts).set(keyOf(model.workspace), { split, focused, zoom, grid })
  return restoreLayout({ ...model, layouts }, workspace)
}

/** Changes to the next or the previous workspace of the bar. */
export const stepWorkspace = (model: Model, by: 1 | -1): Model => {
  const all = workspacesOf(model)
  const at = all.findIndex(({ key }) => key === keyOf(model.workspace))
  const next = all.at(at < 0 ? Math.min(0, by) : (at + by) % all.length)
  if (!next || next === all[at]) return showNotice(model, "There is no other workspace.")
  return changeWorkspace(model, next.workspace)
}
