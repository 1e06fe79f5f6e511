import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as flags from "../flags.ts"
import { updateSession } from "../update-session.ts"

export const title = Command.make(
  "title",
  { id: flags.name, title: Argument.String("title").pipe(Argument.withDescription("The new title")), json: flags.json },
  updateSession,
).pipe(
  Command.withDescription("Change a session's title"),
  Command.withExamples([{ command: "ptyard title api 'Shop API'" }]),
)
