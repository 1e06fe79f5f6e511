// Flags and arguments that several commands share.
import { maxDimension } from "@ptyard/core/internal/terminal"
import { notADuration, parseDuration, parseSize } from "@ptyard/core/internal/text"
import * as Argument from "effect/cli/Argument"
import * as Flag from "effect/cli/Flag"
import * as Option from "effect/Option"
import { constants } from "node:os"
import { parseDate } from "./logs/date.ts"

/**
 * A boolean flag. Without `withOptionalValue`, the parser would take a `yes`, `n` or `1` that follows the flag as its
 * value.
 */
export const toggle = (name: string, description: string): Flag.Flag<boolean> =>
  Flag.Boolean(name).pipe(
    Flag.withDescription(description),
    Flag.withoutNegation,
    Flag.withOptionalValue("true"),
    Flag.withDefault(false),
  )

const freeText = new Set([
  "--text",
  "--regex",
  "--ignore",
  "--until",
  "--input",
  "--title",
  "--prompt",
  "--continuation",
])

/**
 * Joins flags to their values with `=` where the parser would go wrong: before text that may begin with `-`, and in
 * `-n20`, which it would read as three flags.
 */
export const withValuesAttached = (args: ReadonlyArray<string>): Array<string> => {
  const all = [...args]
  for (let at = 0; at < all.length && all[at] !== "--"; at++) {
    const [flag = "", value = "--"] = all.slice(at, at + 2)
    if (freeText.has(flag) && value !== "--") all.splice(at, 2, `${flag}=${value}`)
    const [, toggles, digits] = /^-(f?)n(\d+)$/.exec(flag) ?? []
    if (digits) all.splice(at, 1, ...(toggles ? ["-f"] : []), `-n=${digits}`)
  }
  return all
}

/** Makes a flag optional, as `undefined`. */
export const maybe = <A>(flag: Flag.Flag<A>): Flag.Flag<A | undefined> =>
  Flag.map(Flag.optional(flag), Option.getOrUndefined)

export const text = (name: string, metavar: string, description: string): Flag.Flag<string> =>
  Flag.String(name).pipe(Flag.withMetavar(metavar), Flag.withDescription(description))

/** A flag whose value `parse` reads. `expected` completes "Expected: …" when it cannot. */
export const parsed = <A>(
  flag: Flag.Flag<string>,
  parse: (text: string) => A | undefined,
  expected: (text: string) => string,
) => Flag.filterMap(flag, (given) => Option.fromUndefinedOr(parse(given)), expected)

/** An optional flag for a duration, whose value is in milliseconds. */
export const duration = (name: string, description: string): Flag.Flag<number | undefined> =>
  maybe(parsed(text(name, "DURATION", description), parseDuration, (given) => `a duration (${notADuration(given)})`))

/** Where a log is to begin: a number of milliseconds ago, or a date. */
export const since = maybe(
  parsed(
    text("since", "WHEN", "Only what was printed since this long ago, or since this date"),
    (given) => parseDuration(given) ?? parseDate(given),
    () => 'a duration such as 10m, or a date such as 2026-03-01 or "2026-03-01 14:30"',
  ),
)

export const count = (name: string, description: string): Flag.Flag<number> =>
  parsed(
    text(name, "N", description),
    (given) => (/^\d{1,15}$/.test(given) ? Number(given) : undefined),
    () => "a whole number",
  )

export const sizeExpected = `a size such as 120x40, columns first, from 2x1 to ${maxDimension}x${maxDimension}`

export const validSize = (given: string) => {
  const size = parseSize(given)
  return size && size.cols >= 2 && size.rows >= 1 && Math.max(size.cols, size.rows) <= maxDimension ? size : undefined
}

export const size = maybe(
  parsed(text("size", "COLSxROWS", "The terminal's size (default 80x24)"), validSize, () => sizeExpected),
)

const signalName = (given: string) =>
  Object.entries(constants.signals).find(([name, number]) =>
    [name, name.slice(3), String(number)].includes(given.toUpperCase()),
  )?.[0]

export const signal = (description: string): Flag.Flag<string | undefined> =>
  maybe(
    parsed(text("signal", "SIGNAL", description), signalName, () => "a signal, such as TERM, SIGHUP or 9").pipe(
      Flag.withAlias("s"),
    ),
  )

export const json = toggle("json", "Print JSON")

export const cwd = maybe(text("cwd", "FOLDER", "The working folder (default: this one)"))

export const env = parsed(
  text("env", "KEY=VALUE", "Set a variable; may be repeated").pipe(Flag.withAlias("e")),
  (given) => {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(given) ?? []
    return key === undefined ? undefined : ([key, value] as const)
  },
  () => "KEY=VALUE",
).pipe(
  Flag.atLeast(0),
  Flag.map((pairs) => Object.fromEntries(pairs)),
)

export const detachKey = maybe(
  text("detach-key", "KEY", "The key that detaches (default: $PTYARD_DETACH_KEY, or C-\\)"),
).pipe(Flag.map((given) => given ?? (process.env.PTYARD_DETACH_KEY || undefined)))

export const name = Argument.String("name").pipe(Argument.withDescription("A session's name or id"))

export const names = (min: number, description = "Sessions, by name or id, or STACK/ for all of a stack") =>
  Argument.String("name").pipe(Argument.withDescription(description), Argument.variadic({ min }))

export const argv = (min: number, description: string) =>
  Argument.String("command").pipe(Argument.withDescription(description), Argument.variadic({ min }))

export const shared = toggle("shared", "Also end the shared servers that it started, such as tmux's")

/** The sessions to end, and how. */
export const stopping = {
  names: names(1),
  signal: signal("The first signal (default: as in its stack file, else TERM, and HUP for interactive shells)"),
  grace: duration("grace", "How long until SIGKILL (default: as in its stack file, else 10s)"),
  json,
}
