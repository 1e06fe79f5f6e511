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

const ViewerState = Schema.Struct({
  attached: optional(Schema.String),
  split: optional(Split),
  focused: optional(Schema.String),
  hidesList: optional(Schema.Boolean),
})
export type ViewerState = typeof ViewerState.Type

export const readViewerState = (path: string): ViewerState =>
  Option.getOrElse(
    Option.flatMap(
      Option.liftThrowable(() => readFileSync(path, "utf8"))(),
      Schema.decodeOption(Schema.fromJsonString(ViewerState)),
    ),
    () => ({}),
  )

export const writeViewerState = (path: string, changes: ViewerState): void => {
  try {
    // A machine that only looks at other hosts has no daemon to make the folder.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(`${path}.${process.pid}`, JSON.stringify({ ...readViewerState(path), ...changes }), { mode: 0o600 })
    renameSync(`${path}.${process.pid}`, path)
  } catch {
    // The state is only a convenience.
  }
}
