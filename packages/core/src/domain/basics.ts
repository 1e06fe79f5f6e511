import * as Duration from "effect/Duration"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as SchemaTransformation from "effect/SchemaTransformation"
import { constants } from "node:os"

/** The most columns, and the most rows, that a session can have. A screen costs 12 bytes a cell. */
export const maxDimension = 1000

const dimension = (minimum: number, what: string) =>
  Schema.Int.check(
    Schema.isBetween(
      { minimum, maximum: maxDimension },
      { message: `a size needs ${minimum} to ${maxDimension} ${what}` },
    ),
  )

/** A terminal's size in character cells. Two columns is the least that holds a wide character. */
export const Size = Schema.Struct({ cols: dimension(2, "columns"), rows: dimension(1, "rows") })
export type Size = typeof Size.Type

/** The size of a session that was given none. */
export const defaultSize: Size = { cols: 80, rows: 24 }

/** How many rows a session keeps above its screen. */
export const ScrollbackRows = Schema.Int.check(
  Schema.isBetween({ minimum: 0, maximum: 50_000 }, { message: "give a number of rows from 0 to 50000" }),
)

const isDurationInput = (value: unknown): value is Duration.Input =>
  // `fromInput` is the validator: it answers None for anything that is not an input.
  value !== undefined && value !== null && Option.isSome(Duration.fromInput(value as Duration.Input))

/** A `Duration.Input`, which crosses a wire as milliseconds. */
export const Time = Schema.Number.pipe(
  Schema.decodeTo(
    Schema.declare(isDurationInput, { expected: 'a duration, such as "2 seconds"' }),
    SchemaTransformation.transform<Duration.Input, number>({
      decode: (millis) => millis,
      encode: (input) => Duration.toMillis(input),
    }),
  ),
)

/** The name of a signal that this system has, such as `SIGTERM`. */
export const Signal = Schema.String.check(
  Schema.makeFilter(
    (name) => Object.hasOwn(constants.signals, name) || `unknown signal "${name}"; use a name such as SIGTERM`,
  ),
)

/** A session's or a stack's name. */
export const Name = Schema.String.check(
  Schema.makeFilter(
    (name) => /^\P{Cc}{1,128}$/u.test(name) || "a name needs 1 to 128 characters, none of them a control character",
  ),
)

/** Environment variables. */
export const Env = Schema.Record(Schema.String, Schema.String)
export type Env = typeof Env.Type

/** The default cap on a session's log. */
export const defaultLogLimit = 16 * 1024 * 1024

const Bound = Schema.NullOr(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0, { message: "a limit is not negative" })))

/** What a child inherits beside its folder and environment. What is left out is as the caller has it. */
export const Inheritance = Schema.Struct({
  umask: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 0o777 }))),
  nice: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: -20, maximum: 20 }))),
  /** The processors that it may use, such as `0-3,8`. Only on Linux. */
  cpus: Schema.optionalKey(Schema.String.check(Schema.isPattern(/^\d[\d,-]*$/))),
  /** The soft and the hard limit on each resource, by the names of `prlimit`, such as `nofile`. Null is unlimited. */
  limits: Schema.optionalKey(Schema.Record(Schema.String, Schema.Tuple([Bound, Bound]))),
})
export type Inheritance = typeof Inheritance.Type

const ReportedColor = Schema.String.check(Schema.isPattern(/^rgb:[\da-f]{1,4}(?:\/[\da-f]{1,4}){2}$/i))

/** A terminal's own colours, as it reports them: `rgb:RRRR/GGGG/BBBB`. */
export const TerminalColors = Schema.Struct({ foreground: ReportedColor, background: ReportedColor })
export type TerminalColors = typeof TerminalColors.Type
