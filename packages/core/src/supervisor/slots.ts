// The sessions of one stack, and all that its actor does to them.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Latch from "effect/Latch"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import type * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import type { ExitStatus, Info } from "../domain/info.ts"
import type { Program, StopOptions } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import type { StackReader } from "./api.ts"
import { dropSession } from "./bring-up.ts"
import { commandContextOf } from "./checks.ts"
import { type Explanation, explainAll } from "./explain.ts"
import type { HookRunner } from "./hooks.ts"
import { isLogOf, logPathOf, type LogProgress } from "./log-file.ts"
import { type Action, type Input, neededAs, type Report, type SideTask, type Stack } from "./model.ts"
import type { Monitor } from "./monitor.ts"
import { asksOwnerForDelays, backoffOf } from "./policy.ts"
import type { Questions } from "./questions.ts"
import type { Step } from "./reconcile.ts"
import { type Caller, superviseRun } from "./run.ts"
import type { Persistence } from "./saved.ts"
import type { ProcessSpec } from "./spec.ts"
import { followPlan } from "./timetable.ts"
import { type EarlierFiles, fileChanges } from "./watch.ts"

/** What the actors of one supervisor share. */
export interface Shared {
  readonly sessions: SessionsApi
  readonly monitor: Monitor
  readonly hooks: HookRunner
  readonly questions: Questions
  /** Held from the choice of a stack's ports until its sessions show them, so that no two stacks choose the same. */
  readonly choosingPorts: Semaphore.Semaphore
  readonly reader: (typeof StackReader)["Service"]
  readonly persistence?: Persistence | undefined
}

/** A process's session, and what the actor keeps beside the model. */
export interface Slot {
  readonly id: string
  /** The program for a run with these settings. Without one, the session runs what it ran before. */
  program?: ((spec: ProcessSpec) => Program) | undefined
  /** Open while another process needs this one to be ready. */
  needed?: Latch.Latch
  hasOwnProgram?: boolean
  caller?: Caller | undefined
  /** From an earlier daemon: how far its log file has got, and what was known of its watched files. */
  logged?: LogProgress
  earlierFiles?: EarlierFiles | undefined
  recheck?: Effect.Effect<void>
  begun?: Info | undefined
  halts?: Queue.Enqueue<StopOptions>
  nextDelay?: (now: number, exit: ExitStatus) => Effect.Effect<readonly [unknown, Duration.Duration], unknown>
  timer?: Fiber.Fiber<void>
  watch?: { readonly spec: ProcessSpec; readonly fiber: Fiber.Fiber<void> } | undefined
  shown?: Explanation
}

/** A call that fails or throws must not keep the rest of a step from being carried out, or its stack would be stuck. */
const attempt = (call: Effect.Effect<unknown, unknown>) => Effect.ignoreCause(Effect.ignore(call), { log: "Error" })

/** The fields of an explanation whose change is written to the session. */
const shownKeys = ["state", "why", "problem", "ready", "replicaOf"] as const

interface Owner {
  readonly tell: (input: Input) => Effect.Effect<void>
  readonly onLogged: (name: string, progress: LogProgress) => void
  readonly onUnassigned: (name: string) => void
}

export const makeSlots = ({ sessions, monitor, hooks, questions }: Shared, { tell, onLogged, onUnassigned }: Owner) => {
  const slots = new Map<string, Slot>()
  /** The log files of the whole stack. Watching them would restart a process on its own output, or on another's. */
  let logFiles: ReadonlyArray<string> = []

  const perform = Effect.fnUntraced(function* (action: Action, stack: Stack) {
    const { spec, epoch } = action
    const { name } = spec
    const slot = slots.get(name)
    const report = (report: Report) => tell({ type: "report", name, epoch, report })
    if (slot === undefined) return yield* report({ type: "lost" })
    const { id, begun } = slot
    const sideTask = (task: SideTask) => (failure: string | undefined) =>
      tell({ type: "side-task", name, task, failure })
    switch (action.type) {
      case "spawn": {
        const halts = yield* Queue.unbounded<StopOptions>()
        slot.halts = halts
        slot.begun = undefined
        const onRecheck = (recheck: Effect.Effect<void>) => {
          slot.recheck = recheck
        }
        const run = { id, spec, program: slot.program?.(spec), caller: slot.caller, begun, first: action.first, halts }
        const resumed = begun && action.resumed
        const logged = {
          from: (resumed && slot.logged) || { offset: 0 },
          save: (progress: LogProgress) => onLogged(name, progress),
        }
        return yield* Effect.forkChild(
          superviseRun({
            ...run,
            resumed,
            logged,
            sessions,
            monitor,
            report,
            onRecheck,
            untilNeeded: slot.needed?.await ?? Effect.never,
            askOwner: (ask) => questions.ask(id, ask),
            onLogFile: sideTask("logFile"),
          }),
        )
      }
      case "hook":
        return yield* hooks.run(id, action, commandContextOf(slot.program?.(spec)), sideTask(action.event))
      case "plan": {
        if (slot.timer) yield* Fiber.interrupt(slot.timer)
        const outcome = followPlan(spec.schedule ?? {}, action.plan, stack.processes.get(name)?.plannedAt)
        slot.timer = yield* Effect.forkChild(Effect.flatMap(outcome, (type) => report({ type, at: action.plan.at })))
        return
      }
      case "halt":
        if (slot.halts) Queue.offerUnsafe(slot.halts, action.options)
        return
      case "delay": {
        if (slot.timer) yield* Fiber.interrupt(slot.timer)
        const now = yield* monotonicNow
        const waited = Math.max(0, now - action.since)
        // Without a `nextDelay`, the schedule's earlier steps were taken under another daemon, and are skipped here.
        const earlier = slot.nextDelay ? 0 : (stack.processes.get(name)?.streak ?? 1) - 1
        if (action.afresh || !slot.nextDelay) slot.nextDelay = yield* Schedule.toStep(backoffOf(spec))
        const { nextDelay } = slot
        const next = Effect.suspend(() => nextDelay(now, action.exit))
        const skipped = Effect.replicateEffect(next, Math.min(earlier, 64), { discard: true })
        const scheduled = Effect.map(Effect.andThen(skipped, next), ([, delay]) => Duration.toMillis(delay))
        const asked = questions.ask(id, { _tag: "Delay", exit: action.exit, afresh: action.afresh, epoch })
        const chosen: Effect.Effect<number, unknown> = asksOwnerForDelays(spec)
          ? Effect.flatMap(asked, ({ delay }) => Effect.fromNullishOr(delay))
          : scheduled
        // Forked, since a caller's own Schedule may take its time.
        const wait = Effect.matchCauseEffect(chosen, {
          onFailure: () => report({ type: "schedule-over" }),
          onSuccess: (delay) =>
            Effect.andThen(
              report({ type: "delayed", delay }),
              Effect.delay(report({ type: "delay-over" }), Math.max(0, delay - waited)),
            ),
        })
        slot.timer = yield* Effect.forkChild(wait)
        return
      }
      case "remove":
        yield* unassign(name)
        return yield* attempt(dropSession(sessions, id))
    }
  })

  const unassign = (name: string) => {
    const { id = "", timer, watch } = slots.get(name) ?? {}
    slots.delete(name)
    onUnassigned(name)
    return Effect.andThen(Fiber.interruptAll([timer ?? [], watch?.fiber ?? []].flat()), hooks.cancel(id))
  }

  /** Writes a process's state and its reason to the session's info. */
  const show = ([name, explanation]: readonly [string, Explanation]) => {
    const slot = slots.get(name)
    if (!slot) return Effect.void
    slot.shown = explanation
    return attempt(sessions.update({ id: slot.id, supervision: explanation }))
  }

  /** Watches the files of `spec` from now on; without one, none. */
  const watchFiles = Effect.fnUntraced(function* (name: string, slot: Slot, spec: ProcessSpec | undefined) {
    if (slot.watch) {
      yield* Fiber.interrupt(slot.watch.fiber)
      yield* tell({ type: "files-seen", name, hash: undefined })
      yield* tell({ type: "side-task", name, task: "watch", failure: undefined })
    }
    slot.watch = undefined
    if (!spec?.watch) return
    const isLog = (path: string) => logFiles.some((logFile) => isLogOf(logFile, path))
    const changes = fileChanges(slot.program?.(spec).cwd ?? "/", spec.watch, isLog, slot.earlierFiles)
    const watching = Stream.runForEach(changes, ({ hash, changed: path, failure }) =>
      Effect.andThen(
        tell(path === undefined ? { type: "files-seen", name, hash } : { type: "file-changed", name, path, hash }),
        tell({ type: "side-task", name, task: "watch", failure }),
      ),
    )
    slot.watch = { spec, fiber: yield* Effect.forkChild(Effect.ignoreCause(watching, { log: "Unhandled" })) }
  })

  /** Writes each changed state to its session, updates the file watches, and then performs the step's actions. */
  const execute = Effect.fnUntraced(function* ({ stack, actions }: Step) {
    // States first, so that nobody sees a new run under the state of the last.
    const stale = [...explainAll(stack)].filter(([name, explanation]) => {
      const slot = slots.get(name)
      return slot && slot.shown !== explanation && shownKeys.some((key) => slot.shown?.[key] !== explanation[key])
    })
    yield* Effect.forEach(stale, show, { concurrency: "unbounded", discard: true })
    logFiles = [...stack.processes.values()].flatMap(({ spec }) => logPathOf(spec) ?? [])
    const needed = neededAs(stack, "ready")
    for (const [name, slot] of slots) {
      slot.needed ??= Latch.makeUnsafe()
      if (needed.has(name)) yield* slot.needed.open
      else slot.needed.closeUnsafe()
      const process = stack.processes.get(name)
      const spec = process?.want === "up" && process.spec.watch ? process.spec : undefined
      if (spec !== slot.watch?.spec) yield* watchFiles(name, slot, spec)
      slot.earlierFiles = undefined
    }
    for (const action of actions) yield* perform(action, stack)
  })

  return { slots, execute, unassign }
}
