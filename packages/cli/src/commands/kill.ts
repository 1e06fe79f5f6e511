import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { eachSession } from "../each-session.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"

export const kill = Command.make(
  "kill",
  {
    names: flags.names(1),
    signal: flags.signal("Only send this signal, to the program's process group"),
    shared: flags.shared,
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ signal, shared, ...targets }) {
    if (shared && signal !== undefined) return yield* usageError("--shared ends processes, and --signal only signals")
    yield* eachSession(targets, (sessions, id) =>
      signal === undefined
        ? sessions.stop({ id, signal: "SIGKILL", shared })
        : Effect.gen(function* () {
            const {
              killed: _killedEarlier,
              spared: _sparedEarlier,
              withheld: _atStart,
              ...info
            } = yield* sessions.get({ id })
            yield* sessions.signal({ id: info.id, signal })
            return info
          }),
    )
  }),
).pipe(
  Command.withDescription("End sessions at once, or send them a signal"),
  Command.withExamples([{ command: "ptyard kill api --signal HUP" }]),
)
