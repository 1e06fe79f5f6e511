import { type ExecRequest, Sessions } from "@ptyard/core"
import { shellWord } from "@ptyard/core/internal/text"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { fstatSync, readSync } from "node:fs"
import { withSessions } from "../connection.ts"
import { type HostContext, onEachHost, prefixed } from "../each-session.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, printJson, warn, write } from "../output.ts"
import { readStdin } from "../stdin.ts"

const stdinRefusal =
  "the command waits for input, and exec does not pass its stdin on; it was interrupted. Put the input in the command, as a here-document; or add </dev/null to let a person answer"

/** Set once a byte has been taken from stdin, so that the same command on another host is refused too. */
let hadInput = false

/** Whether stdin has data now. This takes a byte of that data. */
const hasInput = (): boolean => {
  try {
    // Opening `process.stdin` makes a pipe non-blocking, so an empty one fails with EAGAIN.
    hadInput ||= readSync(process.stdin.fd, Buffer.alloc(1)) > 0
  } catch {
    return false
  }
  return hadInput
}

/**
 * Fails if the command keeps waiting for input while stdin has some, which was then meant for the command. Until then
 * stdin is left alone, since it may belong to a loop or a script around `exec`.
 */
const refuseStdin = Effect.fnUntraced(function* ({ id, command }: ExecRequest) {
  // A terminal and /dev/null are character devices.
  if (fstatSync(0).isCharacterDevice()) return yield* Effect.never
  const sessions = yield* Sessions
  const text = command.replaceAll("\r\n", "\n")
  for (let wasReading = false; ;) {
    yield* Effect.sleep("1 second")
    const last = (yield* Effect.orElseSucceed(sessions.commands({ id }), () => [])).at(-1)
    const isReading = last?.isReading === true && text.includes(last.command)
    if (wasReading && isReading && hasInput()) return yield* usageError(stdinRefusal)
    wasReading = isReading
  }
})

const runIn = Effect.fnUntraced(function* (request: ExecRequest, json: boolean, among: HostContext) {
  const result = yield* Effect.raceFirst((yield* Sessions).exec(request), refuseStdin(request)).pipe(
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
      Argument.withDescription("As you would type it, in one argument; it may have several lines (default: stdin)"),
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
