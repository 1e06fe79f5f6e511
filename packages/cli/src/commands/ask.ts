import { Agent } from "@ptyard/core"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { withSessions } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson, write } from "../output.ts"
import { readStdin } from "../stdin.ts"

/** What is printed cannot be taken back, so text that the agent rewrote is printed again from its line's start. */
const textOf = ({ reply, delta, retract }: Agent.Update) =>
  retract === 0 ? delta : `\n${reply.slice(reply.slice(0, reply.length - delta.length).lastIndexOf("\n") + 1)}`

export const ask = Command.make(
  "ask",
  {
    id: flags.name,
    prompt: Argument.String("prompt").pipe(
      Argument.withDescription("What to ask; it may have several lines (default: stdin)"),
      Argument.optional,
    ),
    timeout: flags.duration("timeout", "Give up after this long (default 10m)"),
    quiet: flags.duration("quiet", "How long the agent must stay idle to be done (default 1s)"),
    stream: flags.toggle("stream", "Print each step of the reply as a JSON line"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ id, prompt: given, stream, json, ...options }) {
    if (Option.isNone(given) && process.stdin.isTTY) return yield* usageError("give a prompt, or pipe one in")
    const prompt = Option.isSome(given) ? given.value : yield* readStdin
    if (stream) return yield* Stream.runForEach(Agent.ask(id, prompt, options), printJson)
    if (json) return yield* printJson(yield* Agent.answer(id, prompt, options))
    let begun = false
    yield* Stream.runForEach(Agent.ask(id, prompt, options), (update) => {
      begun ||= update.delta !== ""
      return write(textOf(update))
    }).pipe(Effect.ensuring(Effect.suspend(() => (begun ? Effect.ignore(print("")) : Effect.void))))
  }, withSessions),
).pipe(
  Command.withDescription("Prompt the coding agent in a session, and print its reply as it forms"),
  Command.withExamples([{ command: "ptyard ask claude 'Why does the build fail?'" }]),
)
