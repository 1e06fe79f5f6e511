import { Session } from "@ptyard/core"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { print } from "../output.ts"

export const port = Command.make(
  "port",
  { id: flags.name },
  Effect.fnUntraced(function* ({ id }) {
    yield* print(`${yield* (yield* Session.get(id)).port}`)
  }, withSessions),
).pipe(
  Command.withDescription("Print a process's port: the one that its stack gave it, or else the one that it listens on"),
  Command.withExamples([{ command: "ptyard port api" }]),
)
