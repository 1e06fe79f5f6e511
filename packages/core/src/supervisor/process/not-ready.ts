import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { logLines } from "../../client/log-lines.ts"
import type { SessionsApi } from "../../domain/sessions.ts"
import { shortened } from "../../text/printable.ts"
import type { StackNotReady } from "../api.ts"

/** How much of a process's last output an error shows. */
const tail = { lines: 20, bytes: 64 * 1024, lineLength: 500 }

/**
 * A process did not become ready: it `failed`, or the `timeout` of its start ran out. `output` has its last lines, and
 * `message` has both the cause and those lines.
 */
export class ProcessNotReady extends Schema.TaggedError<ProcessNotReady>()("ProcessNotReady", {
  process: Schema.String,
  reason: Schema.Literals(["failed", "timeout"]),
  exitCode: Schema.NullOr(Schema.Int),
  output: Schema.String,
  message: Schema.String,
}) {}

/** Fails with what the process has printed, since its session is about to be removed. */
export const failWithOutput = Effect.fnUntraced(function* (sessions: SessionsApi, error: StackNotReady) {
  const { id, process, reason } = error
  const { exitCode } = yield* Effect.orElseSucceed(sessions.get({ id }), () => ({ exitCode: null }))
  const lines = yield* logLines(sessions.logs({ id, lastBytes: tail.bytes })).pipe(
    Stream.filter(({ kind, text }) => kind === "output" && text.trim() !== ""),
    Stream.takeRight(tail.lines),
    Stream.map(({ text }) => shortened(text, tail.lineLength + 1)),
    Stream.runCollect,
    Effect.orElseSucceed(() => []),
  )
  const shown = lines.length === 0 ? [] : ["Its last output:", ...lines.map((line) => `  ${line}`)]
  const message = [error.message, ...shown].join("\n")
  return yield* new ProcessNotReady({ process, reason, exitCode, output: lines.join("\n"), message })
})
