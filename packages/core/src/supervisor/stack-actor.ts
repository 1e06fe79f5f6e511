// One stack's actor. It gives its messages to the pure `step`, one at a time, and carries out what that decides.
import type * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { isDeepStrictEqual } from "node:util"
import { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { ExitStatus, Info } from "../domain/info.ts"
import type { Program, StopOptions } from "../domain/requests.ts"
import type { CreateError, SessionsApi } from "../domain/sessions.ts"
import { describeDefect, makeMailbox, type Reply } from "../runtime/mailbox.ts"
import {
  folderConflict,
  type StackConflict,
  type StackNotFound,
  stackNotUp,
  type UpOrder,
  type UpResult,
} from "./api.ts"
import { assignSessions, resolveOrder, upResult } from "./bring-up.ts"
import { placeOf } from "./checks.ts"
import { type Standing, standings } from "./explain.ts"
import type { HookRunner } from "./hooks.ts"
import { type Action, emptyStack, type Input, type Report, type SideTask, type Stack } from "./model.ts"
import type { Monitor } from "./monitor.ts"
import { backoffOf } from "./policy.ts"
import { programOf } from "./program.ts"
import { isActive } from "./progress.ts"
import { step } from "./reconcile.ts"
import { withEarlierScripts, withRevised } from "./revise.ts"
import { carryOut } from "./run.ts"
import type { ProcessSpec, StackSpec } from "./spec.ts"
import { isFrom, type Origin } from "./stack-names.ts"
import { sleepUntil } from "./timetable.ts"
import { fileChanges } from "./watch.ts"

/** A stack as others see it, once its sessions show it too. */
export interface Snapshot {
  readonly stack: Stack
  /** Each process's session. With none, the stack is not up. */
  readonly ids: ReadonlyMap<string, string>
  /** What it was last brought up with, and under which name that asked for. A single session has neither. */
  readonly order?: UpOrder | undefined
  readonly origin?: Origin | undefined
}

/** What the actors of one supervisor share. */
export interface Shared {
  readonly sessions: SessionsApi
  readonly monitor: Monitor
  readonly hooks: HookRunner
}

type Message =
  /** A restart's `program` replaces what its process runs. */
  | {
      readonly _tag: "Input"
      readonly input: Input
      readonly program?: Program | undefined
      readonly reply?: Reply<Stack>
    }
  | {
      readonly _tag: "Up"
      readonly order: UpOrder
      readonly asked: Origin["asked"]
      readonly reply: Reply<UpResult, StackConflict | CreateError>
    }
  /** Restarts a process as `fresh` has it. */
  | {
      readonly _tag: "Revise"
      readonly fresh: StackSpec
      readonly name: string
      readonly options: StopOptions
      readonly reply: Reply<Stack, StackConflict | CreateError>
    }
  /** Supervises a single session, whose first run may have begun already. */
  | { readonly _tag: "Adopt"; readonly info: Info; readonly spec: ProcessSpec; readonly reply: Reply<Stack> }
  | { readonly _tag: "Removed"; readonly id: string; readonly reply: Reply<Stack> }
  | { readonly _tag: "Sync"; readonly reply: Reply<Stack> }

/** A process's session, and what the actor keeps beside the model. */
interface Slot {
  readonly id: string
  /** What its next run starts. Without it, the session runs what it ran before. */
  program?: () => Program
  recheck?: Effect.Effect<void>
  begun?: Info | undefined
  halts?: Queue.Enqueue<StopOptions>
  nextDelay?: (now: number, exit: ExitStatus) => Effect.Effect<readonly [unknown, Duration.Duration], unknown>
  timer?: Fiber.Fiber<void>
  watch?: { readonly spec: ProcessSpec; readonly fiber: Fiber.Fiber<void> } | undefined
  shown?: Standing
}

/** A call that fails or throws must not keep the rest of a step from being carried out, or its stack would be stuck. */
const attempt = (call: Effect.Effect<unknown, unknown>) => Effect.ignoreCause(Effect.ignore(call), { log: "Error" })

/** The actor of one stack, or of one session with a restart policy. The caller forks `life`, which ends with its last session. */
export const makeStackActor = Effect.fnUntraced(function* (
  { sessions, monitor, hooks }: Shared,
  stackName: string | undefined,
) {
  const mailbox = yield* makeMailbox<Message, StackNotFound | Unreachable>()
  const snapshot = yield* SubscriptionRef.make<Snapshot>({ stack: emptyStack, ids: new Map() })
  const slots = new Map<string, Slot>()
  let stack = emptyStack
  let order: UpOrder | undefined
  let origin: Origin | undefined
  const ids = () => new Map(Array.from(slots, ([name, { id }]) => [name, id]))
  const tell = (input: Input) => Effect.sync(() => mailbox.post({ _tag: "Input", input }))

  const perform = Effect.fnUntraced(function* (action: Action) {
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
        const halts = (slot.halts = yield* Queue.unbounded<StopOptions>())
        slot.begun = undefined
        const onRecheck = (recheck: Effect.Effect<void>) => void (slot.recheck = recheck)
        const run = { id, spec, program: slot.program?.(), begun, first: action.first, halts }
        return yield* Effect.forkChild(
          carryOut({ ...run, sessions, monitor, report, onRecheck, onLogFile: sideTask("logFile") }),
        )
      }
      case "hook":
        return yield* hooks.run(id, action, placeOf(slot.program?.()), sideTask(action.event))
      case "plan":
        if (slot.timer) yield* Fiber.interrupt(slot.timer)
        return (slot.timer = yield* Effect.forkChild(
          Effect.andThen(sleepUntil(action.at), report({ type: "due", at: action.at })),
        ))
      case "halt":
        return slot.halts && Queue.offerUnsafe(slot.halts, action.options)
      case "delay": {
        if (slot.timer) yield* Fiber.interrupt(slot.timer)
        if (action.afresh || !slot.nextDelay) slot.nextDelay = yield* Schedule.toStep(backoffOf(spec))
        // Forked, since a caller's own Schedule may take its time.
        const wait = Effect.matchCauseEffect(slot.nextDelay(yield* Clock.currentTimeMillis, action.exit), {
          onFailure: () => report({ type: "schedule-over" }),
          onSuccess: ([, delay]) =>
            Effect.andThen(
              report({ type: "delayed", delay: Duration.toMillis(delay) }),
              Effect.delay(report({ type: "delay-over" }), delay),
            ),
        })
        return (slot.timer = yield* Effect.forkChild(wait))
      }
      case "remove":
        yield* unassign(name)
        return yield* attempt(sessions.remove({ id }))
    }
  })

  const unassign = (name: string) => {
    const { id = "", timer, watch } = slots.get(name) ?? {}
    slots.delete(name)
    return Effect.andThen(Fiber.interruptAll([timer ?? [], watch?.fiber ?? []].flat()), hooks.cancel(id))
  }

  /** Tells a session how its process stands. */
  const show = ([name, standing]: readonly [string, Standing]) => {
    const slot = slots.get(name)
    return slot ? attempt(sessions.update({ id: slot.id, supervision: (slot.shown = standing) })) : Effect.void
  }

  /** Watches the files of `spec` from now on; without one, none. */
  const watchFiles = Effect.fnUntraced(function* (slot: Slot, spec: ProcessSpec | undefined) {
    if (slot.watch) yield* Fiber.interrupt(slot.watch.fiber)
    slot.watch = undefined
    if (!spec?.watch) return
    const changes = fileChanges(slot.program?.().cwd ?? "/", spec.watch)
    const watching = Stream.runForEach(changes, (path) => tell({ type: "file-changed", name: spec.name, path }))
    slot.watch = { spec, fiber: yield* Effect.forkChild(Effect.ignoreCause(watching, { log: "Unhandled" })) }
  })

  const apply = Effect.fnUntraced(function* (input: Input) {
    const next = step(stack, input, yield* Clock.currentTimeMillis)
    stack = next.stack
    // States first, so that nobody sees a new run under the state of the last.
    const stale = [...standings(stack)].filter(([name, { state, why, problem }]) => {
      const slot = slots.get(name)
      return slot && (slot.shown?.state !== state || slot.shown.why !== why || slot.shown.problem !== problem)
    })
    yield* Effect.forEach(stale, show, { concurrency: "unbounded", discard: true })
    for (const [name, slot] of slots) {
      const process = stack.processes.get(name)
      const spec = process?.want === "up" && process.spec.watch ? process.spec : undefined
      if (spec !== slot.watch?.spec) yield* watchFiles(slot, spec)
    }
    for (const action of next.actions) yield* perform(action)
  })

  const forget = Effect.fnUntraced(function* (isGone: (id: string) => boolean) {
    for (const [name, { id }] of slots) {
      if (isGone(id)) yield* Effect.andThen(apply({ type: "stop", name, options: {} }), () => unassign(name))
    }
  })

  /** Gives an order's processes their ports and sessions. Those that `isRenewed` run what it says from now on. */
  const prepare = Effect.fnUntraced(function* (next: UpOrder, isRenewed: (name: string) => boolean) {
    const listed = yield* sessions.list()
    // Word of a removal may be late, or among events that were missed.
    yield* forget((id) => !listed.some((info) => info.id === id))
    const resolved = yield* resolveOrder(next, stack, listed, monitor)
    const { assigned, dropped } = yield* assignSessions(sessions, resolved, stack, ids(), listed)
    for (const { spec, id } of assigned) {
      const slot: Slot = slots.get(spec.name) ?? { id }
      if (isRenewed(spec.name) || !isDeepStrictEqual(stack.processes.get(spec.name)?.spec, spec) || !slot.program)
        slot.program = () => programOf(spec, resolved)
      slots.set(spec.name, slot)
    }
    order = next
    return { resolved, dropped }
  })

  const up = Effect.fnUntraced(function* (given: UpOrder, asked: Origin["asked"]) {
    const { name, folder } = given.stack
    if (origin && !isFrom(folder, origin)) {
      if (isActive(stack)) return yield* folderConflict(name, origin.folder)
      yield* Effect.forEach([...slots.keys()], unassign)
      ;[stack, order] = [emptyStack, undefined]
    }
    const { resolved, dropped } = yield* prepare(withEarlierScripts(given, order), () => true)
    origin = { folder, source: order?.source, asked }
    const [before, all] = [stack, ids()]
    // The scripts of an earlier order stay as they are.
    const names = given.names ?? given.stack.processes.flatMap((spec) => (spec.autostart === false ? [] : spec.name))
    yield* apply({ type: "up", specs: resolved.stack.processes, names })
    return upResult(resolved, before, stack, all, dropped)
  })

  const revise = Effect.fnUntraced(function* ({ fresh, name, options }: Extract<Message, { _tag: "Revise" }>) {
    if (!order || !origin) return stack
    const next = withRevised(order, fresh, name)
    if (next instanceof InvalidRequest) return yield* next
    const { resolved } = yield* prepare(next, (each) => each === name)
    origin = { ...origin, folder: next.stack.folder }
    yield* apply({ type: "restart", name, options, specs: resolved.stack.processes })
    return stack
  })

  const publish = Effect.suspend(() => SubscriptionRef.set(snapshot, { stack, ids: ids(), order, origin }))

  const answer = <A, E>(work: Effect.Effect<A, E>, reply: Reply<A, E>) =>
    Effect.flatMap(Effect.result(work), (result) => Effect.map(publish, () => reply(Effect.fromResult(result))))

  const handle = Effect.fnUntraced(function* (message: Message) {
    if (message._tag === "Up") return yield* answer(up(message.order, message.asked), message.reply)
    if (message._tag === "Revise") return yield* answer(revise(message), message.reply)
    if (message._tag === "Removed") yield* forget((id) => id === message.id)
    else if (message._tag === "Adopt") {
      const { info, spec } = message
      slots.set(spec.name, { id: info.id, begun: info.run > 0 ? info : undefined })
      yield* apply({ type: "up", specs: [spec] })
    } else if (message._tag === "Input") {
      const slot = "name" in message.input && slots.get(message.input.name)
      const { program } = message
      if (slot && program) slot.program = () => program
      yield* apply(message.input)
    }
    yield* publish
    message.reply?.(Effect.succeed(stack))
  })

  const recover = (cause: Cause.Cause<never>) =>
    Effect.map(Effect.logError(`defect in the supervisor of "${stackName ?? [...slots.keys()]}"`, cause), () =>
      mailbox.failOwed(Effect.fail(new Unreachable({ message: `the supervisor hit ${describeDefect(cause)}` }))),
    )

  const notUp = stackNotUp(stackName ?? "")
  const current = () => SubscriptionRef.getUnsafe(snapshot)

  const sync = mailbox.ask<Stack>((reply) => ({ _tag: "Sync", reply }))

  return {
    current,
    ask: mailbox.ask,
    /** Waits until every earlier message has been handled. */
    sync,
    /** Asks the probes of these processes now, and waits until the stack shows what they said. */
    recheck: (names: Iterable<string>) =>
      Effect.andThen(
        Effect.forEach(names, (name) => slots.get(name)?.recheck ?? Effect.void, { concurrency: 16, discard: true }),
        sync,
      ),
    /** Applies an input, and gives the stack as it stood right afterwards. */
    apply: (input: Input, program?: Program) =>
      mailbox.ask<Stack>((reply) => ({ _tag: "Input", input, program, reply })),
    /** Waits until `check` gives something other than `undefined` or `false`. It fails if the stack goes first. */
    until: <A>(check: (stack: Stack) => A | undefined | false): Effect.Effect<A, StackNotFound> =>
      SubscriptionRef.changes(snapshot).pipe(
        Stream.map(({ stack, ids }) => ({ result: check(stack), ids })),
        Stream.filter(({ result, ids }) => Boolean(result) || ids.size === 0),
        Stream.runHead,
        Effect.flatMap((first) => {
          const result = Option.getOrUndefined(first)?.result
          return result ? Effect.succeed(result) : Effect.fail(notUp)
        }),
      ),
    life: Effect.flatMap(mailbox.take, (message) => Effect.catchCause(handle(message), recover)).pipe(
      Effect.repeat({ while: () => slots.size > 0 || !mailbox.isEmpty() }),
      Effect.ensuring(mailbox.close(Effect.fail(notUp))),
    ),
  }
})

export type StackActor = Effect.Success<ReturnType<typeof makeStackActor>>
