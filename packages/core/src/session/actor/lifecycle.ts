// The part of the actor that begins and ends runs. Sweeps run beside the mailbox, so a kill can cut a grace short.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Result from "effect/Result"
import * as Scope from "effect/Scope"
import type { ExitStatus } from "../../domain/info.ts"
import type { SweepOptions } from "../../process/sweep.ts"
import type { SessionProcesses } from "../../pty/host.ts"
import { cannotSpawn } from "../../pty/preflight.ts"
import { scheduleLooks } from "./attention.ts"
import { turnMs } from "./draw.ts"
import type { Message, RunOptions, Start, Stop, SweepNews } from "./messages.ts"
import type { PhaseEvent } from "./phase.ts"
import type { State } from "./state.ts"

/** How long a tree is given between the polite signal and SIGKILL, unless the caller says otherwise. */
export const defaultGraceMs = 2000

/** The turns that the last output of a run gets. What is left then is kept but not drawn, so that a stop is prompt. */
const lastTurns = 200

/** How long the program's exit may lag behind a sweep. After one that left nobody it is sure to come, if late. */
const exitPatience = { afterCleanSweep: "10 seconds", otherwise: "1 second" } as const

const killed: ExitStatus = { exitCode: 137, signal: "SIGKILL" }

export const makeLifecycle = (state: State, processes: SessionProcesses, send: (message: Message) => void) => {
  const { view } = state
  /** The current run's scope holds its terminal and its watch for questions. */
  let run: { readonly scope: Scope.Closeable; sweepOnExit: boolean } | undefined
  /** The requests that wait for the run's end, and the one whose run is to follow it. */
  let waiting: Array<Start | Stop> = []
  let next: Start | undefined
  let closing = false
  /** The sweeps under way are one round: the first to end speaks for them all. */
  const sweeps: Array<Fiber.Fiber<void>> = []
  let round = 0
  let swept: SweepNews["result"] | undefined

  const watched = (work: Effect.Effect<void>) =>
    Effect.catchCause(work, (cause) =>
      Effect.sync(() => void (Cause.hasDies(cause) && send({ _tag: "Defect", cause }))),
    )

  const forkInRound = Effect.fnUntraced(function* (work: (round: number) => Effect.Effect<SweepNews>) {
    sweeps.push(yield* Effect.forkChild(watched(Effect.map(work(round), send)), { startImmediately: true }))
  })

  const beginSweep = (how: SweepOptions) =>
    forkInRound((round) =>
      Effect.map(Effect.result(processes.sweep(how)), (result) => ({ _tag: "Swept", round, result })),
    )

  /** A sweep that went on would kill the next run's processes. */
  const endRound = Effect.suspend(() => {
    round++
    return Fiber.interruptAll(sweeps.splice(0))
  })

  const closeRun = Effect.suspend(() => {
    const ended = run
    run = undefined
    return ended ? Scope.close(ended.scope, Exit.void) : Effect.void
  })

  const begin = Effect.fnUntraced(function* ({ launch, sweepOnExit }: RunOptions) {
    const { run: before, survivors } = view.info
    if (run) return yield* cannotSpawn(launch.command, ["no-resources", `${survivors.join(", ")} outlived SIGKILL`])
    const { scope } = (run = { scope: Scope.makeUnsafe(), sweepOnExit })
    const spawn = processes.spawn(launch, view.info, {
      onOutput: () => send({ _tag: "OutputReady" }),
      onExit: (status) => send({ _tag: "ProgramExited", run: before + 1, status }),
      onInputProgress: () => send({ _tag: "InputRead" }),
    })
    state.started(launch, yield* Effect.tapError(Scope.provide(spawn, scope), () => closeRun))
    yield* Effect.forkIn(watched(scheduleLooks(view, (since) => send({ _tag: "Look", since }))), scope)
    return view.info
  })

  /** Answers those who waited, now that the run has ended or is known not to, and begins the next if one is wanted. */
  const settle = Effect.gen(function* () {
    yield* endRound
    const [requests, start, result] = [waiting, next, swept]
    waiting = []
    next = swept = undefined
    const error = result && Result.isFailure(result) ? result.failure : undefined
    if (error) yield* Effect.logError(error.message)
    const started = start && !error ? Effect.fromResult(yield* Effect.result(begin(start.options))) : undefined
    state.restartAbandoned()
    const stopped = error ? Effect.fail(error) : Effect.succeed(view.info)
    for (const request of requests) {
      if (request._tag !== "Start") request.reply(stopped)
      // A session that closes fails the calls that it has not answered.
      else if (!closing) request.reply(started ?? stopped)
    }
  })

  /** Moves the run's phase on. Once nothing runs any more, the last output is recorded, and only then the exit. */
  const advance = Effect.fnUntraced(function* (event: PhaseEvent) {
    if (state.advance(event)?._tag !== "Draining") return
    yield* state.terminal()?.drain ?? Effect.void
    for (let turn = 0; !state.takeOutput(turn < lastTurns ? turnMs : 0); turn++) {
      state.endTurn()
      yield* Effect.yieldNow
    }
    yield* closeRun
    const end = state.advance({ _tag: "Drained" })
    if (end?._tag === "Exited") state.exited(end)
    state.endTurn()
    yield* settle
  })

  return {
    /** Whether the session was asked to close, and has done all that it can for its run. */
    isClosed: (): boolean => closing && waiting.length === 0,
    closeRun,
    setSweepOnExit: (sweep: boolean): void => void (run && (run.sweepOnExit = sweep)),

    request: (request: Start | Stop): Effect.Effect<void> => {
      waiting.push(request)
      closing ||= request._tag === "Close"
      const phase = state.advance({ _tag: "StopAsked", by: request._tag === "Start" ? "restart" : "stop" })
      const isStopped = closing || (phase?._tag === "Stopping" && phase.by === "stop")
      next = request._tag === "Start" && !isStopped ? request : undefined
      // Between two runs there may still be processes that the last one detached.
      return view.info.run === 0 ? settle : beginSweep(request.how)
    },

    programExited: Effect.fnUntraced(function* (status: ExitStatus) {
      const sweep = run?.sweepOnExit === true
      if (sweep && state.phase()?._tag === "Running") yield* beginSweep({ graceMs: defaultGraceMs })
      yield* advance({ _tag: "ProgramExited", status, sweep })
    }),

    sweepEnded: Effect.fnUntraced(function* (news: SweepNews) {
      if (news.round !== round) return
      yield* endRound
      const { result } = news
      const found = Result.getOrUndefined(result)
      swept = result
      if (run && news._tag === "Swept") {
        const patience = found?.length === 0 ? exitPatience.afterCleanSweep : exitPatience.otherwise
        // The yield lets an exit be heard first, should this process have been stalled past the timer.
        const lapse = Effect.andThen(Effect.sleep(patience), Effect.yieldNow)
        yield* forkInRound((round) => Effect.as(lapse, { _tag: "Survived", round, result }))
        return yield* advance({ _tag: "Swept", survivors: found ?? [] })
      }
      state.advance({ _tag: "Survived" })
      if (found) state.swept(run && found.length === 0 ? [`${view.info.command} (${view.info.pid})`] : found)
      yield* settle
    }),

    /** Ends the run after a defect. Any part of it may be what is broken, so no step relies on the one before. */
    abort: Effect.fnUntraced(function* (defect: string) {
      const attempt = Effect.ignoreCause({ log: "Error" })
      yield* endRound
      waiting = []
      next = swept = undefined
      const phase = state.phase()
      if (!run && !phase) return state.restartAbandoned()
      const survivors = yield* Effect.catchCause(processes.sweep({ signal: "SIGKILL", graceMs: 0 }), (cause) =>
        Effect.as(Effect.logError(cause), []),
      )
      yield* attempt(state.terminal()?.drain ?? Effect.void)
      yield* attempt(Effect.sync(() => state.takeOutput(0)))
      yield* attempt(closeRun)
      if (!phase) return state.restartAbandoned()
      const known = phase._tag === "Running" ? undefined : phase
      const by = known?.by === "stop" ? "stop" : "program"
      state.exited({ by, status: known?.status ?? killed, survivors }, defect)
    }),
  }
}
