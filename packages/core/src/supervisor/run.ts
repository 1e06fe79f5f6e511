// One run of a supervised process: its start, its probes, its stop and its exit.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as Queue from "effect/Queue"
import * as Result from "effect/Result"
import type { Info } from "../domain/info.ts"
import { survivorsInTheWay } from "../domain/program.ts"
import type { Program, RestartRequest, StopOptions } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { check, commandContextOf } from "./checks.ts"
import type { LogCheckpoint } from "./log-file.ts"
import type { Report, Running } from "./model.ts"
import type { Monitor } from "./monitor.ts"
import { observe } from "./observe.ts"
import { type ProbeContext, probedPortOf } from "./probes.ts"
import type { ProcessSpec } from "./spec.ts"

/** How long a stop command may take when no grace period is given. */
const stopCommandMillis = 10_000

/** The environment and limits of whoever asks for a restart, for a session whose own are no longer stored. */
export type Caller = Pick<RestartRequest, "baseEnv" | "inherit">

interface RunContext {
  readonly sessions: SessionsApi
  readonly monitor: Monitor
  readonly id: string
  readonly spec: ProcessSpec
  readonly program: Program | undefined
  readonly caller: Caller | undefined
  /** The session, if this run has begun already. */
  readonly begun: Info | undefined
  /** The run began under an earlier daemon; this is its state at the hand-over. */
  readonly resumed: Running | undefined
  readonly logged: LogCheckpoint
  /** Whether this is the first run since the process was brought up. */
  readonly first: boolean
  /** Requests to end this run, and no other. A later one takes over from an earlier. */
  readonly halts: Queue.Dequeue<StopOptions>
  readonly report: (report: Report) => Effect.Effect<void>
  readonly askOwner: ProbeContext["askOwner"]
  readonly untilNeeded: ProbeContext["untilNeeded"]
  /** Receives an effect that checks the run's readiness again, and may be run at any moment. */
  readonly onRecheck: (recheck: Effect.Effect<void>) => void
  readonly onLogFile: (failure: string | undefined) => Effect.Effect<void>
}

const halt = Effect.fnUntraced(function* (run: RunContext, asked: StopOptions, onFailure: (failure: string) => void) {
  const { sessions, id, spec, report } = run
  // A signal or keys that the caller names replace the process's own way of stopping.
  const { signal, keys, command } = asked.signal || asked.keys ? { ...asked, command: undefined } : (spec.stop ?? {})
  const grace = asked.grace ?? spec.stop?.grace
  const failure =
    command && (yield* check({ exec: command }, commandContextOf(run.program), grace ?? stopCommandMillis))
  if (failure) onFailure(failure)
  yield* Effect.matchEffect(sessions.stop({ id, signal, keys, grace }), {
    onFailure: (error) => (error._tag === "Unreachable" ? report({ type: "survived", error }) : Effect.void),
    onSuccess: ({ status, survivors }) =>
      status === "running"
        ? report({ type: "survived", error: survivorsInTheWay(spec.command, survivors), survivors })
        : Effect.void,
  })
})

const untilExit = Effect.fnUntraced(function* (run: RunContext, info: Info, portWasOpen: boolean) {
  const { sessions, id, spec, report } = run
  const probeContext = {
    sessions,
    info,
    spec,
    commandContext: commandContextOf(run.program),
    portWasOpen,
    resumed: run.resumed,
    askOwner: run.askOwner,
    untilNeeded: run.untilNeeded,
    report,
  }
  const observer = yield* observe(probeContext, run.monitor, run.onLogFile, run.logged)
  run.onRecheck(observer.recheck)
  const stopping = yield* FiberHandle.make<void, never>()
  let stopFailure: string | undefined
  const stop = (asked: StopOptions) =>
    FiberHandle.run(
      stopping,
      halt(run, asked, (failure) => {
        stopFailure = failure
      }),
    )
  yield* Effect.forkScoped(Effect.forever(Effect.flatMap(Queue.take(run.halts), stop)))

  const exit = yield* Effect.raceFirst(
    sessions.awaitExit({ id }),
    Effect.andThen(FiberHandle.join(stopping), Effect.never),
  )
  const { endedBy, survivors, killed, run: latest } = yield* sessions.get({ id })
  yield* observer.finish
  // A stop command, such as `docker compose down`, may have more to do after the program has gone.
  yield* FiberHandle.awaitEmpty(stopping)
  return {
    type: "exited",
    exit,
    endedBy: latest > info.run ? "restart" : endedBy,
    survivors,
    killed,
    stopFailure,
  } as const
}, Effect.scoped)

/**
 * Supervises a run from its start to its end. The exit is reported last, after the run's probes and watchers have
 * ended.
 */
export const superviseRun = (run: RunContext): Effect.Effect<void> =>
  Effect.gen(function* () {
    const { sessions, id, program, begun } = run
    const port = probedPortOf(run.spec)
    const portWasOpen = begun
      ? run.resumed?.portWasOpen === true
      : port !== undefined && (yield* check({ port }, commandContextOf(program), "1 second")) === undefined
    const began = begun ? Result.succeed(begun) : yield* Effect.result(sessions.restart({ ...run.caller, id, program }))
    if (Result.isFailure(began)) {
      const error = began.failure
      return error._tag === "CannotSpawn" || error._tag === "Unreachable"
        ? ({ type: "spawn-failed", error } as const)
        : yield* error
    }
    const info = began.success
    // The session counts every run that it ever had, and a stack that is brought up anew starts from none.
    if (run.first && info.restarts > 0) yield* Effect.ignore(sessions.update({ id, supervision: { restarts: 0 } }))
    yield* run.report({ type: "spawned", ...(portWasOpen && { portWasOpen }) })
    return yield* untilExit(run, info, portWasOpen)
  }).pipe(
    Effect.catchCause((cause): Effect.Effect<Report> => {
      const log = Cause.hasDies(cause)
        ? Effect.logError(`defect in supervising "${run.spec.name}"`, cause)
        : Effect.void
      return Effect.as(log, { type: "lost" })
    }),
    Effect.flatMap(run.report),
  )
