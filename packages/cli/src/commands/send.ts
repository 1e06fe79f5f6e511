import { Sessions } from "@ptyard/core"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { withSessions } from "../connection.ts"
import { onEachHost } from "../each-session.ts"
import * as flags from "../flags.ts"
import { readStdin } from "../stdin.ts"

/** Longer text goes in pieces, each when the session's input queue has room. */
const piece = /[^]{1,262144}/gu
const untilRoom = Schedule.spaced("50 millis").pipe(Schedule.upTo({ duration: "10 seconds" }))

export const send = Command.make(
  "send",
  {
    id: flags.name,
    text: Argument.String("text").pipe(Argument.withDescription("Typed literally (default: stdin)"), Argument.optional),
    enter: flags.toggle("enter", "Press Enter afterwards"),
    paste: flags.toggle("paste", "Send it as a paste, bracketed if the program asked for that"),
  },
  Effect.fnUntraced(function* ({ enter, paste, ...given }) {
    const sessions = yield* Sessions
    const fallback = process.stdin.isTTY && enter ? Effect.succeed("") : readStdin
    const read = yield* Effect.cached(Option.isSome(given.text) ? Effect.succeed(given.text.value) : fallback)
    const sendTo = Effect.fnUntraced(function* (name: string) {
      const { id } = yield* sessions.get({ id: name })
      const text = yield* read
      const pieces = (!paste && text.match(piece)) || [text]
      const longestLine = text.split(/[\r\n]/).reduce((most, line) => Math.max(most, Buffer.byteLength(line)), 0)
      for (const [index, part] of pieces.entries()) {
        yield* sessions
          .send({
            id,
            text: part,
            paste,
            enter: enter && index === pieces.length - 1,
            ...(pieces.length > 1 && { longestLine }),
          })
          .pipe(Effect.retry({ while: (error) => index > 0 && error._tag === "InputQueueFull", schedule: untilRoom }))
      }
    })
    yield* onEachHost(given.id, sendTo)
  }, withSessions),
).pipe(
  Command.withDescription("Type text into a session"),
  Command.withExamples([{ command: "ptyard send shell 'make test' --enter" }]),
)
