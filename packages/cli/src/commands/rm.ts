import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { eachSession } from "../each-session.ts"
import * as flags from "../flags.ts"

export const rm = Command.make("rm", flags.stopping, ({ signal, grace, ...targets }) =>
  eachSession(targets, (sessions, id) =>
    // Stopped first, since only a stop reports the processes that survived it.
    Effect.tap(sessions.stop({ id, signal, grace }), (info) => sessions.remove({ id: info.id })),
  ),
).pipe(
  Command.withDescription("Stop sessions, and forget them and their logs"),
  Command.withExamples([{ command: "ptyard rm build" }]),
)
