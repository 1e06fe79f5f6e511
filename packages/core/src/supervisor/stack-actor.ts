// One stack's actor. It gives its messages to the pure `step`, one at a time, and carries out what that decides.
import type * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { Program, StopOptions } from "../domain/requests.ts"
import type { CreateError } from "../domain/sessions.ts"
import { describeDefect, makeMailbox, type Reply } from "../runtime/mailbox.ts"
import {
  folderConflict,
  nothingRuns,
  type StackConflict,
  type StackNotFound,
  stackNotUp,
  type FilledUpRequest,
  type UpResult,
} from "./api.ts"
import { assignSessions, upResult } from "./bring-up.ts"
import { readClocks } from "./clock.ts"
import { emptyStack, type Input, type Process, type Stack } from "./model.ts"
import { autostarted, startOrder } from "./order.ts"
import { programOf } from "./program.ts"
import { isActive } from "./progress.ts"
import { firstStep, type Step, step } from "./reconcile.ts"
import { isRedacted, withSettings } from "./redact.ts"
import { resolveOrder } from "./resolve-order.ts"
import { runningNames, withDependents } from "./restart-order.ts"
import { type Restored, resumableIds } from "./restore.ts"
import { withKeptEnv } from "./keep-env.ts"
import { readAgain, revisedOrder, withEarlierScripts } from "./revise.ts"
import type { Caller } from "./run.ts"
import { makeSaver, type SavedStack } from "./saved.ts"
import { beforeShutdown } from "./shutdown.ts"
import { makeSlots, type Shared, type Slot } from "./slots.ts"
import type { ProcessSpec } from "./spec.ts"
import { isSameSpec } from "./spec-hash.ts"
import { isFrom, isInFolder, type Origin } from "./stack-names.ts"
import { fresh } from "./transitions.ts"

/** A stack's published state. It is published only after the sessions have been updated to match. */
export interface Snapshot {
  readonly stack: Stack
  /** Each process's session. With none, the stack is not up. */
  readonly ids: ReadonlyMap<string, string>
  /** The last `up` request, and where the stack came from. A single supervised session has neither. */
  readonly order?: FilledUpRequest | undefined
  readonly origin?: Origin | undefined
}

type Message =
  | {
      readonly _tag: "Input"
      readonly input: Input
      readonly reply?: Reply<Stack>
    }
  | {
      readonly _tag: "Up"
      readonly order: FilledUpRequest
      readonly asked: Origin["asked"]
      readonly reply: Reply<UpResult, StackConflict | CreateError>
    }
  /** Restarts a process with `program`, or else as its stack's file has it now. */
  | {
      readonly _tag: "Restart"
      readonly program: Program | undefined
      readonly caller: Caller
      readonly name: string
      readonly options: StopOptions
      readonly reply: Reply<Stack, StackConflict | CreateError>
    }
  /** Restarts the named processes, or else those that run, in order. The reply has the names of all that it restarts. */
  | {
      readonly _tag: "RestartStack"
      readonly names: ReadonlyArray<string> | undefined
      readonly dependents: boolean
      readonly caller: Caller
      readonly options: StopOptions
      readonly reply: Reply<ReadonlyArray<string>, StackConflict | CreateError>
    }
  /** Supervises a single session, whose first run may have begun already. */
  | { readonly _tag: "Adopt"; readonly info: Info; readonly spec: ProcessSpec; readonly reply: Reply<Stack> }
  /**
   * Restores a stack that an earlier daemon saved. With `resumed`, the stack gets its ports and its missing sessions
   * anew.
   */
  | {
      readonly _tag: "Restore"
      readonly saved: SavedStack
      readonly processes: ReadonlyArray<Restored>
      readonly resumed: boolean
      readonly reply: Reply<Stack, StackConflict | CreateError>
    }
  | { readonly _tag: "Removed"; readonly id: string; readonly reply: Reply<Stack> }
  | { readonly _tag: "Sync"; readonly reply: Reply<Stack> }

/** The actor of one stack, or of one session with a restart policy. The caller forks `loop`, which ends with its last session. */
export const makeStackActor = Effect.fnUntraced(function* (shared: Shared, stackName: string | undefined) {
  const { sessions, monitor, reader, persistence } = shared
  const mailbox = yield* makeMailbox<Message, StackNotFound | Unreachable>()
  const snapshot = yield* SubscriptionRef.make<Snapshot>({ stack: emptyStack, ids: new Map() })
  let stack = emptyStack
  let order: FilledUpRequest | undefined
  let origin: Origin | undefined
  /** What the last stop of each session had to kill. A process that has been removed is no longer in `stack`. */
  const killed = new Map<string, ReadonlyArray<string>>()
  const ids = () => new Map(Array.from(slots, ([name, { id }]) => [name, id]))
  const tell = (input: Input) => Effect.sync(() => mailbox.post({ _tag: "Input", input }))

  let saver: ReturnType<typeof makeSaver> | undefined
  const { slots, execute, unassign } = makeSlots(shared, {
    tell,
    onLogged: (name, progress) => saver?.saveLogged(name, progress),
    onUnassigned: (name) => saver?.forgetLogged(name),
  })

  const sessionOf = (name: string) => {
    const slot = slots.get(name)
    const hasOwnProgram = slot?.hasOwnProgram === true
    // A single session's own record has its program.
    const spec = stack.processes.get(name)?.spec
    return {
      id: slot?.id ?? "",
      hasOwnProgram,
      ownProgram: order && hasOwnProgram ? spec && slot.program?.(spec) : undefined,
    }
  }

  /** A step is saved before anything is done about it, so that the next daemon knows of all that this one began. */
  const commit = (next: Step) => {
    stack = next.stack
    const key = stackName ?? [...slots.values()][0]?.id
    if (persistence && key !== undefined) saver ??= makeSaver(persistence, key)
    saver?.save({ stack, order, origin, sessionOf })
    return execute(next)
  }

  const apply = (input: Input) => Effect.flatMap(readClocks, (now) => commit(step(stack, input, now)))

  const forget = Effect.fnUntraced(function* (isGone: (id: string) => boolean) {
    for (const [name, { id }] of slots) {
      if (isGone(id)) yield* Effect.andThen(apply({ type: "stop", name, options: {} }), () => unassign(name))
    }
  })

  /**
   * Gives the processes of an `up` request their ports and sessions. Where `isRenewed`, a process runs the request's
   * program from now on.
   */
  const prepare = Effect.fnUntraced(function* (next: FilledUpRequest, isRenewed: (name: string) => boolean) {
    const assign = Effect.gen(function* () {
      const listed = yield* sessions.list()
      // The event for a removed session may come late, or have been missed.
      yield* forget((id) => !listed.some((info) => info.id === id))
      const resolved = yield* resolveOrder(next, stack, listed, monitor)
      return { resolved, ...(yield* assignSessions(sessions, resolved, stack, ids(), listed)) }
    })
    const choosesPorts = next.stack.processes.some(({ port }) => port === "auto")
    const { resolved, assigned, dropped } = yield* choosesPorts ? shared.choosingPorts.withPermit(assign) : assign
    for (const { spec, id } of assigned) {
      const slot: Slot = slots.get(spec.name) ?? { id }
      if (isRenewed(spec.name) || !isSameSpec(stack.processes.get(spec.name)?.spec, spec) || !slot.program)
        Object.assign(slot, { program: (each: ProcessSpec) => programOf(each, resolved), hasOwnProgram: false })
      slots.set(spec.name, slot)
    }
    order = next
    stack = withSettings(stack, resolved.stack.processes)
    return { resolved, dropped }
  })

  const up = Effect.fnUntraced(function* (request: FilledUpRequest, asked: Origin["asked"]) {
    const { name, folder } = request.stack
    if (origin && !isFrom({ folder, source: request.source }, origin)) {
      if (isActive(stack) || isInFolder(folder, origin)) return yield* folderConflict(name, origin.folder)
      yield* Effect.forEach([...slots.keys()], unassign)
      stack = emptyStack
      order = undefined
    }
    const given = yield* withKeptEnv(reader, request, isRedacted(stack, order) ? undefined : order)
    const earlier =
      order?.source?.scripts && isRedacted(stack, order)
        ? yield* Effect.orElseSucceed(readAgain(reader, name, order.source, given), () => undefined)
        : order
    const { resolved, dropped } = yield* prepare(withEarlierScripts(given, earlier), () => true)
    origin = { folder, source: order?.source, asked }
    const [before, all] = [stack, ids()]
    // The scripts of an earlier request stay as they are.
    const names = given.names ?? autostarted(given.stack.processes)
    yield* apply({ type: "up", specs: resolved.stack.processes, names })
    return upResult(resolved, before, stack, all, dropped)
  })

  /** Reads the settings of these processes again, for their restart. If the stack's file is invalid, nothing is changed. */
  const revise = Effect.fnUntraced(function* (names: ReadonlyArray<string>, caller: Caller, program?: Program) {
    const renewsAll = isRedacted(stack, order)
    const left = names.length === 1 ? `${names[0]} was left as it is` : "nothing was restarted"
    const next = yield* Effect.mapError(
      order && (renewsAll || !program) ? revisedOrder(reader, order, names, renewsAll && caller) : Effect.undefined,
      (error) => new InvalidRequest({ message: `${error.message}\n${left}` }),
    )
    const prepared = next && (yield* prepare(next, (each) => renewsAll || names.includes(each)))
    if (next && origin) origin = { ...origin, folder: next.stack.folder }
    for (const slot of names.flatMap((name) => slots.get(name) ?? []))
      Object.assign(slot, { caller }, program && { program: () => program, hasOwnProgram: true })
    return prepared && { specs: prepared.resolved.stack.processes }
  })

  const restart = Effect.fnUntraced(function* (message: Extract<Message, { _tag: "Restart" }>) {
    const { name, options, program, caller } = message
    yield* apply({ type: "restart", name, options, ...(yield* revise([name], caller, program)) })
    return stack
  })

  const restartStack = Effect.fnUntraced(function* (message: Extract<Message, { _tag: "RestartStack" }>) {
    const { options, caller, dependents } = message
    const asked = message.names ?? runningNames(stack)
    if (asked.length === 0) return yield* nothingRuns(stackName)
    const names = (dependents ? withDependents(stack, asked) : asked).filter((name) => slots.has(name))
    const rolls = message.names !== undefined
    yield* apply({ type: "restart-in-order", names, rolls, options, ...(yield* revise(names, caller)) })
    return names
  })

  const restore = Effect.fnUntraced(function* ({ saved, processes, resumed }: Extract<Message, { _tag: "Restore" }>) {
    // An `up` has already started this stack, so there is nothing to restore.
    if (slots.size > 0) return emptyStack
    for (const { id, info, begun, logged, hasOwnProgram, ownProgram, process } of processes) {
      if (!info) continue
      const { spec, filesHash } = process
      const stacks = saved.order && ((each: ProcessSpec) => programOf(each, saved.order as FilledUpRequest))
      const program = hasOwnProgram ? ownProgram && (() => ownProgram) : stacks
      const earlierFiles = resumed ? undefined : { hash: filesHash, startedAt: info.startedAt }
      slots.set(spec.name, { id, begun, logged, earlierFiles, hasOwnProgram, program })
    }
    // 0.2.0 kept no file of a process whose session was removed, which still blocks those that need it.
    const removed = startOrder(saved.order?.stack.processes ?? []).map((spec): Process => ({
      ...fresh(spec),
      want: "stopped",
    }))
    const all = [...removed, ...processes.map(({ process }) => process)]
    stack = { processes: new Map(all.map((process) => [process.spec.name, process])), end: saved.end }
    order = saved.order
    origin = saved.origin
    if (resumed && order) {
      const { resolved } = yield* Effect.onError(
        prepare(order, () => true),
        () => Effect.sync(() => slots.clear()),
      )
      const renewed = startOrder(resolved.stack.processes).map(
        (spec) => [spec.name, { ...(stack.processes.get(spec.name) ?? fresh(spec)), spec, roll: undefined }] as const,
      )
      stack = { processes: new Map(renewed) }
    }
    if (persistence) saver = makeSaver(persistence, saved.key, saved)
    yield* commit(firstStep(stack, yield* readClocks))
    return stack
  })

  const publish = Effect.suspend(() => SubscriptionRef.set(snapshot, { stack, ids: ids(), order, origin }))

  const answer = <A, E>(work: Effect.Effect<A, E>, reply: Reply<A, E>) =>
    Effect.flatMap(Effect.result(work), (result) => Effect.map(publish, () => reply(Effect.fromResult(result))))

  const handle = Effect.fnUntraced(function* (message: Message) {
    if (message._tag === "Up") return yield* answer(up(message.order, message.asked), message.reply)
    if (message._tag === "Restart") return yield* answer(restart(message), message.reply)
    if (message._tag === "RestartStack") return yield* answer(restartStack(message), message.reply)
    if (message._tag === "Restore") return yield* answer(restore(message), message.reply)
    if (message._tag === "Removed") yield* forget((id) => id === message.id)
    else if (message._tag === "Adopt") {
      const { info, spec } = message
      slots.set(spec.name, { id: info.id, begun: info.run > 0 ? info : undefined })
      yield* apply({ type: "up", specs: [spec] })
    } else if (message._tag === "Input") {
      const { input } = message
      const id = input.type === "report" && slots.get(input.name)?.id
      if (id && input.report.type === "exited") killed.set(id, input.report.killed ?? [])
      yield* apply(input)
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
    apply: (input: Input) => mailbox.ask<Stack>((reply) => ({ _tag: "Input", input, reply })),
    killedIn: (id: string): ReadonlyArray<string> => killed.get(id) ?? [],
    /**
     * Saves the stack for `resume`, and gives the sessions which that would run. It does not go through the mailbox,
     * where it might have to wait for longer than a shutdown allows.
     */
    saveForResume: (isSignalled: boolean, now: number): ReadonlyArray<string> => {
      if (order?.temporary) {
        saver?.delete()
        return []
      }
      const kept = isSignalled ? beforeShutdown(stack, now) : stack
      saver?.save({ stack: kept, order, origin, sessionOf })
      return resumableIds(
        [...slots].flatMap(([name, { id }]) => {
          const process = kept.processes.get(name)
          return process ? { id, process } : []
        }),
      )
    },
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
    loop: Effect.flatMap(mailbox.take, (message) => Effect.catchCause(handle(message), recover)).pipe(
      Effect.repeat({ while: () => slots.size > 0 || !mailbox.isEmpty() }),
      Effect.map(() => saver?.delete()),
      Effect.ensuring(mailbox.close(Effect.fail(notUp))),
    ),
  }
})

export type StackActor = Effect.Success<ReturnType<typeof makeStackActor>>
