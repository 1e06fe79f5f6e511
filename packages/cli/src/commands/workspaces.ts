import { type Workspace, Workspaces } from "@ptyard/core"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { print, printJson, warn } from "../output.ts"
import { failingIfIncomplete, missingNow, warnOfMissing } from "../selection.ts"
import { type Column, table } from "../table.ts"

const columns: ReadonlyArray<Column<Workspace>> = [
  { heading: "HOST", text: ({ host }) => host ?? "", least: 8 },
  { heading: "NAME", text: ({ name }) => name, least: 20 },
  { heading: "BRANCH", text: ({ branch }) => branch ?? "", least: 12 },
  { heading: "RUNNING", text: ({ running }) => `${running}` },
  {
    heading: "NEED YOU",
    text: ({ attention }) => `${attention}`,
    style: ({ attention }) => (attention > 0 ? "yellow" : undefined),
  },
  { heading: "FOLDER", text: ({ folder }) => folder ?? "", least: 20, spare: 1 },
]

export const workspaces = Command.make(
  "workspaces",
  { json: flags.json },
  Effect.fnUntraced(function* ({ json }) {
    const all = yield* Workspaces.list
    const isWhole = !warnOfMissing(yield* missingNow)
    if (!json && isWhole && all.length === 0) return warn('no sessions, and so no workspaces; "ptyard start" makes one')
    yield* failingIfIncomplete(isWhole, json ? printJson(all) : print(table(all, columns).join("\n")))
  }, withSessions),
).pipe(
  Command.withDescription("List the workspaces: the projects that have sessions"),
  Command.withExamples([{ command: "ptyard workspaces --json" }]),
)
