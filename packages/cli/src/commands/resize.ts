import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Option from "effect/Option"
import * as flags from "../flags.ts"
import { updateSession } from "../update-session.ts"

const size = Argument.String("size").pipe(
  Argument.withDescription("Columns by rows, as in 120x40"),
  Argument.filterMap(
    (given) => Option.fromUndefinedOr(flags.validSize(given)),
    () => flags.sizeExpected,
  ),
)

export const resize = Command.make("resize", { id: flags.name, size, json: flags.json }, (request) =>
  updateSession({ ...request, autoSize: false }),
).pipe(
  Command.withDescription("Change a session's size"),
  Command.withExamples([{ command: "ptyard resize api 120x40" }]),
)
