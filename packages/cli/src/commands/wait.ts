import { ActivityState, type Condition, Sessions } from "@ptyard/core"
import { didYouMean, printable } from "@ptyard/core/internal"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson } from "../output.ts"

const statesIn = (list: string) =>
  Effect.forEach(list.split(","), (word) => {
    const { literals } = ActivityState
    const state = literals.find((known) => known === word.trim())
    const hint = didYouMean(word, literals) || `; the states are ${literals.join(", ")}`
    return state ? Effect.succeed(state) : Effect.fail(usageError(`unknown state "${printable(word)}"${hint}`))
  })

export const wait = Command.make(
  "wait",
  {
    id: flags.name,
    text: flags.maybe(flags.text("text", "TEXT", "Until it prints this, after the last send or keys")),
    regex: flags.maybe(flags.text("regex", "REGEX", "The same for a regular expression")),
    idle: flags.duration("idle", "Until it has printed nothing for this long"),
    settled: flags.duration("settled", "Until its screen has not changed for this long, spinners and clocks aside"),
    exit: flags.toggle("exit", "Until it exits; then exit with its code"),
    ready: flags.toggle("ready", "Until the supervisor finds it ready"),
    attention: flags.toggle("attention", "Until it needs a person"),
    activity: flags.maybe(
      flags.text(
        "activity",
        "STATES",
        "Until it enters one of these, with commas between: idle, working, blocked, done, error",
      ),
    ),
    screen: flags.toggle("screen", "Match what is on the screen now"),
    after: flags.maybe(flags.count("after", "Match output past this offset, from an earlier --json")),
    ignore: flags.text("ignore", "REGEX", "For --settled: text that may change; may be repeated").pipe(Flag.atLeast(0)),
    ignoreRows: Flag.Int("ignore-row").pipe(
      Flag.withDescription("For --settled: a row that may change, from 0 at the top or -1 at the bottom"),
      Flag.atLeast(0),
    ),
    timeout: flags.duration("timeout", "Give up after this long (default 30s; none for --exit)"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({
    id,
    text,
    regex,
    idle,
    settled,
    screen,
    ignore,
    ignoreRows,
    after,
    timeout,
    ...given
  }) {
    const conditions: Array<Condition> = [
      text !== undefined && { text, screen },
      regex !== undefined && { regex, screen },
      idle !== undefined && { idle },
      settled !== undefined && { settled, ignore, ignoreRows },
      given.exit && { exit: true as const },
      given.ready && { ready: true as const },
      given.attention && { attention: true as const },
      given.activity !== undefined && { activity: yield* statesIn(given.activity) },
    ].filter((condition) => condition !== false)
    if (conditions.length !== 1) {
      return yield* usageError(
        "give one of --text, --regex, --idle, --settled, --exit, --ready, --attention and --activity",
      )
    }
    if ((screen || after !== undefined) && text === undefined && regex === undefined) {
      return yield* usageError("--screen and --after go with --text or --regex")
    }
    if (ignore.length + ignoreRows.length > 0 && settled === undefined) {
      return yield* usageError("--ignore and --ignore-row go with --settled")
    }
    const match = yield* (yield* Sessions).wait({ id, conditions, after, timeout })
    if (given.json) yield* printJson(match)
    else if (match.kind === "regex" || match.kind === "attention" || match.kind === "activity")
      yield* print(match.text.split("\n").map(printable).join("\n"))
    if (match.kind === "exit") return yield* new Finished({ exitCode: match.exitCode ?? 1 })
  }, withSessions),
).pipe(
  Command.withDescription("Wait for text, quiet, readiness or the exit of a session"),
  Command.withExamples([{ command: "ptyard wait api --text 'listening on' --timeout 1m" }]),
)
