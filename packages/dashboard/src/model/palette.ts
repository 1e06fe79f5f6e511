// Finds a session or an action by a few of its letters.
import type { DashboardAction } from "@ptyard/core/internal/viewer"
import type { Input } from "../tty/input.ts"
import { act } from "./actions.ts"
import { edit } from "./field.ts"
import { jump } from "./focus.ts"
import { actionOf, labelOf, listBindings } from "./keymap.ts"
import { detailsOf, listedEverywhere } from "./list.ts"
import type { Step } from "./messages.ts"
import { clamp, listMode, type Model, type Palette, type WorkspaceRef } from "./model.ts"
import { changeWorkspace, fullNameOf, hasSeveralWorkspaces, workspacesOf } from "./workspaces.ts"

interface Entry {
  readonly target: { readonly id: string } | { readonly workspace: WorkspaceRef } | { readonly action: DashboardAction }
  readonly label: string
  /** The details that tell a session from similar ones, or an action's key. */
  readonly detail: string
}

/** Whether the palette offers an action. It leaves out those that only move through the list. */
const isInPalette = (action: DashboardAction) =>
  !/^(?:next|previous|left|right|first|last|pageUp|back|palette|session\d|pane[A-Z].*)$/.test(action)

/**
 * How well `word` matches `text`; lower is better. The order is: at the start of the text, at the start of a word,
 * anywhere, and last as letters in order with others between.
 */
const rankOf = (text: string, word: string): number => {
  const at = text.indexOf(word)
  if (at >= 0) return at === 0 ? 0 : /\W/.test(text.charAt(at - 1)) ? 1 : 2
  let next = 0
  for (const letter of word) {
    next = text.indexOf(letter, next) + 1
    if (next === 0) return Infinity
  }
  return 6
}

export const entriesOf = (model: Model, query: string): Array<Entry> => {
  const sessions = listedEverywhere(model).map((info): Entry => ({
    target: { id: info.id },
    label: fullNameOf(model, info),
    detail: detailsOf(model, info).join(" · "),
  }))
  const workspaces = (hasSeveralWorkspaces(model) ? workspacesOf(model) : []).map(
    ({ workspace, label, branch }): Entry => ({ target: { workspace }, label, detail: `${branch} workspace`.trim() }),
  )
  const actions = listBindings(model.settings.keys).flatMap(
    ([
      action,
      {
        keys: [key = ""],
        help,
      },
    ]) => (isInPalette(action) ? { target: { action }, label: help, detail: labelOf(key, "") } : []),
  )
  const words = query.toLowerCase().split(" ").filter(Boolean)
  const rank = ({ label, detail }: Entry) =>
    words.reduce(
      (sum, word) => sum + Math.min(rankOf(label.toLowerCase(), word), 3 + rankOf(detail.toLowerCase(), word)),
      0,
    )
  return [...(words.length > 0 ? [...workspaces, ...sessions] : [...sessions, ...workspaces]), ...actions]
    .map((entry) => ({ entry, rank: rank(entry) }))
    .filter((each) => each.rank < Infinity)
    .sort((a, b) => a.rank - b.rank)
    .map(({ entry }) => entry)
}

export const onPaletteInput = (model: Model, palette: Palette, input: Input): Step => {
  const entries = entriesOf(model, palette.query.value)
  const closed = { ...model, mode: listMode }
  const action = actionOf("palette", input)
  if (action === "cancel") return [closed]
  if (action === "pick") {
    const target = entries[Math.min(palette.cursor, entries.length - 1)]?.target
    if (target === undefined) return [model]
    if ("workspace" in target) return [changeWorkspace(closed, target.workspace)]
    return "id" in target ? jump(closed, target.id, palette.route) : act(closed, target.action, palette.route)
  }
  if (action === undefined) {
    const query = edit(palette.query, input)
    return [{ ...model, mode: { ...palette, query, cursor: query.value === palette.query.value ? palette.cursor : 0 } }]
  }
  return [
    {
      ...model,
      mode: { ...palette, cursor: clamp(palette.cursor + (action === "next" ? 1 : -1), 0, entries.length - 1) },
    },
  ]
}
