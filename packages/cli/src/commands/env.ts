import { Sessions } from "@ptyard/core"
import { isUp, ownStack } from "@ptyard/core/internal/sessions"
import { shellWord } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag, withSessions } from "../connection.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { printJson, write } from "../output.ts"
import { findStack } from "../selection.ts"
import { runCommand } from "../stack/run-command.ts"

const variablesHere = Effect.fnUntraced(function* (name: string) {
  const sessions = yield* Sessions
  const running = (yield* findStack(name)).filter(isUp)
  const stacks = [...new Set(running.map(({ stack }) => stack))]
  if (!running[0])
    return yield* new Finished({
      exitCode: 3,
      message: name === ownStack ? "no stack is up here" : `${name} is not up`,
    })
  if (stacks.length > 1)
    return yield* usageError(`several stacks are up here; choose one with --stack: ${stacks.join(", ")}`)
  return yield* sessions.stackEnv({ id: running[0].id })
}, withSessions)

export const env = Command.make(
  "env",
  {
    stack: flags.maybe(flags.text("stack", "STACK", "The stack (default: the one that this folder is in)")),
    json: flags.json,
    argv: flags.argv(0, "A program to run with the variables, after --"),
  },
  Effect.fnUntraced(function* ({ stack, json, argv }) {
    yield* refuseHostFlag("env")
    if (json && argv.length > 0) return yield* usageError("--json goes with no command")
    const variables = yield* variablesHere(stack ?? ownStack)
    if (argv.length > 0) return yield* new Finished({ exitCode: yield* runCommand(argv, variables) })
    if (json) return yield* printJson(variables)
    const unfit = Object.keys(variables).find((name) => !/^[A-Za-z_]\w*$/.test(name))
    if (unfit !== undefined)
      return yield* new Finished({
        exitCode: 1,
        message: `a shell has no variable "${unfit}"; use env -- CMD, or --json`,
      })
    yield* write(
      Object.entries(variables)
        .map(([name, value]) => `export ${name}=${shellWord(value)}\n`)
        .join(""),
    )
  }),
).pipe(
  Command.withDescription("Print the running stack's variables for a shell's eval, or run a command with them"),
  Command.withExamples([{ command: "ptyard env -- npm test" }]),
)
