// What a person was last looking at: the session that they attached to, and the dashboard's panes. The state is only a
// convenience, so a file that cannot be read or written is not an error.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"

/** A session's pane, or two parts side by side (`x`) or stacked (`y`), of which the first has this share. */
export type Split =
  | { readonly id: string }
  | { readonly axis: "x" | "y"; readonly share: number; readonly parts: readonly [Split, Split] }

const Part = Schema.suspend((): Schema.Codec<Split> => Split)
const Split: Schema.Codec<Split> = Schema.Union([
  Schema.Struct({ id: Schema.String }),
  Schema.Struct({ axis: Schema.Literals(["x", "y"]), share: Schema.Finite, parts: Schema.Tuple([Part, Part]) }),
])

/** The panes of one workspace, and the session in focus there. */
const SavedLayout = Schema.Struct({ split: optional(Split), focused: optional(Schema.String) })
export type SavedLayout = typeof SavedLayout.Type

/** The key in `layouts` of the view of all workspaces. */
export const allWorkspaces = "*"

/** Worktrees come and go, so only this many layouts are kept: those that were changed last. */
const maxLayouts = 100

const ViewerState = Schema.Struct({
  attached: optional(Schema.String),
  /** By the dashboard's key for a workspace. */
  layouts: optional(Schema.Record(Schema.String, SavedLayout)),
  hidesList: optional(Schema.Boolean),
})
export type ViewerState = typeof ViewerState.Type

/** 0.2.0 had one layout, over all sessions, at the top of the file. */
const StoredState = Schema.fromJsonString(Schema.Struct({ ...ViewerState.fields, ...SavedLayout.fields }))

export const readViewerState = (path: string): ViewerState => {
  const text = Option.liftThrowable(() => readFileSync(path, "utf8"))()
  const stored = Option.getOrUndefined(Option.flatMap(text, Schema.decodeOption(StoredState)))
  const { split, focused, ...state } = stored ?? {}
  return split ? { ...state, layouts: { ...stored?.layouts, [allWorkspaces]: { split, focused } } } : state
}

/** Changes the given fields and the given layouts. Other dashboards may be open on the other workspaces. */
export const writeViewerState = (path: string, changes: ViewerState): void => {
  const before = readViewerState(path)
  const changed = changes.layouts ?? {}
  const kept = Object.entries(before.layouts ?? {}).filter(([key]) => !(key in changed))
  const layouts = [...kept, ...Object.entries(changed)].slice(-maxLayouts)
  const state = { ...before, ...changes, ...(layouts.length > 0 && { layouts: Object.fromEntries(layouts) }) }
  try {
    // A machine that only looks at other hosts has no daemon to make the folder.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(`${path}.${process.pid}`, JSON.stringify(state), { mode: 0o600 })
    renameSync(`${path}.${process.pid}`, path)
  } catch {
    // The state is only a convenience.
  }
}
