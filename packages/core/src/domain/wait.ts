import * as Duration from "effect/Duration"
import * as Schema from "effect/Schema"
import { optional, optionalKey } from "effect/Schema"
import { Time } from "./basics.ts"
import { ActivityState } from "./info.ts"

/** A regular expression, or a string. */
export const Pattern = Schema.Union([Schema.String, Schema.RegExp])

const kinds = ["text", "regex", "idle", "settled", "exit", "ready", "attention", "activity"] as const

/** Something to wait for. `screen: true` looks at the screen as it is, instead of at what was printed. */
export type Condition =
  | { readonly text: string; readonly screen?: boolean | undefined }
  | { readonly regex: string | RegExp; readonly screen?: boolean | undefined }
  | { readonly idle: Duration.Input }
  | {
      readonly settled: Duration.Input
      /** Text that may change without counting as change. */
      readonly ignore?: ReadonlyArray<string | RegExp> | undefined
      /** Rows that may change, from 0 at the top or from -1 at the bottom. */
      readonly ignoreRows?: ReadonlyArray<number> | undefined
    }
  | { readonly exit: true }
  | { readonly ready: true }
  | { readonly attention: true }
  /** One of these states, entered since the last `send` or `keys`. */
  | { readonly activity: ReadonlyArray<ActivityState> }

/** One struct, since a union would take a condition of two kinds for one of them, and drop the other. */
export const Condition = Schema.Struct({
  text: optionalKey(Schema.String),
  regex: optionalKey(Pattern),
  screen: optional(Schema.Boolean),
  idle: optionalKey(Time),
  settled: optionalKey(Time),
  ignore: optional(Schema.Array(Pattern)),
  ignoreRows: optional(Schema.Array(Schema.Int)),
  exit: optionalKey(Schema.Literal(true)),
  ready: optionalKey(Schema.Literal(true)),
  attention: optionalKey(Schema.Literal(true)),
  activity: optionalKey(
    Schema.Array(ActivityState).check(Schema.isMinLength(1, { message: "name at least one state" })),
  ),
}).pipe(
  Schema.refine((given): given is Condition => kinds.filter((kind) => kind in given).length === 1, {
    message: `a condition needs exactly one of ${kinds.join(", ")}`,
  }),
)

export const defaultWaitMs = 30_000

/** How long a wait may take, in milliseconds. */
export const timeoutOf = (wait: {
  conditions: ReadonlyArray<Condition>
  timeout?: Duration.Input | undefined
}): number =>
  Duration.toMillis(
    wait.timeout ?? (wait.conditions.every((condition) => "exit" in condition) ? Infinity : defaultWaitMs),
  )

/** The condition that was met. */
export const Match = Schema.Struct({
  /** Its place among the conditions given. */
  index: Schema.Int,
  kind: Schema.Literals(kinds),
  /** Where in the output it was met. Give it as `after` to wait for the next one. */
  offset: Schema.Int,
  /** The matched text, the evidence of attention, or the state of activity; else empty. */
  text: Schema.String,
  /** A regex's groups, from the first; null for one that took no part. */
  groups: Schema.Array(Schema.NullOr(Schema.String)),
  named: Schema.Record(Schema.String, Schema.NullOr(Schema.String)),
  /** Set when `kind` is `exit`, unless the code is not known. */
  exitCode: Schema.NullOr(Schema.Int),
  /** If it was asked for: the output from the start of the search up to the match, without echo. */
  before: optionalKey(Schema.String),
  /** `before` had more than 8 million characters, and is the end of those. */
  truncated: optionalKey(Schema.Boolean),
})
export type Match = typeof Match.Type
