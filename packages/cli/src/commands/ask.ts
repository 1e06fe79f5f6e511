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
import { continuationOf, replacementOf } from "../reply-printer.ts"
import { loadSettings } from "../settings.ts"
import { readStdin } from "../stdin.ts"

/**
 * Prints an agent's reply. A terminal shows the reply as it grows. A pipe gets it once, at the end, since text that is
 * printed early may yet be rewritten.
 */
const printReply = <E, R>(updates: Stream.Stream<Agent.Update, E, R>) => {
  const isLive = process.stdout.isTTY
  let reply = ""
  let printed = ""
  return Stream.runForEach(updates, (update) => {
    const isExact = update.source === "record"
    const more = !isLive
      ? ""
      : isExact
        ? replacementOf(printed, update.reply, process.stdout)
        : continuationOf(reply, update.reply)
    printed += more
    reply = update.reply
    return write(more)
  }).pipe(
    Effect.ensuring(Effect.suspend(() => (reply === "" ? Effect.void : Effect.ignore(print(isLive ? "" : reply))))),
  )
}

export const ask = Command.make(
  "ask",
  {
    id: flags.name,
    prompt: Argument.String("prompt").pipe(
      Argument.withDescription("What to ask; it may have several lines (default: stdin)"),
      Argument.optional,
    ),
    readOn: flags.toggle("continue", "Send no prompt: read on after an approval, and print the turn's whole reply"),
    timeout: flags.duration("timeout", "Give up after this long (default 10m)"),
    quiet: flags.duration(
      "quiet",
      "How long the agent must stay idle to be done, if its record does not say (default 1s)",
    ),
    screen: flags.toggle("screen", "Take the reply as it is drawn, where the agent's record cannot be reached"),
    stream: flags.toggle("stream", "Print each step of the reply as a JSON line"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ id, prompt: given, readOn, stream, json, ...rest }) {
    if (readOn && Option.isSome(given)) return yield* usageError("--continue takes no prompt")
    if (!readOn && Option.isNone(given) && process.stdin.isTTY)
      return yield* usageError("give a prompt, or pipe one in")
    const options = { ...rest, profiles: (yield* loadSettings).profiles }
    const updates = readOn
      ? Agent.readOn(id, options)
      : Agent.ask(id, Option.isSome(given) ? given.value : yield* readStdin, options)
    if (stream) return yield* Stream.runForEach(updates, printJson)
    if (!json) return yield* printReply(updates)
    yield* Stream.runForEach(updates, ({ agent, state, reply, source, conversation, done }) =>
      done ? printJson({ agent, state, reply, source, conversation }) : Effect.void,
    )
  }, withSessions),
).pipe(
  Command.withDescription("Prompt the coding agent in a session, and print its reply"),
  Command.withExamples([
    { command: "ptyard ask claude 'Why does the build fail?'" },
    { command: "ptyard ask claude --continue" },
  ]),
)
