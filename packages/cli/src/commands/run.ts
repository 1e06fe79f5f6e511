import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag, withLocalSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { fileFlag, loadStack } from "../stack/file.ts"
import { runAgainst } from "../stack/run-against.ts"

export const run = Command.make(
  "run",
  {
    file: fileFlag,
    timeout: flags.duration(
      "timeout",
      "Give up if the stack is not ready after this long (default: when a probe does)",
    ),
    argv: flags.argv(1, "The program and its arguments, after --"),
  },
  Effect.fnUntraced(function* ({ file, timeout, argv }) {
    yield* refuseHostFlag("run")
    const { stack, source } = yield* loadStack(file)
    return yield* withLocalSessions(runAgainst({ stack, source }, argv, timeout))
  }),
).pipe(
  Command.withDescription("Bring a stack up, run a command once it is ready, and take the stack down"),
  Command.withExamples([{ command: "ptyard run -- npm test" }]),
)
