import { Sessions } from "@ptyard/core"
import * as Redacted from "effect/Redacted"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { withSessions } from "../connection.ts"
import { onEachHost } from "../each-session.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { readStdin } from "../stdin.ts"

/** Longer text goes in pieces, each when the session's input queue has room. */
const piece = /[^]{1,262144}/gu
const untilRoom = Schedule.spaced("50 millis").pipe(Schedule.upTo({ duration: "10 seconds" }))

/** A line end on stdin is pressed as Enter, as it is without `--secret`. */
const sendSecret = Effect.fnUntraced(function* (name: string, enter: boolean, timeout: number | undefined) {
  const sessions = yield* Sessions
  const text = (yield* readStdin).replace(/^\ufeff/, "")
  const line = text.replace(/[\r\n]+$/, "")
  if (line === "") return yield* usageError("the secret on stdin is empty")
  yield* onEachHost(name, (id) =>
    sessions.sendSecret({ id, secret: Redacted.make(line), enter: enter || line !== text, timeout }),
  )
})

export const send = Command.make(
  "send",
  {
    id: flags.name,
    text: Argument.String("text").pipe(Argument.withDescription("Typed literally (default: stdin)"), Argument.optional),
    enter: flags.toggle("enter", "Press Enter afterwards"),
    paste: flags.toggle("paste", "Send it as a paste, bracketed if the program asked for that"),
    secret: flags.toggle("secret", "Type the line on stdin only once the program reads without echo, or else fail"),
    timeout: flags.duration("timeout", "With --secret: give up after this long (default 30s)"),
  },
  Effect.fnUntraced(function* ({ enter, paste, secret, timeout, ...given }) {
    if (secret && (Option.isSome(given.text) || paste || process.stdin.isTTY))
      return yield* usageError("--secret takes its text from a pipe or a file, since arguments and typing can be seen")
    if (secret) return yield* sendSecret(given.id, enter, timeout)
    if (timeout !== undefined) return yield* usageError("--timeout goes with --secret")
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
