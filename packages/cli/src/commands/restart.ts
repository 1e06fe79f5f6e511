import * as Command from "effect/cli/Command"
import { eachSession } from "../each-session.ts"
import * as flags from "../flags.ts"

export const restart = Command.make("restart", flags.stopping, ({ signal, grace, ...targets }) =>
  eachSession(targets, (sessions, id) => sessions.restart({ id, signal, grace })),
).pipe(
  Command.withDescription("Run sessions again, with the same name, size and environment"),
  Command.withExamples([{ command: "ptyard restart api" }]),
)
