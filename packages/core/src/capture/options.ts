import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { Time } from "../domain/basics.ts"
import type { OutputLost, WaitFailed } from "../domain/errors.ts"
import { CreateRequest } from "../domain/requests.ts"
import type { CreateError, InputError } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"

/** What to capture, and when to end. */
export interface Options extends Pick<CreateRequest, "command" | "args" | "cwd" | "env" | "size"> {
  /** A session, or its id or name, to capture instead of starting a program. It is left running. */
  readonly session?: { readonly id: string } | string | undefined
  /** The pause before the first input. Default: none. */
  readonly warmup?: Duration.Input | undefined
  /** Typed in turn. A trailing `\r` is sent apart, as the Enter key. */
  readonly inputs?: ReadonlyArray<string> | undefined
  /** The pause between inputs. Default: 100 ms. */
  readonly stepDelay?: Duration.Input | undefined
  /** The time between frames. Default: 150 ms. */
  readonly snapshotInterval?: Duration.Input | undefined
  /** End after this long without output. Default: 2 seconds, but none with `until` or `settled`. */
  readonly idle?: Duration.Input | undefined
  /** End when the screen has not changed for this long, spinners and clocks aside. */
  readonly settled?: Duration.Input | undefined
  /** End when the program prints this, after the last input. */
  readonly until?: string | RegExp | undefined
  /** End this long after the start, whatever happens. Default: 60 seconds. */
  readonly maxDuration?: Duration.Input | undefined
  /** When this completes the capture ends as `cancelled`, and still gives its last frame. */
  readonly cancel?: Effect.Effect<unknown> | undefined
  /** How much of the output's tail `raw` holds. Defaults: 2 MiB, and 64 MiB in the last frame. */
  readonly maxRawBytes?: number | undefined
  readonly maxFinalRawBytes?: number | undefined
}

/** Why a capture ended. */
export type Reason = "idle" | "settled" | "matched" | "exited" | "timeout" | "cancelled"

/** The output up to one moment. */
export interface Frame {
  /** All output so far, escapes intact; only its tail if `truncated`. */
  readonly raw: string
  /** What is new since the frame before. */
  readonly delta: string
  /** The rendered screen. */
  readonly text: string
  readonly elapsedMs: number
  readonly truncated: boolean
  /** Null but in the last frame. */
  readonly reason: Reason | null
  /** Null unless this is the last frame and the program had ended by itself. */
  readonly exitCode: number | null
}

/** How a capture can fail. Running out of time is a reason, not a failure. */
export type CaptureError = OutputLost | CreateError | InputError | WaitFailed

const time = Schema.optional(Time)
const mebibyte = 1024 * 1024
// V8 cannot make a string of 512 Mi characters.
const cap = Schema.optional(Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 500 * mebibyte })))

const validate = validator(
  Schema.Struct({
    warmup: time,
    inputs: Schema.optional(Schema.Array(Schema.String)),
    stepDelay: time,
    snapshotInterval: time,
    idle: time,
    settled: time,
    until: Schema.optional(Schema.Union([Schema.String, Schema.RegExp])),
    maxDuration: time,
    maxRawBytes: cap,
    maxFinalRawBytes: cap,
    session: Schema.optional(Schema.Unknown),
    cancel: Schema.optional(Schema.Unknown),
    ...Struct.pick(CreateRequest.fields, ["command", "args", "cwd", "env", "size"]),
  }).check(
    Schema.makeFilter(
      ({ session, command }) =>
        session === undefined || command === undefined || "give a session or a command, not both",
    ),
  ),
)

export const withDefaults = (options: Options) =>
  Effect.map(validate(options), ({ until, settled, ...given }) => ({
    warmup: given.warmup ?? 0,
    inputs: given.inputs ?? [],
    stepDelay: given.stepDelay ?? 100,
    snapshotInterval: given.snapshotInterval ?? 150,
    idle: given.idle ?? (until === undefined && settled === undefined ? 2000 : undefined),
    settled,
    until,
    maxDuration: given.maxDuration ?? 60_000,
    maxRawBytes: given.maxRawBytes ?? 2 * mebibyte,
    maxFinalRawBytes: given.maxFinalRawBytes ?? 64 * mebibyte,
  }))
