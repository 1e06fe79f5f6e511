import { type ExecRequest, Sessions } from "@ptyard/core"
import { shellWord } from "@ptyard/core/internal/text"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { withSessions } from "../connection.ts"
import { type HostContext, onEachHost, prefixed } from "../each-session.ts"
import { refusingStdin } from "../exec-stdin.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, printJson, warn, write } from "../output.ts"
import { readStdin } from "../stdin.ts"

const runIn = Effect.fnUntraced(function* (request: ExecRequest, json: boolean, among: HostContext) {
  const result = yield* refusingStdin(request, (yield* Sessions).exec(request)).pipe(
    Effect.tapErrorTag("ExecFailed", ({ output }) =>
      json ? Effect.void : Effect.ignore(write(prefixed(output, among))),
    ),
  )
  yield* ignoringClosedPipe(json ? printJson({ ...result, host: among.host }) : write(prefixed(result.output, among)))
  const { truncated, from, to, exitCode } = result
  if (truncated && !json)
    warn(
      `that was only the last 8 MiB; for what the log has, run: ptyard logs ${shellWord(request.id)} --from ${from} --to ${to}`,
    )
  if (exitCode !== 0) return yield* new Finished({ exitCode })
})

export const exec = Command.make(
  "exec",
  {
    id: flags.name,
    command: Argument.String("command").pipe(
      Argument.withDescription(
        "The command as you would type it, in one argument; it may have several lines (default: stdin)",
      ),
      Argument.optional,
    ),
    timeout: flags.duration("timeout", "Interrupt the command after this long (default: no limit)"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ id, command: given, timeout, json }) {
    if (Option.isNone(given) && process.stdin.isTTY) return yield* usageError("give a command, or pipe one in")
    const command = Option.isSome(given) ? given.value : yield* readStdin
    yield* onEachHost(id, (each, among) => runIn({ id: each, command, timeout }, json, among))
  }, withSessions),
).pipe(
  Command.withDescription("Run a command in a session's shell, print its output, and exit with its code"),
  Command.withExamples([{ command: "ptyard exec shell 'make test' --timeout 5m" }]),
)
