import * as Command from "effect/cli/Command"
import { eachSession } from "../each-session.ts"
import * as flags from "../flags.ts"

export const stop = Command.make(
  "stop",
  { ...flags.stopping, shared: flags.shared },
  ({ signal, grace, shared, ...targets }) =>
    eachSession(targets, (sessions, id) => sessions.stop({ id, signal, grace, shared })),
).pipe(
  Command.withDescription("End sessions gracefully, with all their processes; their output stays readable"),
  Command.withExamples([{ command: "ptyard stop api worker --grace 1m" }]),
)
