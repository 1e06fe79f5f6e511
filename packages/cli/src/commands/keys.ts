import { Sessions } from "@ptyard/core"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import { withSessions } from "../connection.ts"
import { onEachHost } from "../each-session.ts"
import * as flags from "../flags.ts"

export const keys = Command.make(
  "keys",
  {
    id: flags.name,
    keys: Argument.String("key").pipe(
      Argument.withDescription("Such as Enter, Up, F5, C-c or ctrl+c"),
      Argument.variadic({ min: 1 }),
    ),
  },
  (request) =>
    withSessions(onEachHost(request.id, (id) => Sessions.use((sessions) => sessions.keys({ ...request, id })))),
).pipe(
  Command.withDescription("Press keys in a session"),
  Command.withExamples([{ command: "ptyard keys shell Up Enter" }]),
)
