// The Effect shell around `step` for one stack: it feeds it inputs one at a time, and carries out what it decides.
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as FiberSet from "effect/FiberSet"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { Env } from "../domain/basics.ts"
import type { CannotSpawn } from "../domain/errors.ts"
import type { ExitStatus, Info } from "../domain/info.ts"
import type { Program, StopOptions } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { type Standing, standings } from "./explain.ts"
import { type Action, emptyStack, type Input, type Report, type Stack } from "./model.ts"
import { backoffOf } from "./policy.ts"
import { step } from "./reconcile.ts"
import { carryOut } from "./run.ts"
import type { ProcessSpec } from "./spec.ts"
import { fileChanges } from "./watch.ts"

/** A process's session, and what the shell keeps beside the model. */
export interface Slot {
  readonly id: string
  /** What its next run starts. Without it, the session runs what it ran before. */
  program?: Program | undefined
  /** A first run that was started already. */
  begun?: Info | undefined
  halts?: Queue.Enqueue<StopOptions>
  spawnError?: CannotSpawn | undefined
  nextDelay?: (now: number, exit: ExitStatus) => Effect.Effect<readonly [unknown, Duration.Duration], unknown>
  shown?: Standing
  watched?: ProcessSpec | undefined
}

const placeOf = ({ cwd = "/", baseEnv, env }: Program = {}): { cwd: string; env: Env } => ({
  cwd,
  env: { ...baseEnv, ...env },
})

/** Keeps one stack, or one session with a restart policy, in its scope. */
export const makeKeeper = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const runs = yield* FiberSet.make()
  const timers = yield* FiberMap.make<string>()
  const watchers = yield* FiberMap.make<string>()
  const turn = Semaphore.makeUnsafe(1)
  const slots = new Map<string, Slot>()
  const waiters = new Set<() => void>()
  let stack = emptyStack

  const begin = Effect.fnUntraced(function* (slot: Slot, first: boolean) {
    const { id, begun, program } = slot
    slot.begun = slot.spawnError = undefined
    if (begun) return begun
    const info = yield* sessions
      .restart({ id, program })
      .pipe(Effect.tapErrorTag("CannotSpawn", (error) => Effect.sync(() => (slot.spawnError = error))))
    // The session counts every run that it ever had, and a stack that is brought up anew starts from none.
    if (first && info.restarts > 0) yield* Effect.ignore(sessions.update({ id, supervision: { restarts: 0 } }))
    return info
  })

  const delay = Effect.fnUntraced(function* (
    slot: Slot,
    action: Extract<Action, { type: "delay" }>,
    report: (report: Report) => Effect.Effect<void>,
  ) {
    if (action.afresh || !slot.nextDelay) slot.nextDelay = yield* Schedule.toStep(backoffOf(action.spec))
    const next = yield* Effect.exit(slot.nextDelay(yield* Clock.currentTimeMillis, action.exit))
    if (next._tag === "Failure") return yield* report({ type: "schedule-over" })
    yield* report({ type: "delayed", delay: Duration.toMillis(next.value[1]) })
    yield* Effect.sleep(next.value[1])
    yield* report({ type: "delay-over" })
  })

  const perform = Effect.fnUntraced(function* (action: Action) {
    const { spec, epoch } = action
    const { name } = spec
    const slot = slots.get(name)
    // The yield lets the step that forks a fiber finish before that fiber asks for the next.
    const report = (what: Report) =>
      Effect.andThen(Effect.yieldNow, dispatch({ type: "report", name, epoch, report: what }))
    if (slot === undefined) return yield* FiberSet.run(runs, report({ type: "lost" }))
    switch (action.type) {
      case "spawn": {
        const halts = (slot.halts = yield* Queue.unbounded<StopOptions>())
        const run = { sessions, id: slot.id, spec, place: placeOf(slot.program), halts, report }
        return yield* FiberSet.run(runs, carryOut({ ...run, begin: begin(slot, action.first) }))
      }
      case "halt":
        return slot.halts && Queue.offerUnsafe(slot.halts, action.options)
      case "delay":
        return yield* FiberMap.run(timers, name, delay(slot, action, report))
      case "remove":
        slots.delete(name)
        return yield* Effect.ignore(sessions.remove({ id: slot.id }))
    }
  })

  /** Tells each session how its process stands, if that has changed. */
  const publish = Effect.fnUntraced(function* () {
    for (const [name, standing] of standings(stack)) {
      const slot = slots.get(name)
      if (!slot || (slot.shown?.state === standing.state && slot.shown.why === standing.why)) continue
      slot.shown = standing
      yield* Effect.ignore(sessions.update({ id: slot.id, supervision: standing }))
    }
  })

  /** Watches the files of the processes that are meant to be up, and of no others. */
  const adjustWatchers = Effect.fnUntraced(function* () {
    for (const [name, slot] of slots) {
      const process = stack.processes.get(name)
      const spec = process?.want === "up" && process.spec.watch ? process.spec : undefined
      if (spec === slot.watched) continue
      slot.watched = spec
      const changes = spec?.watch ? fileChanges(placeOf(slot.program).cwd, spec.watch) : Stream.empty
      yield* FiberMap.run(
        watchers,
        name,
        Stream.runForEach(changes, (path) => dispatch({ type: "file-changed", name, path })),
      )
    }
  })

  const apply = Effect.fnUntraced(function* (input: Input): Effect.fn.Return<void> {
    const next = step(stack, input, yield* Clock.currentTimeMillis)
    stack = next.stack
    // States first, so that nobody sees a new run under the state of the last.
    yield* publish()
    yield* adjustWatchers()
    yield* Effect.forEach(next.actions, perform, { concurrency: "unbounded", discard: true })
    for (const waiter of waiters) waiter()
  })

  const exclusively = <A, E>(effect: Effect.Effect<A, E>) => turn.withPermit(Effect.uninterruptible(effect))
  const dispatch = (input: Input): Effect.Effect<void> => exclusively(apply(input))

  return {
    slots,
    stack: (): Stack => stack,
    dispatch,
    /** Runs `change`, which may apply inputs and alter slots, with nothing else in between. */
    transact: <A, E>(change: (step: typeof apply) => Effect.Effect<A, E>) =>
      exclusively(Effect.suspend(() => change(apply))),
    /** Waits until `check` gives something other than `undefined` or `false`, of a stack whose states are published. */
    until: <A>(check: (stack: Stack) => A | undefined | false): Effect.Effect<A> =>
      Effect.andThen(
        turn.withPermit(Effect.void),
        Effect.callback<A>((resume) => {
          const waiter = () => {
            const result = check(stack)
            if (result === undefined || result === false) return
            waiters.delete(waiter)
            resume(Effect.as(Effect.yieldNow, result))
          }
          waiters.add(waiter)
          waiter()
          return Effect.sync(() => waiters.delete(waiter))
        }),
      ),
  }
})

export type Keeper = Effect.Success<ReturnType<typeof makeKeeper>>
