import * as Schema from "effect/Schema"
import { Time } from "./basics.ts"

const { optional } = Schema

/** A regular expression, or its source. */
const Pattern = Schema.Union([Schema.String, Schema.RegExp])

/** Something to wait for. `screen: true` looks at the screen as it is, instead of at what was printed. */
export const Condition = Schema.Union([
  Schema.Struct({ text: Schema.String, screen: optional(Schema.Boolean) }),
  Schema.Struct({ regex: Pattern, screen: optional(Schema.Boolean) }),
  Schema.Struct({ idle: Time }),
  Schema.Struct({
    settled: Time,
    /** Text that may change without counting as change. */
    ignore: optional(Schema.Array(Pattern)),
    /** Rows that may, from 0 at the top or from -1 at the bottom. */
    ignoreRows: optional(Schema.Array(Schema.Int)),
  }),
  Schema.Struct({ exit: Schema.Literal(true) }),
  Schema.Struct({ ready: Schema.Literal(true) }),
  Schema.Struct({ attention: Schema.Literal(true) }),
])
export type Condition = typeof Condition.Type

/** The condition that was met. */
export const Match = Schema.Struct({
  /** Its place among the conditions given. */
  index: Schema.Int,
  kind: Schema.Literals(["text", "regex", "idle", "settled", "exit", "ready", "attention"]),
  /** Where in the output it was met. Give it as `after` to wait for the next one. */
  offset: Schema.Int,
  /** The matched text, or the evidence of attention; else empty. */
  text: Schema.String,
  /** A regex's groups, from the first; null for one that took no part. */
  groups: Schema.Array(Schema.NullOr(Schema.String)),
  named: Schema.Record(Schema.String, Schema.NullOr(Schema.String)),
  /** Set when `kind` is `exit`. */
  exitCode: Schema.NullOr(Schema.Int),
})
export type Match = typeof Match.Type
