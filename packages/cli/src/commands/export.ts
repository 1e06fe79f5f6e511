import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"

export const exportCast = Command.make(
  "export",
  {
    id: flags.name,
    file: flags.maybe(
      flags.text("output", "FILE", "Where to write the recording (default: stdout)").pipe(Flag.withAlias("o")),
    ),
    format: Flag.Literals("format", ["v2", "v3"]).pipe(
      Flag.withDescription("The asciicast version (default v2)"),
      Flag.withDefault("v2"),
    ),
  },
  Effect.fnUntraced(function* ({ id, file, format }) {
    const { exportTo } = yield* Effect.promise(() => import("../recordings.ts"))
    yield* exportTo(file, id, { version: format === "v3" ? 3 : 2 })
  }, withSessions),
).pipe(
  Command.withDescription("Write a session's log as an asciicast recording"),
  Command.withExamples([{ command: "ptyard export api -o api.cast" }]),
)
