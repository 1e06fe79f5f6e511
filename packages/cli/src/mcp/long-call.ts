// What a call that may take minutes needs: progress for the client, and an end when the client has gone.
import { Sessions } from "@ptyard/core"
import { shortened } from "@ptyard/core/internal/text"
import { McpRequestContext } from "effect/ai/McpSchema"
import { McpServer } from "effect/ai/McpServer"
import * as Effect from "effect/Effect"
import { ToolFailure } from "./schema.ts"

/**
 * How long calls may go on after stdin has closed. The delay lets a script pipe in quick calls and still get their
 * answers.
 */
const closingGrace = "1 second"

const inputClosed = Effect.callback<void>((resume) => {
  const closed = () => resume(Effect.void)
  if (process.stdin.readableEnded) return closed()
  process.stdin.once("end", closed).setMaxListeners(0)
  return Effect.sync(() => {
    process.stdin.off("end", closed)
  })
}).pipe(
  Effect.andThen(Effect.sleep(closingGrace)),
  Effect.andThen(Effect.fail(new ToolFailure({ message: "the server's input was closed" }))),
)

/** Sends `status` each second, if the client has asked for progress. It counts seconds, since no total is known. */
const reportProgress = Effect.fnUntraced(function* <R>(status: Effect.Effect<string, unknown, R>) {
  const progressToken = (yield* McpRequestContext).requestMetadata?.progressToken
  if (typeof progressToken !== "string" && typeof progressToken !== "number") return yield* Effect.never
  const { notifications } = yield* McpServer
  for (let progress = 1; ; progress++) {
    yield* Effect.sleep("1 second")
    const message = shortened(yield* Effect.orElseSucceed(status, () => ""), 200)
    yield* Effect.ignore(notifications["notifications/progress"]({ progressToken, progress, message }))
  }
})

/** Runs `work`, reports `status` as its progress, and fails soon after the client has gone. */
export const longCall = <A, E, R, S>(work: Effect.Effect<A, E, R>, status: Effect.Effect<string, unknown, S>) =>
  work.pipe(Effect.raceFirst(inputClosed), Effect.raceFirst(reportProgress(status)))

/** What a tool that makes a `longCall` depends on. */
export const longCallDependencies = [McpRequestContext, McpServer, Sessions]

/** The last row of a session's screen that has text. */
export const lastRowOf = (id: string) =>
  Sessions.use((sessions) => Effect.map(sessions.screen({ id }), ({ text }) => text.trim().split("\n").at(-1) ?? ""))
