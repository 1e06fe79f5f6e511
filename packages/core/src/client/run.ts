// A job from its start to its exit, in one call.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { BorrowsChunks } from "../buffer/output-buffer.ts"
import { Time } from "../domain/basics.ts"
import { ExecFailed, type OutputLost, Unreachable } from "../domain/errors.ts"
import { CreateRequest } from "../domain/requests.ts"
import type { CreateError, LookupError } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { makeOutputText } from "../terminal/lines/output-text.ts"
import { formatDuration } from "../text/units.ts"
import type { Session } from "./session.ts"

const mebibyte = 1024 * 1024

/** The range of `maxOutputBytes`. A string holds little more than 512 million characters. */
const OutputLimit = Schema.Int.check(
  Schema.isBetween({ minimum: 1, maximum: 500 * mebibyte }, { message: "an output limit is from 1 byte to 500 MiB" }),
)

const { hold: _hold, pending: _pending, owned: _owned, state: _state, stack: _stack, ...fields } = CreateRequest.fields

/** A job to run. */
export const RunRequest = Schema.Struct({
  ...fields,
  command: Schema.String,
  /** After this long the job is stopped, and the call fails with its output so far. Default: no limit. */
  timeout: Schema.optional(Time),
  /** Of a longer output, only the end is kept. Default: 64 MiB. */
  maxOutputBytes: Schema.optional(OutputLimit),
})
export type RunRequest = typeof RunRequest.Type

/** How a job has ended. */
export interface RunResult {
  /** All that it printed, errors included, as plain text with `\n` for line ends. */
  readonly output: string
  /** 128 + the signal's number after a signal. */
  readonly exitCode: number
  readonly signal: string | null
  /** It printed more than `maxOutputBytes`, and `output` is the end of that. */
  readonly truncated: boolean
}

/** How running a job can fail. An exit code other than 0 is no failure. */
export type RunError = CreateError | LookupError | ExecFailed | OutputLost

/** On a terminal, programs such as git would wait in a pager for someone to press a key. */
export const withoutPagers = { PAGER: "cat", GIT_PAGER: "cat", MANPAGER: "cat" }

const validate = validator(RunRequest)

export const runJob = Effect.fnUntraced(function* <R>(
  request: RunRequest,
  spawn: (request: CreateRequest) => Effect.Effect<Session, CreateError, R>,
) {
  const { timeout = Infinity, maxOutputBytes = 64 * mebibyte, ...create } = yield* validate(request)
  const session = yield* spawn({ log: false, ...create, env: { ...withoutPagers, ...create.env }, hold: true })
  const text = makeOutputText(maxOutputBytes)
  const ended = yield* Stream.runForEach(session.output, (data) => Effect.sync(() => text.push(data))).pipe(
    Effect.provideService(BorrowsChunks, true),
    Effect.andThen(session.awaitExit),
    Effect.timeoutOption(timeout),
  )
  const { output, truncated } = text.finish()
  if (Option.isNone(ended)) {
    const message = `"${create.command}" timed out after ${formatDuration(Duration.toMillis(timeout))}, and was stopped`
    const { text: screen } = yield* session.screen
    return yield* new ExecFailed({ id: session.id, reason: "timeout", output, exitCode: null, screen, message })
  }
  const { exitCode, signal } = ended.value
  if (exitCode === null)
    return yield* new Unreachable({
      message: `"${create.command}" has ended, but its exit code was lost with the keeper`,
    })
  return { output, exitCode, signal, truncated } satisfies RunResult
})
