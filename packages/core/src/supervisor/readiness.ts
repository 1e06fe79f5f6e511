// Whether one run is ready now. It must pass its probe at its start, and again after anything that puts it in doubt.
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberSet from "effect/FiberSet"
import { monotonicNow } from "../runtime/monotonic.ts"
import { formatDuration } from "../text/units.ts"
import { localPortOf } from "./checks.ts"
import { goalOf } from "./explain.ts"
import type { OpenProblems, Problem } from "./model.ts"
import { fingerprintOf, type Monitor } from "./monitor.ts"
import { readyTimeoutMillis, settleMillis } from "./policy.ts"
import { checkReadiness, isRepeatable, type Outcome, poll, type ProbeContext, untilSettled } from "./probes.ts"

/**
 * How long a server may not answer before that counts as a problem. It gets longer just after its watcher restarted it.
 */
const outageMillis = { usual: 2000, relaunched: 10_000 }

/** How often a port is tried whose listener cannot be seen. */
const blindCheckInterval = "30 seconds"

/** A run whose time ran out while there was no daemon may be ready by now, so its probe gets this long to find out. */
const lastChanceMillis = 5000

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

  const passes = (): Effect.Effect<Outcome> => {
    if (probe && isRepeatable(probe)) return poll(probe, run, round === 1, onMiss)
    const unsettled = round === 1 && isUndisturbed ? Math.max(0, settleMillis - age) : settleMillis
    if (probe?.log === undefined) return Effect.as(probe?.auto ? untilSettled(run) : Effect.sleep(unsettled), {})
    return Effect.as(logAfter === undefined ? Effect.void : printed(probe.log, logAfter), {})
  }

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
    const { holder } = yield* Effect.raceFirst(passes(), Effect.andThen(alarm, Effect.never))
    isReady = true
    note = undefined
    yield* report({ type: "ready", holder })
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

  const limit = Duration.toMillis(probe?.timeout ?? readyTimeoutMillis)
  const giveUp = Effect.suspend(() => {
    const reason = problem?.down ? ` (${problem.evidence})` : note ? ` (last check: ${note})` : ""
    const cause = `was not ready within ${formatDuration(limit)}, waiting until ${goalOf(probe)}${reason}`
    return report({ type: "not-ready", cause })
  })
  const left = Math.max(limit - age, Math.min(limit, lastChanceMillis))
  // Without a probe, nothing has been promised by any time, and a broken watcher may wait for its file to be mended.
  if (probe && !probe.auto)
    fork(Effect.timeoutOrElse(Deferred.await(firstReady), { duration: left, orElse: () => giveUp }))
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      isReady = false
      round++
    }),
  )
  if (resumedStage) yield* Deferred.succeed(firstReady, undefined)
  if (resumedStage === "ready") {
    isReady = true
    attempt = fork(Effect.andThen(recheck, port === undefined ? Effect.void : Effect.forever(watchListener)))
  } else if (!resumedStage || probe?.log === undefined) yield* begin()

  return {
    recheck,
    firstReady: Deferred.await(firstReady),
    /** After the run's end: waits for a `log` probe's verdict, since the line may have been the program's last. */
    lastVerdict: Effect.suspend(() =>
      probe?.log !== undefined && attempt ? Effect.timeoutOption(Fiber.await(attempt), "2 seconds") : Effect.void,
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
