// The probes of one run: how each is waited for until it passes, and how a ready run is found to hang.
import * as Effect from "effect/Effect"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { Answer, Ask } from "./api.ts"
import { check, failureWithin, localPortOf, type CommandContext } from "./checks.ts"
import type { Report, Running } from "./model.ts"
import { settleMillis } from "./policy.ts"
import { findOwner } from "./port-owner.ts"
import type { Health, ProcessSpec, Readiness } from "./spec.ts"

/** Readiness is checked often at first, when most programs come up, and then less. */
const firstPollMillis = 25
const lastPollMillis = 500

/** After about a minute, polling slows down: the process is probably waiting for a person to fix something. */
const slowPoll = { afterAttempts: 120, millis: 2000 }

/** The milliseconds between a failed check and the next. */
export const pollPause = (attempt: number): number =>
  attempt < slowPoll.afterAttempts ? Math.min(lastPollMillis, firstPollMillis * 1.5 ** attempt) : slowPoll.millis

/** The run that is being probed, and the function that reports on it. */
export interface ProbeContext {
  readonly sessions: SessionsApi
  readonly info: Info
  readonly spec: ProcessSpec
  readonly commandContext: CommandContext
  /** The port of its readiness probe already took connections before the run began. */
  readonly portWasOpen: boolean
  /** The run began under an earlier daemon; this is its state at the hand-over. */
  readonly resumed: Running | undefined
  readonly report: (report: Report) => Effect.Effect<void>
  /** Waits until another process needs this one to be ready. */
  readonly untilNeeded: Effect.Effect<void>
  /** Asks the program that owns the process, and waits for its answer. */
  readonly askOwner: (ask: Ask) => Effect.Effect<Answer>
}

/**
 * The result of one readiness check: the `failure` if it failed, and the port's `holder` if that is not the process.
 */
export interface Outcome {
  readonly failure?: string | undefined
  readonly holder?: string | undefined
  /** Without a probe: what has shown that the run is ready. */
  readonly sign?: string
}

/** Whether a probe can be asked at any time, and not just waited for. */
export const isRepeatable = (probe: Readiness): boolean => probe.log === undefined && !probe.auto && !probe.completed

/** The local port whose holder decides whether a process's readiness probe counts. */
export const probedPortOf = ({ ready, port }: ProcessSpec): number | undefined =>
  ready?.askOwner && ready.log === undefined && port !== "auto" ? port : localPortOf(ready)

/** The owner's check. Another program on the process's port could pass it too, so then it does not count. */
const checkByOwner = Effect.fnUntraced(function* (probe: Readiness, run: ProbeContext): Effect.fn.Return<Outcome> {
  const port = probedPortOf(run.spec)
  // The port is looked at first, since a process that takes it over during the check may not be the one that answered.
  if (port !== undefined && probe.owner !== "any" && (yield* check({ port }, run.commandContext)) === undefined) {
    const { counts, words } = yield* findOwner(run.sessions, run.info, run.spec, port, run.portWasOpen)
    if (!counts) return { failure: words, holder: words }
  }
  const verdict = Effect.flatMap(run.askOwner({ _tag: "Check" }), ({ failure }) =>
    failure === undefined ? Effect.void : Effect.fail(failure),
  )
  return { failure: yield* failureWithin(verdict, probe.checkTimeout) }
})

/** Checks readiness once. A local port counts only if the process listens on it, or another does on its behalf. */
export const checkReadiness = Effect.fnUntraced(function* (
  probe: Readiness,
  run: ProbeContext,
): Effect.fn.Return<Outcome> {
  if (probe.askOwner) return yield* checkByOwner(probe, run)
  const once = check(probe, run.commandContext, probe.checkTimeout)
  const failure = yield* once
  const port = localPortOf(probe)
  if (failure !== undefined || port === undefined || probe.owner === "any") return { failure }
  const { counts, words } = yield* findOwner(run.sessions, run.info, run.spec, port, run.portWasOpen)
  if (words === undefined) return {}
  // A port that has been closed since the check has no owner either, so check again to tell the two cases apart.
  return { failure: (yield* once) ?? (counts ? undefined : words), holder: words }
})

/** Repeats a readiness check until it passes. `isFirst` says that the run has only just begun. */
export const poll = Effect.fnUntraced(function* (
  probe: Readiness,
  run: ProbeContext,
  isFirst: boolean,
  onMiss: (failure: string) => Effect.Effect<void>,
) {
  if (isFirst && probe.delay) yield* Effect.sleep(probe.delay)
  for (let attempt = 0; ; attempt++) {
    const outcome = yield* checkReadiness(probe, run)
    const { failure } = outcome
    // An answer the moment after the start may be from another program on the port, and the new process is then about
    // to fail because the port is in use.
    const suspect = isFirst && attempt === 0 && !probe.delay && probe.exec === undefined && !probe.askOwner
    if (failure === undefined && !suspect) return outcome
    if (failure !== undefined) yield* onMiss(failure)
    yield* Effect.sleep(failure === undefined ? settleMillis : (probe.interval ?? pollPause(attempt)))
  }
})

/** Checks a ready run until it has failed too many checks in a row, and reports that it hangs. */
export const probeHealth = Effect.fnUntraced(function* (probe: Health, run: ProbeContext) {
  const { interval = 10_000, failures = 3 } = probe
  yield* Effect.sleep(probe.delay ?? interval)
  for (let missed = 0; ; yield* Effect.sleep(interval)) {
    const failure = yield* check(probe, run.commandContext, probe.timeout)
    if (failure === undefined) {
      if (missed > 0) yield* run.report({ type: "checked", note: undefined })
      missed = 0
      continue
    }
    missed += 1
    const cause = `failed ${missed === 1 ? "a health check" : `${missed} health checks in a row`} (${failure})`
    if (missed >= failures) return yield* run.report({ type: "hung", cause })
    yield* run.report({ type: "checked", note: `it has ${cause}` })
  }
})
