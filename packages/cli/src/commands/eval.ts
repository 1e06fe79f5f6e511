import { Sessions } from "@ptyard/core"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { withSessions } from "../connection.ts"
import { onEachHost, prefixed } from "../each-session.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, printJson, write } from "../output.ts"
import { readStdin } from "../stdin.ts"

export const evaluate = Command.make(
  "eval",
  {
    id: flags.name,
    text: Argument.String("text").pipe(
      Argument.withDescription(
        "The text as you would type it, in one argument; it may have several lines (default: stdin)",
      ),
      Argument.optional,
    ),
    prompt: flags.text("prompt", "TEXT", "What the REPL shows when it is ready, such as '>>> '"),
    continuation: flags.maybe(
      flags.text("continuation", "TEXT", "What the REPL shows when it wants more, if that is unusual"),
    ),
    quiet: flags.duration("quiet", "For a REPL that cannot be seen to read: how long it must be quiet at a prompt"),
    timeout: flags.duration("timeout", "Interrupt the REPL after this long (default: no limit)"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ id, text: given, json, ...options }) {
    if (Option.isNone(given) && process.stdin.isTTY) return yield* usageError("give the text, or pipe it in")
    const text = Option.isSome(given) ? given.value : yield* readStdin
    const sessions = yield* Sessions
    yield* onEachHost(id, (each, among) => {
      const print = (output: string) => write(prefixed(output === "" ? "" : `${output.replace(/\n$/, "")}\n`, among))
      return sessions.eval({ ...options, id: each, text }).pipe(
        Effect.tapErrorTag("ExecFailed", ({ output }) => (json ? Effect.void : Effect.ignore(print(output)))),
        Effect.flatMap(({ output }) =>
          ignoringClosedPipe(json ? printJson({ output, host: among.host }) : print(output)),
        ),
      )
    })
  }, withSessions),
).pipe(
  Command.withDescription("Give text to the REPL in a session, and print its answer"),
  Command.withExamples([{ command: "ptyard eval python '2 ** 10' --prompt '>>> '" }]),
)
