import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { InvalidRequest, type SessionNotFound, WaitFailed } from "../domain/errors.ts"
import { type ExitStatus, type Info, isOver, isReady } from "../domain/info.ts"
import type { WaitRequest } from "../domain/requests.ts"
import type { Condition, Match } from "../domain/wait.ts"
import { printable } from "../text/printable.ts"
import { formatDuration } from "../text/units.ts"
import { literal, PatternError, regex } from "../wait/pattern.ts"
import type { Input } from "./input.ts"
import type { SessionState } from "./state.ts"
import { type Found, type Sought, type Watcher, watchIdle, watchOutput, watchScreen, watchSettled } from "./watchers.ts"

const defaultTimeoutMs = 30_000
const maxConditions = 64

/** How long a wait that is behind works before it lets others run. */
const turnMs = 4

/** The end of the current run; of the first, if there has been none. */
export const awaitExit = (state: SessionState): Effect.Effect<ExitStatus, SessionNotFound> =>
  Effect.flatten(
    state.until((): Effect.Effect<ExitStatus, SessionNotFound> | false => {
      const { exitCode, signal } = state.info
      if (exitCode !== null) return Effect.succeed({ exitCode, signal })
      return state.removed && Effect.fail(state.removedError())
    }),
  )

const lengthOf = (time: Duration.Input) => {
  const millis = Duration.toMillis(time)
  return millis === Infinity ? "an endless time" : formatDuration(millis)
}

const describe = (condition: Condition): string => {
  const where = "screen" in condition && condition.screen ? " on the screen" : ""
  const short = (text: string) => printable(text.length > 80 ? `${text.slice(0, 79)}…` : text)
  if ("text" in condition) return `"${short(condition.text)}"${where}`
  if ("regex" in condition) {
    return `/${short(typeof condition.regex === "string" ? condition.regex : condition.regex.source)}/${where}`
  }
  if ("idle" in condition) return `${lengthOf(condition.idle)} without output`
  if ("settled" in condition) return `a screen settled for ${lengthOf(condition.settled)}`
  return "exit" in condition ? "its exit" : "ready" in condition ? "it to be ready" : "it to need attention"
}

/** A broken or runaway pattern fails its own wait. */
const withPatterns = <A>(work: () => A): Effect.Effect<A, InvalidRequest> =>
  Effect.suspend(() => {
    try {
      return Effect.succeed(work())
    } catch (error) {
      return error instanceof PatternError
        ? Effect.fail(new InvalidRequest({ message: error.message }))
        : Effect.die(error)
    }
  })

/** Whether the session's info meets a condition; or else whether it still could. */
const judge = (condition: Condition, index: number, info: Info): Found | boolean => {
  const { status, state, attention, exitCode } = info
  if ("exit" in condition) return status !== "exited" || { index, kind: "exit", exitCode }
  if ("attention" in condition)
    return attention ? { index, kind: "attention", text: attention.evidence } : !isOver(info)
  if (!("ready" in condition)) return false
  if (isReady(info)) return { index, kind: "ready" }
  return state !== "completed" && state !== "failed" && state !== "blocked" && state !== "stopped"
}

const makeWatchers = Effect.fnUntraced(function* (
  state: SessionState,
  input: Input,
  { conditions, after }: WaitRequest,
) {
  const cursor = yield* state.hold(() => state.timeline.cursorAt(state.ring.oldest))
  return yield* withPatterns(() => {
    const watchers: Array<Watcher> = []
    const inOutput: Array<Sought> = []
    conditions.forEach((condition, index) => {
      if ("idle" in condition) watchers.push(watchIdle(index, Duration.toMillis(condition.idle)))
      if ("settled" in condition) {
        const ignored = { patterns: (condition.ignore ?? []).map(regex), rows: condition.ignoreRows ?? [] }
        watchers.push(watchSettled(state, index, Duration.toMillis(condition.settled), ignored))
      }
      if (!("text" in condition || "regex" in condition)) return
      const sought: Sought =
        "text" in condition
          ? { index, kind: "text", pattern: literal(condition.text), untrusted: false }
          : { index, kind: "regex", pattern: regex(condition.regex), untrusted: true }
      if (condition.screen) watchers.push(watchScreen(state, sought))
      else inOutput.push(sought)
    })
    const since = Math.max(after ?? input.marks().at(-1)?.offset ?? 0, state.runStart)
    if (inOutput.length === 0) state.holds.delete(cursor)
    else watchers.unshift(watchOutput(state, inOutput, since, input.marks, cursor))
    return watchers
  })
})

const refusalOf = ({ name, state }: Info, { conditions, after }: WaitRequest, end: number): string | undefined => {
  if (conditions.length === 0 || conditions.length > maxConditions)
    return `a wait needs 1 to ${maxConditions} conditions`
  if (after !== undefined) {
    if (after < 0 || after > end) return `"${name}" has no offset ${after}: it has printed ${end} bytes`
    const patterns = conditions.filter((condition) => "text" in condition || "regex" in condition)
    if (patterns.length > 0 && patterns.every(({ screen }) => screen)) {
      return 'the screen is matched however old it is, so "screen" cannot go with "after"'
    }
  }
  if (state === null && conditions.some((condition) => "ready" in condition)) {
    return `"${name}" is not supervised, so it is never ready; wait for text that it prints instead`
  }
}

/** Waits for the first of some conditions. What was printed comes before the exit that followed it. */
export const wait = Effect.fnUntraced(function* (state: SessionState, input: Input, request: WaitRequest) {
  const { conditions } = request
  const refusal = refusalOf(state.info, request, state.ring.end)
  if (refusal) return yield* new InvalidRequest({ message: refusal })
  const clock = yield* Clock.Clock
  const time = () => Number(clock.monotonicTimeNanosUnsafe()) / 1e6
  const onlyExit = conditions.every((condition) => "exit" in condition)
  const timeout = Duration.toMillis(request.timeout ?? (onlyExit ? Infinity : defaultTimeoutMs))
  const deadline = time() + timeout
  const watchers = yield* makeWatchers(state, input, request)

  // This sees every change, also those that come and go while the watchers are behind.
  let [outputAt, offset, changes] = [time(), state.ring.end, 0]
  let ended: { readonly offset: number; readonly info: Info } | undefined
  let verdict: { readonly found: Found; readonly offset: number } | undefined
  let hopeful = true
  const observe = () => {
    const { info, ring } = state
    changes++
    if (ring.end > offset || info.status === "pending") [outputAt, offset] = [time(), ring.end]
    if (info.status === "exited") ended ??= { offset, info }
    const verdicts = conditions.map((condition, index) => judge(condition, index, info))
    const found = verdicts.find((each) => typeof each === "object")
    verdict ??= found && { found, offset }
    hopeful = verdicts.includes(true)
    return false as const
  }
  yield* Effect.forkScoped(state.until(observe), { startImmediately: true })

  const fail = (reason: WaitFailed["reason"], { id, name, exitCode }: Info, what: string) =>
    new WaitFailed({
      id,
      reason,
      exitCode,
      screen: state.screen.read().text,
      message: `"${name}" ${what} while waiting for ${conditions.map(describe).join(" or ")}`,
    })

  /** The end of the output at the deadline: all that came in time is looked at. */
  let owed: number | undefined
  for (let turn = performance.now(); ;) {
    if (state.removed && !ended && !verdict) return yield* state.removedError()
    const [now, seen] = [time(), changes]
    const polled = state.info.status === "pending" ? [] : watchers
    const end = verdict?.offset ?? ended?.offset ?? owed
    const results = yield* withPatterns(() => polled.map((watcher) => watcher({ now, outputAt, end })))
    const wakeAt = Math.min(...results.filter((result) => typeof result === "number"))
    const met = results.find((result) => typeof result === "object")
    // Output that is yet to be read came first, so a match in it outranks the rest.
    const behind = wakeAt <= now
    if (met && (!verdict || verdict.found.kind === "exit")) verdict = { found: met, offset: end ?? offset }
    const found = met?.offset !== undefined ? met : behind ? undefined : verdict?.found
    if (found) {
      const blank = { offset: verdict?.offset ?? offset, text: "", groups: [], named: {}, exitCode: null }
      return { ...blank, ...found } satisfies Match
    }

    if (!behind) {
      const { info } = state
      if (!hopeful && info.state !== null && conditions.some((condition) => "ready" in condition)) {
        const verb = info.state === "failed" || info.state === "completed" ? "has" : "is"
        return yield* fail("failed", info, `${verb} ${info.state}${info.why ? ` (${info.why})` : ""}`)
      }
      if (!hopeful && ended) {
        const { signal, exitCode } = ended.info
        return yield* fail("exited", ended.info, signal ? `was killed by ${signal}` : `exited with code ${exitCode}`)
      }
      if (owed !== undefined) return yield* fail("timeout", info, `timed out after ${formatDuration(timeout)}`)
      if (state.removed) return yield* state.removedError()
    }
    if (now >= deadline) owed ??= offset
    else if (!behind)
      yield* Effect.timeoutOption(
        state.until(() => changes > seen),
        Math.min(wakeAt, deadline) - now,
      )
    // A change wakes this fiber inside the actor's stack, which must not be kept waiting.
    if (!behind || performance.now() - turn > turnMs) {
      yield* Effect.yieldNow
      turn = performance.now()
    }
  }
}, Effect.scoped)
