import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { eachSession } from "../each-session.ts"
import * as flags from "../flags.ts"

export const rm = Command.make(
  "rm",
  { ...flags.stopping, shared: flags.shared },
  ({ signal, grace, shared, ...targets }) =>
    eachSession(targets, (sessions, id) =>
      // The session is stopped first, to get its last state. Survivors are reported from that state, so the removal
      // need not fail over them too.
      Effect.tap(sessions.stop({ id, signal, grace, shared, toRemove: true }), (info) =>
        info.survivors.length > 0
          ? Effect.ignore(sessions.remove({ id: info.id, signal: "SIGKILL" }))
          : sessions.remove({ id: info.id }),
      ),
    ),
).pipe(
  Command.withDescription("Stop sessions, and forget them and their logs"),
  Command.withExamples([{ command: "ptyard rm build" }]),
)
