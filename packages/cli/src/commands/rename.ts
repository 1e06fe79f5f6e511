import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as flags from "../flags.ts"
import { updateSession } from "../update-session.ts"

export const rename = Command.make(
  "rename",
  {
    id: flags.name,
    name: Argument.String("new-name").pipe(Argument.withDescription("The new name")),
    json: flags.json,
  },
  updateSession,
).pipe(
  Command.withDescription("Change a session's name"),
  Command.withExamples([{ command: "ptyard rename bash-2 build" }]),
)
