import { ActivityState, type Condition, Hosts, type HostStatus, type SessionEvent, Sessions } from "@ptyard/core"
import { monotonicNow } from "@ptyard/core/internal/system"
import { didYouMean, printable } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { withSessions } from "../connection.ts"
import { onEachHost } from "../each-session.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { hostsNow, lookUp } from "../selection.ts"
import { waitForAll, waitForAny, waitForOne } from "../waiting.ts"

const statesIn = (list: string) =>
  Effect.forEach(list.split(","), (word) => {
    const { literals } = ActivityState
    const state = literals.find((known) => known === word.trim())
    const hint = didYouMean(word, literals) || `; the states are ${literals.join(", ")}`
    return state ? Effect.succeed(state) : Effect.fail(usageError(`unknown state "${printable(word)}"${hint}`))
  })

/**
 * Waits for the hosts that `name` needs, and gives what is left of `timeout`. A host that an engine has only just
 * scheduled may not answer yet. A host that never answers fails the wait afterwards.
 */
const awaitHosts = Effect.fnUntraced(function* (name: string, timeout: number | undefined) {
  if (!timeout || (yield* hostsNow).length === 0) return timeout
  const began = yield* monotonicNow
  const areUp = (all: ReadonlyArray<HostStatus>) => {
    const named = all.filter(({ host }) => name.startsWith(`${host}:`))
    return (named.length > 0 ? named : all).every(({ state }) => state === "up")
  }
  // An id needs only the host that has it.
  const listsId = (event: SessionEvent) =>
    event.type === "pty.listed" && event.properties.sessions.some(({ id }) => id === name)
  const enough = Effect.raceFirst(
    Stream.runDrain(Stream.takeUntil(yield* Hosts, areUp)),
    Stream.runDrain(Stream.takeUntil((yield* Sessions).events({ listed: true }), listsId)),
  )
  yield* Effect.timeoutOption(enough, timeout)
  return Math.max(1, Math.round(timeout - ((yield* monotonicNow) - began)))
})

export const wait = Command.make(
  "wait",
  {
    names: flags.names(1),
    all: flags.toggle("all", "With several sessions: until each has met it, which is the default"),
    any: flags.toggle("any", "With several sessions: until the first has met it; then print its name"),
    text: flags.maybe(flags.text("text", "TEXT", "Until it prints this, after the last send or keys")),
    regex: flags.maybe(flags.text("regex", "REGEX", "Until it prints a match of this, after the last send or keys")),
    idle: flags.duration("idle", "Until it has printed nothing for this long"),
    settled: flags.duration("settled", "Until its screen has not changed for this long, spinners and clocks aside"),
    exit: flags.toggle("exit", "Until it exits; then exit with its code, or 4 if that is not known"),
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
    names,
    all,
    any,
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
    if (all && any) return yield* usageError("give --all or --any, not both")
    const [first = ""] = names
    const request = { conditions, after, timeout: yield* awaitHosts(first, timeout) }
    const isOne = names.length === 1 && !first.endsWith("/") && !any && (yield* lookUp(first)).length === 1
    if (after !== undefined && !isOne) return yield* usageError("--after takes exactly one session")
    if (any) return yield* waitForAny(names, request, given.json)
    if (!isOne) return yield* waitForAll(names, request, given.json)
    yield* onEachHost(first, (id, among) => waitForOne(id, request, given.json, among), true)
  }, withSessions),
).pipe(
  Command.withDescription("Wait for text, quiet, readiness or the exit of a session"),
  Command.withExamples([{ command: "ptyard wait api --text 'listening on' --timeout 1m" }]),
)
