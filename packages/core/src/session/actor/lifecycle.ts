// The part of the actor that begins and ends runs. A sweep, which ends a run's processes, runs beside the mailbox, so
// that a kill can cut a grace period short.
import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import type { Unreachable } from "../../domain/errors.ts"
import { defaultGraceMs } from "../../domain/grace.ts"
import type { ExitStatus } from "../../domain/info.ts"
import { survivorsInTheWay } from "../../domain/program.ts"
import type { SessionProcesses, TerminalHooks } from "../../pty/host.ts"
import { keepingPath } from "../../shell/scripts.ts"
import { turnMs } from "./draw.ts"
import type { Message, Start, Stop, StopPlan, Swept } from "./messages.ts"
import type { PhaseEvent } from "./phase.ts"
import { scheduleLooks } from "./screen-activity.ts"
import type { State } from "./state.ts"

/** The turns that the last output of a run gets. What is left then is kept but not drawn, so that a stop is prompt. */
const lastTurns = 200

/** How long the program's exit is awaited after a sweep. After a clean sweep, only a busy machine delays the exit. */
const exitPatience = { afterCleanSweep: "10 seconds", otherwise: "1 second" } as const

const killed: ExitStatus = { exitCode: 137, signal: "SIGKILL" }

export const makeLifecycle = (state: State, processes: SessionProcesses, send: (message: Message) => void) => {
  const { view } = state
  /** The current run's scope holds its terminal and the fiber that schedules looks at the screen. */
  let run: { readonly scope: Scope.Closeable; readonly sparing: Start["sparing"]; sweepOnExit: boolean } | undefined
  /** The requests that wait for the run's end. */
  let waiting: Array<Start | Stop> = []
  /** The request whose run is to follow the current run. */
  let next: Start | undefined
  let closing = false
  /** The grace period of the sweep that follows a supervised program's own exit. */
  let exitGraceMs = defaultGraceMs
  /** The sweeps under way, one for each stop. The first sweep to end ends the round, which cancels the others. */
  const sweeps: Array<Fiber.Fiber<void>> = []
  let round = 0

  /** Passes a defect in work outside the actor's turns on to the actor. */
  const reportingDefects = (work: Effect.Effect<void>) =>
    Effect.catchCause(work, (cause) =>
      Effect.sync(() => {
        if (Cause.hasDies(cause)) send({ _tag: "Defect", cause })
      }),
    )

  const exitIsKnown = () => {
    const phase = state.phase()
    return phase === undefined || (phase._tag !== "Running" && phase.status !== undefined)
  }

  const sweep = (plan: StopPlan["begin"], round: number) =>
    Effect.gen(function* () {
      const result = yield* Effect.result(Effect.flatMap(plan, processes.sweep))
      const isClean = Result.getOrUndefined(result)?.survivors.length === 0
      yield* Effect.timeoutOption(view.until(exitIsKnown), exitPatience[isClean ? "afterCleanSweep" : "otherwise"])
      // If this process was stalled past the timer, the exit is heard in this pause.
      if (!exitIsKnown()) yield* Effect.yieldNow
      send({ _tag: "Swept", round, result })
    })

  const beginSweep = (plan: StopPlan["begin"]) =>
    Effect.map(Effect.forkChild(reportingDefects(sweep(plan, round)), { startImmediately: true }), (fiber) => {
      sweeps.push(fiber)
    })

  /** Cancels the sweeps that are under way. A sweep that went on would kill the next run's processes. */
  const endRound = Effect.suspend(() => {
    round++
    return Fiber.interruptAll(sweeps.splice(0))
  })

  const closeRun = Effect.suspend(() => {
    const ended = run
    run = undefined
    return ended ? Scope.close(ended.scope, Exit.void) : Effect.void
  })

  const hooksOf = (scope: Scope.Scope): TerminalHooks => ({
    onOutput: () => send({ _tag: "OutputReady" }),
    onExit: (status) => send({ _tag: "ProgramExited", scope, status }),
    onKeeperLost: () => send({ _tag: "KeeperLost" }),
    onInputProgress: () => send({ _tag: "InputRead" }),
  })

  const beginLooks = Effect.suspend(() =>
    run
      ? Effect.forkIn(reportingDefects(scheduleLooks(view, (since) => send({ _tag: "Look", since }))), run.scope)
      : Effect.void,
  )

  const begin = ({ launch = state.launch(), reopeningArgs, sweepOnExit, sparing }: Start) =>
    Effect.gen(function* () {
      if (run) return yield* survivorsInTheWay(launch.command, view.info.survivors)
      const scope = Scope.makeUnsafe()
      run = { scope, sparing, sweepOnExit }
      const marked = state.withMarks(launch)
      const runStart = { run: view.info.run + 1, offset: view.buffer.end, sparing }
      const program = reopeningArgs ? { ...launch, args: reopeningArgs } : keepingPath(launch, marked)
      const spawn = processes.spawn(program, view.info, hooksOf(scope), runStart)
      const terminal = yield* Effect.tapError(Scope.provide(spawn, scope), () => closeRun)
      state.started(launch, terminal, { hasMarks: marked !== undefined, isReopened: reopeningArgs !== undefined })
      yield* beginLooks
      return view.info
    })

  /** Takes over the run that an earlier daemon has begun. A run that cannot be taken over ends as after any defect. */
  const adopt = (sparing: Start["sparing"]) =>
    Effect.gen(function* () {
      const scope = Scope.makeUnsafe()
      run = { scope, sparing, sweepOnExit: view.info.state !== null }
      state.adopted(yield* Scope.provide(processes.adopt(hooksOf(scope)), scope))
    }).pipe(Effect.orDie, reportingDefects)

  /** Answers the waiting requests, now that the run has ended or cannot be ended, and begins the next run if wanted. */
  const answerRequests = (error?: Unreachable) =>
    Effect.gen(function* () {
      yield* endRound
      const [requests, start] = [waiting, error ? undefined : next]
      waiting = []
      next = undefined
      if (error) yield* Effect.logError(error.message)
      if (!start) state.restartAbandoned()
      const stopped = error ? Effect.fail(error) : Effect.succeed(view.info)
      const started = start && Effect.fromResult(yield* Effect.result(begin(start)))
      state.restartAbandoned()
      for (const request of requests) {
        if (request._tag !== "Start") request.reply(stopped)
        // A session that closes fails the calls that it has not answered.
        else if (!closing) request.reply(started ?? stopped)
      }
    })

  /** Moves the run's phase on. Once nothing runs any more, the last output is recorded, and only then the exit. */
  const advance = (event: PhaseEvent, error?: Unreachable) =>
    Effect.gen(function* () {
      if (state.advance(event)?._tag !== "Draining") return
      yield* state.terminal()?.drain ?? Effect.void
      for (let turn = 0; !state.takeOutput(turn < lastTurns ? turnMs : 0); turn++) {
        state.endTurn()
        yield* Effect.yieldNow
      }
      const end = state.advance({ _tag: "Drained" })
      if (end?._tag === "Exited") state.exited(end)
      // The run is closed only after its exit is stored, because closing makes the keeper forget the exit status.
      yield* closeRun
      state.endTurn()
      yield* answerRequests(error)
    })

  return {
    /** Whether the session was asked to close, and has done all that it can for its run. */
    isClosed: (): boolean => closing && waiting.length === 0,
    closeRun,
    adopt,
    resume: Effect.andThen(state.resumed, beginLooks),
    setSweepOnExit: (sweep: boolean, grace: Duration.Input = defaultGraceMs): void => {
      exitGraceMs = Duration.toMillis(grace)
      if (run) run.sweepOnExit = sweep
    },

    request: (request: Start | Stop): Effect.Effect<void> => {
      waiting.push(request)
      closing ||= request._tag === "Close"
      const phase = state.advance({ _tag: "StopAsked", by: request._tag === "Start" ? "restart" : "stop" })
      const isStopped = closing || (phase?._tag === "Stopping" && phase.by === "stop")
      // Restarts that overlap share one new run, of the last program that any of them named.
      next = request._tag === "Start" && !isStopped ? { ...request, launch: request.launch ?? next?.launch } : undefined
      // An ended run may have detached processes. Only a session that never ran has nothing to sweep.
      return view.info.run === 0 ? answerRequests() : beginSweep(request.plan.begin)
    },

    programExited: (scope: Scope.Scope, status: ExitStatus) =>
      Effect.gen(function* () {
        if (run?.scope !== scope) return
        const { sweepOnExit } = run
        if (sweepOnExit && state.phase()?._tag === "Running")
          yield* beginSweep(Effect.succeed({ graceMs: exitGraceMs }))
        yield* advance({ _tag: "ProgramExited", status, sweep: sweepOnExit })
      }),

    swept: ({ round: own, result }: Swept) =>
      Effect.gen(function* () {
        if (own !== round) return
        const [found, error] = Result.isSuccess(result) ? [result.success.survivors] : [undefined, result.failure]
        if (Result.isSuccess(result)) state.sweepEnded(result.success)
        if (run && exitIsKnown()) return yield* advance({ _tag: "Swept", survivors: found ?? [] }, error)
        state.advance({ _tag: "Survived" })
        // Another user's program may be hidden from the sweep.
        if (found) state.swept(run && found.length === 0 ? [`${view.info.command} (${view.info.pid})`] : found)
        yield* answerRequests(error)
      }),

    /** Ends the run after a defect. Any part of the session may be broken, so no step relies on an earlier step. */
    abort: (defect: string) =>
      Effect.gen(function* () {
        const attempt = Effect.ignoreCause({ log: "Error" })
        yield* endRound
        waiting = []
        next = undefined
        const phase = state.phase()
        if (!run && !phase) return state.restartAbandoned()
        const killing = processes.sweep({ signal: "SIGKILL", graceMs: 0, sparing: run?.sparing })
        const { survivors } = yield* Effect.catchCause(killing, (cause) =>
          Effect.as(Effect.logError(cause), { survivors: [] }),
        )
        yield* attempt(state.terminal()?.drain ?? Effect.void)
        yield* attempt(Effect.sync(() => state.takeOutput(0)))
        yield* attempt(closeRun)
        // A run whose terminal could not be taken over has no phase.
        if (!phase && view.info.status !== "running") return state.restartAbandoned()
        const known = phase?._tag === "Running" ? undefined : phase
        const by = known?.by === "stop" ? "stop" : "program"
        state.exited({ by, status: known?.status ?? killed, survivors }, defect)
      }),
  }
}
