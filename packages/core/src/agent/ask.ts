import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidRequest, WaitFailed } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import { type InputError, Sessions } from "../domain/sessions.ts"
import { printable } from "../text/printable.ts"
import { formatDuration } from "../text/units.ts"
import { profiles as builtIn } from "./profiles.ts"
import { inspect, type Inspection, linesOf, type Reading, type ReadOptions } from "./read.ts"
import { stitch, Turn, type Update } from "./turn.ts"

/** How to ask. */
export interface AskOptions extends ReadOptions {
  /** For the whole exchange. Default: 10 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** How long the agent must stay idle, with the same reply, to be done. Default: 1 second. */
  readonly quiet?: Duration.Input | undefined
}

/** How asking can fail. An approval is a `WaitFailed` with the reason `failed`. */
export type AskError = InputError | WaitFailed

const lookMs = 100
/** An agent that has just started shows its input box a moment before it reads keys. */
const readyMs = 300
/** How long a screen may be no agent's before `ask` gives up. */
const strangerMs = 30_000

const exchange = Effect.fnUntraced(function* (target: string, prompt: string, options: AskOptions) {
  if (prompt.trim() === "") return yield* new InvalidRequest({ message: "the prompt is empty" })
  const sessions = yield* Sessions
  const { id, name, run } = yield* sessions.get({ id: target })
  const timeout = Duration.toMillis(options.timeout ?? "10 minutes")
  const quiet = Duration.toMillis(options.quiet ?? "1 second")
  const started = yield* Clock.currentTimeMillis
  let profiles = options.profiles ?? builtIn
  let lines: ReadonlyArray<string> = []
  let [looks, since] = ["", started]

  const fail = Effect.fnUntraced(function* (reason: WaitFailed["reason"], what: string, info?: Info) {
    const { text: screen } = yield* sessions.screen({ id })
    return yield* new WaitFailed({ id, reason, exitCode: info?.exitCode ?? null, screen, message: `"${name}" ${what}` })
  })

  /** Reads the screen, and says for how long it has read the same. */
  const look = Effect.gen(function* () {
    const info = yield* sessions.get({ id })
    lines = stitch(lines, linesOf(yield* sessions.screen({ id, scrollback: true })))
    const reading = inspect(lines, profiles)
    const now = yield* Clock.currentTimeMillis
    const current = [reading.state, reading.turn, reading.reply].join("\0")
    if (current !== looks) [looks, since] = [current, now]
    return { reading, info, steady: now - since, elapsed: now - started }
  })

  /** Fails if there is no use in going on. */
  const check = ({ reading, info, elapsed }: Effect.Success<typeof look>, goal: string) => {
    if (info.status === "exited" || info.run > Math.max(run, 1)) return fail("exited", `exited before ${goal}`, info)
    if (reading.question !== undefined) {
      return fail("failed", `is asking for an approval, which only you can give: ${printable(reading.question)}`)
    }
    return elapsed >= timeout
      ? fail("timeout", `timed out after ${formatDuration(timeout)}, before ${goal}`)
      : Effect.void
  }

  let before: Inspection
  for (;;) {
    const seen = yield* look
    yield* check(seen, "it was ready for a prompt")
    before = seen.reading
    if (before.state === "idle" && seen.steady >= readyMs) break
    if (before.agent === null && seen.steady >= strangerMs)
      yield* fail("failed", "does not show a coding agent that is known")
    yield* Effect.sleep(lookMs)
  }
  // A reply may well quote another agent's signs.
  profiles = profiles.filter((profile) => profile.name === before.agent)

  yield* sessions.send({ id, text: prompt.trim(), paste: true })
  // An Enter would choose for the user, had an approval come up meanwhile.
  yield* Effect.sleep(lookMs)
  yield* check(yield* look, "it took the prompt")
  yield* sessions.keys({ id, keys: ["Enter"] })
  since = yield* Clock.currentTimeMillis

  const turn = new Turn(before)
  // A slash command may do its work without a word.
  const mayBeSilent = prompt.trimStart().startsWith("/")
  let ending: Effect.Effect<unknown, AskError | Cause.Done> | undefined
  return Stream.fromIterableEffectRepeat(
    Effect.gen(function* () {
      yield* ending ?? Effect.sleep(lookMs)
      const seen = yield* look
      const { reading, steady } = seen
      const answered = turn.isAnswered(reading)
      const done = reading.state === "idle" && steady >= quiet && (answered || mayBeSilent)
      const verdict = done ? Cause.done() : check(seen, "its reply was done")
      if (verdict !== Effect.void) ending = verdict
      // Whatever ends the turn, the words that were held back are given first.
      const update = ending ? turn.end(reading, done) : turn.see(reading)
      return update ? [update] : []
    }),
  )
})

/**
 * Waits until the agent in a session is ready, sends it a prompt, and gives its reply as it forms. It fails, and
 * types nothing more, when the agent asks for an approval.
 */
export const ask = (
  session: string | { readonly id: string },
  prompt: string,
  options: AskOptions = {},
): Stream.Stream<Update, AskError, Sessions> =>
  Stream.unwrap(exchange(typeof session === "string" ? session : session.id, prompt, options))

/** Like `ask`, but gives only the finished reply. */
export const answer = (
  session: string | { readonly id: string },
  prompt: string,
  options?: AskOptions,
): Effect.Effect<Reading, AskError, Sessions> =>
  Stream.runFold(
    ask(session, prompt, options),
    (): Reading => ({ agent: null, state: "unknown", reply: "" }),
    (_, { agent, state, reply }) => ({ agent, state, reply }),
  )
