import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { eachSession } from "../each-session.ts"
import * as flags from "../flags.ts"

export const kill = Command.make(
  "kill",
  {
    names: flags.names(1),
    signal: flags.signal("Only send this signal, to the program's process group"),
    json: flags.json,
  },
  ({ signal, ...targets }) =>
    eachSession(targets, (sessions, id) =>
      signal === undefined
        ? sessions.stop({ id, signal: "SIGKILL" })
        : Effect.tap(sessions.get({ id }), (info) => sessions.signal({ id: info.id, signal })),
    ),
).pipe(
  Command.withDescription("End sessions at once, or send them a signal"),
  Command.withExamples([{ command: "ptyard kill api --signal HUP" }]),
)
