// One stack's actor. It gives its messages to the pure `step`, one at a time, and carries out what that decides.
import type * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { isDeepStrictEqual } from "node:util"
import { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { Program, StopOptions } from "../domain/requests.ts"
import type { CreateError } from "../domain/sessions.ts"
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
import { emptyStack, type Input, type Stack } from "./model.ts"
import { autostarted, startOrder } from "./order.ts"
import { programOf } from "./program.ts"
import { isActive } from "./progress.ts"
import { firstStep, type Step, step } from "./reconcile.ts"
import type { Restored } from "./restore.ts"
import { withEarlierScripts, withRevised } from "./revise.ts"
import { makeSaver, type SavedStack } from "./saved.ts"
import { makeSlots, type Shared, type Slot } from "./slots.ts"
import type { ProcessSpec, StackSpec } from "./spec.ts"
import { isFrom, type Origin } from "./stack-names.ts"
import { fresh } from "./transitions.ts"

/** A stack as others see it, once its sessions show it too. */
export interface Snapshot {
  readonly stack: Stack
  /** Each process's session. With none, the stack is not up. */
  readonly ids: ReadonlyMap<string, string>
  /** What it was last brought up with, and under which name that asked for. A single session has neither. */
  readonly order?: UpOrder | undefined
  readonly origin?: Origin | undefined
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
  /** Takes up a stack of an earlier daemon. One that is `resumed` gets its ports and its missing sessions anew. */
  | {
      readonly _tag: "Restore"
      readonly saved: SavedStack
      readonly processes: ReadonlyArray<Restored>
      readonly resumed: boolean
      readonly reply: Reply<Stack, StackConflict | CreateError>
    }
  | { readonly _tag: "Removed"; readonly id: string; readonly reply: Reply<Stack> }
  | { readonly _tag: "Sync"; readonly reply: Reply<Stack> }

/** The actor of one stack, or of one session with a restart policy. The caller forks `life`, which ends with its last session. */
export const makeStackActor = Effect.fnUntraced(function* (shared: Shared, stackName: string | undefined) {
  const { sessions, monitor, keeping } = shared
  const mailbox = yield* makeMailbox<Message, StackNotFound | Unreachable>()
  const snapshot = yield* SubscriptionRef.make<Snapshot>({ stack: emptyStack, ids: new Map() })
  let stack = emptyStack
  let order: UpOrder | undefined
  let origin: Origin | undefined
  const ids = () => new Map(Array.from(slots, ([name, { id }]) => [name, id]))
  const tell = (input: Input) => Effect.sync(() => mailbox.post({ _tag: "Input", input }))

  let saver: ReturnType<typeof makeSaver> | undefined
  const { slots, carry, unassign } = makeSlots(shared, {
    tell,
    onLogged: (name, offset) => saver?.saveLogged(name, offset),
    onUnassigned: (name) => saver?.forget(name),
  })

  const sessionOf = (name: string) => {
    const slot = slots.get(name)
    return slot && { id: slot.id, hasOwnProgram: slot.hasOwnProgram === true }
  }

  /** A step is saved before anything is done about it, so that the next daemon knows of all that this one began. */
  const take = (next: Step) => {
    stack = next.stack
    const key = stackName ?? [...slots.values()][0]?.id
    if (keeping && key !== undefined) saver ??= makeSaver(keeping, key, false)
    saver?.save({ stack, order, origin, sessionOf })
    return carry(next)
  }

  const apply = (input: Input) => Effect.flatMap(Clock.currentTimeMillis, (now) => take(step(stack, input, now)))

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
        Object.assign(slot, { program: () => programOf(spec, resolved), hasOwnProgram: false })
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
    const names = given.names ?? autostarted(given.stack.processes)
    yield* apply({ type: "up", specs: resolved.stack.processes, names })
    return upResult(resolved, before, stack, all, dropped)
  })

  const revise = Effect.fnUntraced(function* ({ fresh: revised, name, options }: Extract<Message, { _tag: "Revise" }>) {
    if (!order || !origin) return stack
    const next = withRevised(order, revised, name)
    if (next instanceof InvalidRequest) return yield* next
    const { resolved } = yield* prepare(next, (each) => each === name)
    origin = { ...origin, folder: next.stack.folder }
    yield* apply({ type: "restart", name, options, specs: resolved.stack.processes })
    return stack
  })

  const restore = Effect.fnUntraced(function* ({ saved, processes, resumed }: Extract<Message, { _tag: "Restore" }>) {
    // An `up` has come first.
    if (slots.size > 0) return emptyStack
    for (const { id, info, begun, logged, hasOwnProgram, process } of processes) {
      const { spec, phase } = process
      const program = saved.order && !hasOwnProgram && { program: () => programOf(spec, saved.order as UpOrder) }
      const waitingSince = (phase.is === "backoff" && info?.endedAt) || undefined
      if (info) slots.set(spec.name, { id, begun, logged, waitingSince, hasOwnProgram, ...program })
    }
    stack = { processes: new Map(processes.map(({ process }) => [process.spec.name, process])), end: saved.end }
    ;({ order, origin } = saved)
    if (resumed && order) {
      const { resolved } = yield* Effect.onError(
        prepare(order, () => true),
        () => Effect.sync(() => slots.clear()),
      )
      const renewed = startOrder(resolved.stack.processes).map(
        (spec) => [spec.name, { ...(stack.processes.get(spec.name) ?? fresh(spec)), spec }] as const,
      )
      stack = { processes: new Map(renewed) }
    }
    if (keeping) saver = makeSaver(keeping, saved.key, true)
    yield* take(firstStep(stack, yield* Clock.currentTimeMillis))
    return stack
  })

  const publish = Effect.suspend(() => SubscriptionRef.set(snapshot, { stack, ids: ids(), order, origin }))

  const answer = <A, E>(work: Effect.Effect<A, E>, reply: Reply<A, E>) =>
    Effect.flatMap(Effect.result(work), (result) => Effect.map(publish, () => reply(Effect.fromResult(result))))

  const handle = Effect.fnUntraced(function* (message: Message) {
    if (message._tag === "Up") return yield* answer(up(message.order, message.asked), message.reply)
    if (message._tag === "Revise") return yield* answer(revise(message), message.reply)
    if (message._tag === "Restore") return yield* answer(restore(message), message.reply)
    if (message._tag === "Removed") yield* forget((id) => id === message.id)
    else if (message._tag === "Adopt") {
      const { info, spec } = message
      slots.set(spec.name, { id: info.id, begun: info.run > 0 ? info : undefined })
      yield* apply({ type: "up", specs: [spec] })
    } else if (message._tag === "Input") {
      const slot = "name" in message.input && slots.get(message.input.name)
      const { program } = message
      if (slot && program) Object.assign(slot, { program: () => program, hasOwnProgram: true })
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
      Effect.map(() => saver?.delete()),
      Effect.ensuring(mailbox.close(Effect.fail(notUp))),
    ),
  }
})

export type StackActor = Effect.Success<ReturnType<typeof makeStackActor>>
