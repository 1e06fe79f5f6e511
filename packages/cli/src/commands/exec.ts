import { Sessions } from "@ptyard/core"
import { shellWord } from "@ptyard/core/internal"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { withSessions } from "../connection.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { printJson, warn, write } from "../output.ts"
import { readStdin } from "../stdin.ts"

export const exec = Command.make(
  "exec",
  {
    id: flags.name,
    command: Argument.String("command").pipe(
      Argument.withDescription("As you would type it, in one argument; it may have several lines (default: stdin)"),
      Argument.optional,
    ),
    timeout: flags.duration("timeout", "Interrupt the command after this long (default: no limit)"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ id, command: given, timeout, json }) {
    if (Option.isNone(given) && process.stdin.isTTY) return yield* usageError("give a command, or pipe one in")
    const command = Option.isSome(given) ? given.value : yield* readStdin
    const result = yield* (yield* Sessions)
      .exec({ id, command, timeout })
      .pipe(Effect.tapErrorTag("ExecFailed", ({ output }) => (json ? Effect.void : Effect.ignore(write(output)))))
    // A reader that has closed the pipe must not turn a failure into a success.
    yield* Effect.catchIf(
      json ? printJson(result) : write(result.output),
      ({ exitCode }) => exitCode === 0,
      () => Effect.void,
    )
    const { truncated, from, to, exitCode } = result
    if (truncated && !json)
      warn(
        `that was only the last 8 MiB; for what the log has, run: ptyard logs ${shellWord(id)} --from ${from} --to ${to}`,
      )
    if (exitCode !== 0) return yield* new Finished({ exitCode })
  }, withSessions),
).pipe(
  Command.withDescription("Run a command in a session's shell, print its output, and exit with its code"),
  Command.withExamples([{ command: "ptyard exec shell 'make test' --timeout 5m" }]),
)
