// The whole life of a session: one fiber that takes messages from a mailbox, and holds each run in a scope.
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import type { Scope } from "effect/Scope"
import type { Size } from "../domain/basics.ts"
import type { CannotSpawn } from "../domain/errors.ts"
import type { EndedBy, ExitStatus, Info } from "../domain/info.ts"
import type { SweepOptions } from "../process/sweep.ts"
import type { ProcessTree } from "../process/tree.ts"
import type { Watchdog } from "../process/watchdog.ts"
import type { Launch } from "../pty/native.ts"
import { openPty } from "../pty/pty.ts"
import type { SessionLog } from "../store/session-log.ts"
import type { EventHub } from "./event-hub.ts"
import { makeOutputQueue } from "./output-queue.ts"
import { type Ending, type Phase, transition } from "./phase.ts"
import { makeRecorder } from "./recorder.ts"
import type { SessionState } from "./state.ts"

/** How long a tree is given between the polite signal and SIGKILL, unless the caller says otherwise. */
export const defaultGraceMs = 2000

/** How long output is drawn before other sessions get their turn. An ordinary batch takes less. */
const turnMs = 8

/** A resize waits this long for the output that was printed for the old size. */
const beforeResizeMs = 100

/** The turns that the last output of a run gets. What is left then is kept but not drawn, so that a stop is prompt. */
const lastTurns = 200

type Start = { readonly _tag: "Start"; readonly launch: Launch; readonly reply: Deferred.Deferred<Info, CannotSpawn> }

type Message =
  | Start
  | { readonly _tag: "Stop"; readonly by: EndedBy; readonly how: SweepOptions; readonly reply: Deferred.Deferred<Info> }
  | { readonly _tag: "Resize"; readonly size: Size; readonly reply: Deferred.Deferred<Info> }
  /** Output waits in its own queue, and at most one of these stands for it here, so a flood cannot delay a stop. */
  | { readonly _tag: "OutputReady" }
  | { readonly _tag: "ProgramExited"; readonly status: ExitStatus }
  | { readonly _tag: "Swept"; readonly run: number; readonly survivors: ReadonlyArray<string> }

export interface ActorParts {
  readonly state: SessionState
  readonly tree: ProcessTree
  readonly log: SessionLog | undefined
  /** The PubSub. */
  readonly events: EventHub
  readonly watchdog: Watchdog
  /** Called after each batch of output, and to learn what an ending asks of a person. */
  readonly onOutput: () => void
  readonly attentionAfter: (ending: Ending) => Info["attention"]
}

/** The commands that a session's fiber takes. */
export interface Actor {
  start(launch: Launch): Effect.Effect<Info, CannotSpawn>
  stop(by: EndedBy, how: SweepOptions): Effect.Effect<Info>
  resize(size: Size): Effect.Effect<Info>
}

/** Forks the session's fiber into the scope. Stop the run before closing it. */
export const makeActor = Effect.fnUntraced(function* (parts: ActorParts): Effect.fn.Return<Actor, never, Scope> {
  const { state, tree, log, events, watchdog } = parts
  const { id } = state.info
  const recorder = makeRecorder(state, log, yield* Clock.Clock)
  const mailbox = yield* Queue.unbounded<Message>()
  /** The fiber has nothing to do. Work is then done in the caller's stack, since a turn of the event loop is slow. */
  let waiting = false
  const nextMessage = Effect.suspend(() => {
    waiting = true
    return Effect.ensuring(
      Queue.take(mailbox),
      Effect.sync(() => (waiting = false)),
    )
  })
  const post = (message: Message) => {
    Queue.offerUnsafe(mailbox, message)
    if (waiting) Queue.flushUnsafe(mailbox)
  }
  const sweep = (how: SweepOptions) => Effect.promise((abort) => tree.sweep({ ...how, abort }))

  const resize = (size: Size) => {
    if (size.cols === state.info.cols && size.rows === state.info.rows) return state.info
    state.screen.resize(size)
    state.pty?.resize(size)
    if (state.pty) recorder.milestone({ _tag: "Resize", ...size })
    return state.setInfo(size)
  }

  const announceStart = ({ command, args, cwd }: Launch, pid: number) => {
    const { cols, rows, run, restarts } = state.info
    const mark = run > 0 ? state.screen.markRestart("restarted") : undefined
    state.runStart = state.ring.end
    const startedAt = recorder.milestone({ _tag: "Start", run: run + 1, cols, rows }, { mark })
    const blank = { exitCode: null, signal: null, endedAt: null, endedBy: null, attention: null, survivors: [] }
    const counts = { run: run + 1, restarts: run > 0 ? restarts + 1 : restarts }
    return state.setInfo({ ...blank, ...counts, command, args, cwd, status: "running", pid, startedAt })
  }

  const announceExit = (ending: Ending) => {
    const { by: endedBy, status, survivors } = ending
    const endedAt = recorder.milestone({ _tag: "Exit", exitCode: status.exitCode }, { status })
    const attention = parts.attentionAfter(ending)
    const info = state.publish({ status: "exited", ...status, endedAt, endedBy, survivors, attention })
    events.publish({ type: "pty.exited", properties: { id, exitCode: status.exitCode } })
    state.notify()
    return info
  }

  /** One run, from the spawn to its last byte. Its scope holds the PTY, the watchdog's entry and the sweeps. */
  const run = Effect.fnUntraced(function* ({ launch, reply }: Start, stoppers: Array<Deferred.Deferred<Info>>) {
    const output = makeOutputQueue(() => {
      if (!waiting) return post({ _tag: "OutputReady" })
      // Even waking the fiber would be a tenth of an echo's time.
      waiting = false
      onOutputReady()
      waiting = true
    })
    yield* Effect.acquireRelease(
      Effect.sync(() => watchdog.watch(id)),
      () => Effect.sync(() => watchdog.forget(id)),
    )
    const pty = yield* openPty(launch, state.info, {
      onData: output.offer,
      onExit: (status) => post({ _tag: "ProgramExited", status }),
      onInputProgress: () => state.notify(),
    })
    tree.lead(pty.pid)
    watchdog.watch(id, pty.pid)
    state.pty = pty
    yield* Effect.addFinalizer(() => Effect.sync(() => (state.pty = undefined)))

    let heldBack = false
    state.onInput = output.expectEcho
    state.onRoom = () => {
      if (!heldBack || !recorder.hasRoom()) return
      heldBack = false
      // Not at once: the reader that made room is in the middle of its step.
      Queue.offerUnsafe(mailbox, { _tag: "OutputReady" })
    }
    const takeOutput = (millis: number) => {
      const emptied = output.take((batch) => recorder.output(batch, millis))
      if (emptied) pty.resume()
      parts.onOutput()
      state.notify()
      return emptied
    }
    const onOutputReady = () => {
      heldBack = !recorder.hasRoom()
      if (!heldBack) takeOutput(turnMs)
    }

    const started = announceStart(launch, pty.pid)
    const beginSweep = (how: SweepOptions) =>
      sweep(how).pipe(
        Effect.map((survivors) => post({ _tag: "Swept", run: started.run, survivors })),
        Effect.forkScoped,
      )
    yield* Deferred.succeed(reply, started)

    let phase: Phase = { _tag: "Running" }
    while (phase._tag !== "Exited") {
      if (phase._tag === "Draining") {
        yield* Effect.promise(tree.release)
        pty.drain()
        for (let turn = 0; !takeOutput(turn < lastTurns ? turnMs : 0); turn++) yield* Effect.yieldNow
        phase = transition(phase, { _tag: "Drained" })
        continue
      }
      const message = yield* nextMessage
      switch (message._tag) {
        case "OutputReady":
          onOutputReady()
          break
        case "Resize":
          if (!heldBack) takeOutput(beforeResizeMs)
          yield* Deferred.succeed(message.reply, resize(message.size))
          break
        case "Stop":
          stoppers.push(message.reply)
          phase = transition(phase, { _tag: "StopAsked", by: message.by })
          yield* beginSweep(message.how)
          break
        case "ProgramExited": {
          const supervised = state.info.state !== null
          if (supervised && phase._tag === "Running") yield* beginSweep({ graceMs: defaultGraceMs })
          phase = transition(phase, { ...message, sweep: supervised })
          break
        }
        case "Swept":
          if (message.run === started.run) phase = transition(phase, message)
          break
        case "Start":
          yield* Deferred.succeed(message.reply, state.info)
      }
    }
    return phase
  }, Effect.scoped)

  /** Sweeps for what an ended program detached. They run beside the mailbox, so that a kill can cut a grace short. */
  const lateSweeps = yield* FiberSet.make()

  /** Between runs. */
  const idle = Effect.gen(function* () {
    const message = yield* nextMessage
    if (message._tag === "Start") {
      // They would take the new run for a leftover.
      yield* FiberSet.awaitEmpty(lateSweeps)
      const stoppers: Array<Deferred.Deferred<Info>> = []
      yield* Effect.matchEffect(run(message, stoppers), {
        onFailure: (error) => Deferred.fail(message.reply, error),
        onSuccess: (ending) => {
          const info = announceExit(ending)
          return Effect.forEach(stoppers, (stopper) => Deferred.succeed(stopper, info))
        },
      })
    } else if (message._tag === "Stop") {
      const answer = (survivors: Info["survivors"]) => Deferred.succeed(message.reply, state.setInfo({ survivors }))
      yield* state.info.run === 0 ? answer([]) : FiberSet.run(lateSweeps, Effect.flatMap(sweep(message.how), answer))
    } else if (message._tag === "Resize") {
      yield* Deferred.succeed(message.reply, resize(message.size))
    }
  })

  yield* Effect.forkScoped(Effect.forever(idle))

  const ask = <E>(message: (reply: Deferred.Deferred<Info, E>) => Message) =>
    Effect.suspend(() => {
      const reply = Deferred.makeUnsafe<Info, E>()
      post(message(reply))
      // Whoever asks too late for an answer gets the last state.
      return Effect.raceFirst(
        Deferred.await(reply),
        state.until(() => state.removed && state.info),
      )
    })

  return {
    start: (launch) => ask<CannotSpawn>((reply) => ({ _tag: "Start", launch, reply })),
    stop: (by, how) => ask<never>((reply) => ({ _tag: "Stop", by, how, reply })),
    resize: ({ cols, rows }) => ask<never>((reply) => ({ _tag: "Resize", size: { cols, rows }, reply })),
  }
})
