// Whether one run is ready now. It must pass its probe at its start, and again after anything that puts it in doubt.
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import { monotonicNow } from "../runtime/monotonic.ts"
import { formatDuration } from "../text/units.ts"
import { localPortOf } from "./checks.ts"
import { untilListening, untilSign } from "./evidence.ts"
import { goalOf } from "./explain.ts"
import type { OpenProblems, Problem } from "./model.ts"
import { fingerprintOf, type Monitor } from "./monitor.ts"
import { readyLimitOf, timeLeft } from "./policy.ts"
import { checkReadiness, isRepeatable, type Outcome, poll, type ProbeContext } from "./probes.ts"
import { hasProbe } from "./spec.ts"

/**
 * How long a server may not answer before that counts as a problem. It gets longer just after its watcher restarted it.
 */
const outageMillis = { usual: 2000, relaunched: 10_000 }

/** How often a port is tried whose listener cannot be seen. */
const blindCheckInterval = "30 seconds"

export const followReadiness = Effect.fnUntraced(function* (run: ProbeContext, monitor: Monitor) {
  const { sessions, info, spec, report, resumed } = run
  const probe = spec.ready
  const port = localPortOf(probe)
  const fork = yield* FiberSet.makeRuntime<never>()
  const firstReady = yield* Deferred.make<void>()
  /** The fiber that waits for the probe to pass, or, once it has, for the listener to change. */
  let attempt: Fiber.Fiber<unknown> | undefined
  /** Counts the attempts, so that the late result of an earlier one is dropped. */
  let round = 0
  let isReady = false
  let problem = resumed?.problem
  let openProblems = resumed?.openProblems
  /**
   * The stage of a run that passed its probe under an earlier daemon. It is cleared once this daemon reads the run's
   * output.
   */
  let resumedStage = resumed?.stage === "ready" || resumed?.stage === "lapsed" ? resumed.stage : undefined
  /**
   * The earlier daemon has handled the relaunches up to this offset. A later relaunch happened while there was no
   * daemon.
   */
  const handledRelaunch = resumed?.relaunchedAt ?? 0
  const age = resumed ? (yield* monotonicNow) - resumed.since : 0
  const isUndisturbed = resumed?.stage === "starting" && handledRelaunch === 0 && !openProblems
  let relaunchOffset = handledRelaunch
  let note: string | undefined
  /** Where the line of a `log` probe is to be looked for; undefined once it has been seen. */
  let logAfter = resumedStage === "ready" ? undefined : (resumed?.relaunchedAt ?? (resumedStage ? undefined : 0))

  const onMiss = (failure: string) => {
    if (failure === note) return Effect.void
    note = failure
    return report({ type: "checked", note })
  }

  const printed = (regex: string | RegExp, after: number) =>
    sessions.wait({ id: info.id, conditions: [{ regex }], after, timeout: Infinity }).pipe(
      Effect.tap(({ groups, named }) =>
        probe?.askOwner ? run.askOwner({ _tag: "Matched", groups, named }) : Effect.void,
      ),
      Effect.tap(
        Effect.sync(() => {
          logAfter = undefined
        }),
      ),
      Effect.tapError((error) => (error._tag === "InvalidRequest" ? onMiss(error.message) : Effect.void)),
      // The run has ended without the line, or the pattern was too slow. Either way the probe cannot pass.
      Effect.catch(() => Effect.interrupt),
    )

  const withoutProbe = Effect.suspend(() => {
    // A run that already counted as running under the earlier daemon has not been disturbed either.
    const waited = round === 1 && (isUndisturbed || resumed?.stage === "ready") ? age : 0
    const onSettled = Effect.asVoid(Deferred.succeed(firstReady, undefined))
    return Effect.map(untilSign(run, monitor, { waited, after: relaunchOffset, onSettled }), (sign) => ({ sign }))
  })

  const passes = Effect.suspend((): Effect.Effect<Outcome> => {
    if (probe?.completed) return Effect.never
    if (probe && isRepeatable(probe)) return poll(probe, run, round === 1, onMiss)
    if (probe?.log === undefined) return withoutProbe
    return Effect.as(logAfter === undefined ? Effect.void : printed(probe.log, logAfter), {})
  })

  /** Another replica could answer a probe on a shared port, so the probe begins only once the run listens there too. */
  const listensItself = Effect.gen(function* () {
    if (!spec.sharePort) return
    yield* onMiss(`it does not listen on port ${spec.port} itself`)
    yield* untilListening(run, monitor, (each) => each === spec.port)
  })

  const reportOutage = Effect.suspend(() => {
    const what = port === undefined ? "its probe no longer passes" : `port ${port} no longer answers`
    return note && spec.problems !== false ? report({ type: "outage", evidence: `${what} (${note})` }) : Effect.void
  })

  const watchListener = Effect.gen(function* () {
    const onPort = (all: ReadonlyArray<{ port: number; id: string }> = []) =>
      fingerprintOf(all.filter((each) => each.port === port))
    const known = onPort(yield* monitor.listeners)
    // The port may have been closed just after the probe passed.
    if (known === "") yield* recheck
    const changed = monitor.until(({ listeners }) => onPort(listeners) !== known)
    yield* Effect.timeoutOption(changed, known === "" ? blindCheckInterval : Infinity)
    yield* recheck
  })

  const probeUntilReady = Effect.fnUntraced(function* (outageAfter: number) {
    const alarm = Deferred.isDoneUnsafe(firstReady) ? Effect.delay(reportOutage, outageAfter) : Effect.void
    const { holder, sign } = yield* Effect.raceFirst(
      Effect.andThen(listensItself, passes),
      Effect.andThen(alarm, Effect.never),
    )
    isReady = true
    note = undefined
    yield* report({ type: "ready", holder, sign })
    yield* Deferred.succeed(firstReady, undefined)
    if (port !== undefined) yield* Effect.forever(watchListener)
  })

  /** Forgets that the run was ready and starts probing again, unless its output shows a problem that has it `down`. */
  const begin = (outageAfter = outageMillis.usual) =>
    Effect.sync(() => {
      const last = attempt
      round++
      isReady = false
      // A `log` probe that can no longer pass interrupts itself, which is no defect.
      const probing = Effect.catchCauseIf(probeUntilReady(outageAfter), Cause.hasInterruptsOnly, () => Effect.void)
      const next = Effect.ignoreCause(probing, {
        log: "Unhandled",
        message: `defect in the probes of "${spec.name}"`,
      })
      attempt = problem?.down ? undefined : fork(Effect.andThen(Effect.yieldNow, next))
      last?.interruptUnsafe()
    })

  /** Checks a ready run's probe now. */
  const recheck: Effect.Effect<void> = Effect.gen(function* () {
    if (!isReady || !probe || !isRepeatable(probe)) return
    const asked = round
    const { failure } = yield* checkReadiness(probe, run)
    if (failure === undefined || asked !== round) return
    note = failure
    yield* Effect.uninterruptible(Effect.andThen(report({ type: "lapsed", note }), begin()))
  })

  const limit = readyLimitOf(spec)
  const giveUp = Effect.suspend(() => {
    const reason = problem?.down ? ` (${problem.evidence})` : note ? ` (last check: ${note})` : ""
    const cause = `was not ready within ${formatDuration(limit)}, waiting until ${goalOf(probe)}${reason}`
    return report({ type: "not-ready", cause })
  })
  // Without a probe, a run has promised nothing and is not stopped. It is its dependents that are blocked.
  if (hasProbe(spec) || (probe?.completed && probe.timeout !== undefined))
    fork(Effect.timeoutOrElse(Deferred.await(firstReady), { duration: timeLeft(limit, age), orElse: () => giveUp }))
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      isReady = false
      round++
    }),
  )
  if (resumedStage) yield* Deferred.succeed(firstReady, undefined)
  // A run that only counted as running under the earlier daemon has yet to show a sign.
  if (resumedStage === "ready" && (hasProbe(spec) || resumed?.sign !== undefined)) {
    isReady = true
    attempt = fork(Effect.andThen(recheck, port === undefined ? Effect.void : Effect.forever(watchListener)))
  } else if (!resumedStage || probe?.log === undefined) yield* begin()

  return {
    recheck,
    firstReady: Deferred.await(firstReady),
    /** After the run's end: waits for a `log` probe's verdict, since the line may have been the program's last. */
    lastVerdict: Effect.suspend(() =>
      probe?.log !== undefined && !spec.sharePort && attempt
        ? Effect.timeoutOption(Fiber.await(attempt), "2 seconds")
        : Effect.void,
    ),

    /**
     * Takes in what was found in the run's output: its problems, and the offset at which a watcher restarted the
     * program.
     */
    onOutput: Effect.fnUntraced(function* (now: Problem | undefined, open: OpenProblems, relaunch: number | undefined) {
      const before = problem
      const relaunchedAt = relaunch !== undefined && relaunch > handledRelaunch ? relaunch : undefined
      const isWaiting = resumedStage === "lapsed"
      resumedStage = undefined
      problem = now
      logAfter = relaunchedAt ?? logAfter
      relaunchOffset = relaunchedAt ?? relaunchOffset
      if (relaunchedAt !== undefined) {
        note = undefined
        yield* report({ type: "lapsed", note, relaunchedAt })
      }
      const hasChanged = openProblems ? open !== openProblems : open.offset > 0
      openProblems = open
      if (hasChanged) yield* report({ type: "problem", problem: now, openProblems })
      if (isWaiting || relaunchedAt !== undefined || Boolean(now?.down) !== Boolean(before?.down))
        yield* begin(outageMillis.relaunched)
    }, Effect.uninterruptible),
  }
})
