import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { InvalidRequest, type SessionNotFound, WaitFailed } from "../domain/errors.ts"
import { describeExit, type ExitStatus, type Info } from "../domain/info.ts"
import type { WaitRequest } from "../domain/requests.ts"
import { type Match, timeoutOf } from "../domain/wait.ts"
import { monotonicMs } from "../runtime/monotonic.ts"
import { formatDuration } from "../text/units.ts"
import { checkStatus, describe, invalidReason } from "./conditions.ts"
import { withPatterns } from "./pattern-errors.ts"
import type { SessionView, Subject } from "./subject.ts"
import { Transcript } from "./transcript.ts"
import { type ConditionMatch, makeWatchers } from "./watchers.ts"

/** How long, in real time, a wait that is behind the output works before it yields to other fibers. */
const turnMs = 4

/** The end of the current run; of the first, if there has been none. */
export const awaitExit = Effect.fnUntraced(function* (
  view: SessionView,
): Effect.fn.Return<ExitStatus, SessionNotFound> {
  const { run } = view
  const end = yield* view.until(() => run.exit ?? view.removed)
  return "info" in end ? { exitCode: end.info.exitCode, signal: end.info.signal } : yield* end
})

/**
 * Waits for the first of some conditions. What was printed comes before the exit that followed it. Without `after`, it
 * starts from the last input, or from the offset `earliest` if that is later.
 */
export const wait = Effect.fnUntraced(function* (subject: Subject, request: WaitRequest, earliest: number = 0) {
  const { view } = subject
  const { run, buffer } = view
  const { conditions } = request
  const refusal = invalidReason(view, request)
  if (refusal) return yield* new InvalidRequest({ message: refusal })
  const since = request.after ?? Math.max(earliest, subject.sentInputs().at(-1)?.offset ?? 0)
  const clock = yield* Clock.Clock
  const time = () => monotonicMs(clock)
  const timeout = timeoutOf(request)
  const deadline = time() + timeout
  const first = Math.max(since, buffer.hasRunStart ? buffer.runStart : 0)
  const transcript = request.before ? new Transcript(first) : undefined
  const fail = (reason: WaitFailed["reason"], { id, name, exitCode }: Info, what: string) => {
    const message = `"${name}" ${what} while waiting for ${conditions.map(describe).join(" or ")}`
    return new WaitFailed({ id, reason, exitCode, screen: view.screen.read().text, message })
  }
  if (transcript && first < buffer.oldest)
    return yield* fail("failed", view.info, `had already dropped its unread output before offset ${buffer.oldest}`)

  const { watchers } = yield* Effect.acquireRelease(
    withPatterns(() => makeWatchers(subject, conditions, since, transcript)),
    ({ release }) => Effect.sync(release),
  )
  if (transcript) subject.releaseHold()

  /** A condition that was met at `offset`. It wins unless output before that offset, yet to be read, matches. */
  let met: { readonly found: ConditionMatch; readonly offset: number } | undefined
  let [offset, outputAt] = [buffer.end, time()]
  /** Counts the actor's turns. */
  let changes = 0
  /** Some condition on the session's status can still be met. */
  let canStatusMatch = true
  // `observe` sees every change of status, including changes that come and go while the watchers are behind.
  const observe = () => {
    changes++
    if (buffer.end > offset || view.info.status === "pending") {
      outputAt = time()
      offset = buffer.end
    }
    const results = conditions.map((condition, index) => checkStatus({ view, run, since }, condition, index))
    const found = results.find((each) => typeof each === "object")
    met ??= found && { found, offset }
    canStatusMatch = results.includes("not yet")
    return false as const
  }
  yield* Effect.forkScoped(view.until(observe), { startImmediately: true })

  /** Why there is no use in waiting any longer, once all output has been read. */
  const failure = (timedOut: boolean) => {
    const { info } = view
    if (!canStatusMatch && info.state !== null && conditions.some((condition) => "ready" in condition)) {
      const verb = info.state === "failed" || info.state === "completed" ? "has" : "is"
      return fail("failed", info, `${verb} ${info.state}${info.why ? ` (${info.why})` : ""}`)
    }
    if (!canStatusMatch && run.exit) {
      const ended = run.exit.info
      return fail("exited", ended, ended.signal ? `was killed by ${ended.signal}` : describeExit(ended))
    }
    return timedOut ? fail("timeout", info, `timed out after ${formatDuration(timeout)}`) : view.removed
  }

  /** The end of the output at the deadline. All output that came in time is still searched. */
  let lastInTime: number | undefined
  let polledAt: number | undefined
  for (let turn = performance.now(); ;) {
    if (view.removed && !run.exit && !met) return yield* view.removed
    const [now, seen] = [time(), changes]
    const end = met?.offset ?? run.exit?.offset ?? lastInTime
    const active = view.info.status === "pending" ? [] : watchers
    const context = { now, outputAt, polledAt, end, isHeldBack: !buffer.hasRoom() }
    const results = yield* withPatterns(() => active.map((watcher) => watcher(context)))
    const wakeAt = Math.min(...results.filter((result) => typeof result === "number"))
    const found = results.find((result) => typeof result === "object")
    const behind = wakeAt <= now

    if (!found && results.includes("poll")) {
      polledAt = now
      yield* subject.catchUp
      continue
    }

    if (found && (!met || met.found.kind === "exit")) met = { found, offset: end ?? offset }
    const winner = found?.offset !== undefined ? found : behind ? undefined : met?.found
    const blank = { offset: met?.offset ?? offset, text: "", groups: [], named: {}, exitCode: null }
    if (winner) {
      const match: Match = { ...blank, ...winner }
      const matched = match.kind === "text" || match.kind === "regex" ? match.text : ""
      return { ...match, ...transcript?.before(matched, match.offset) }
    }
    const error = behind || changes > seen ? undefined : failure(lastInTime !== undefined)
    if (error) return yield* error

    if (now >= deadline && lastInTime === undefined) {
      yield* subject.catchUp
      lastInTime = offset
    } else if (!behind) {
      const changed = view.until(() => changes > seen)
      yield* Effect.timeoutOption(changed, Math.min(wakeAt, deadline) - now)
    }
    if (performance.now() - turn > turnMs) {
      yield* Effect.yieldNow
      turn = performance.now()
    }
  }
}, Effect.scoped)
