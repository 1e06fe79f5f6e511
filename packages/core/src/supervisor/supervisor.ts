// The `ProcessSupervisor` of this process: a keeper for each stack, and one for each session with a restart policy.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import { InvalidRequest } from "../domain/errors.ts"
import type { StopOptions } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { didYouMean } from "../text/nearest.ts"
import { formatDuration } from "../text/units.ts"
import * as Api from "./api.ts"
import { bringUp } from "./bring-up.ts"
import { type Keeper, makeKeeper } from "./keeper.ts"
import type { Stack } from "./model.ts"
import { type Kept, throughKeepers } from "./sessions.ts"
import { isFrom, stopStrays } from "./strays.ts"
import { describeFlaw, flawsOf } from "./validate.ts"
import { awaitedOf, endOf, isActive, type Laggard, laggardOf } from "./verdicts.ts"

interface Entry {
  readonly keeper: Keeper
  readonly scope: Scope.Closeable
  /** Absent for a single session. */
  readonly stack?: { readonly name: string; readonly folder: string }
}

const isStill = ({ processes }: Stack) =>
  [...processes.values()].every(({ phase }) => phase.is !== "running" || !phase.halt)

const stopOptions = (kill = false): StopOptions => (kill ? { signal: "SIGKILL" } : {})

const takeDown = (keeper: Keeper, kill?: boolean) =>
  Effect.andThen(keeper.dispatch({ type: "down", options: stopOptions(kill) }), keeper.until(isStill))

const checkNames = (names: ReadonlyArray<string> = [], known: ReadonlyArray<string>) => {
  const unknown = names.find((name) => !known.includes(name))
  if (unknown === undefined) return Effect.void
  return Effect.fail(
    new InvalidRequest({ message: `the stack has no process "${unknown}"${didYouMean(unknown, known)}` }),
  )
}

const conflict = (stack: string, folder: string) =>
  new Api.StackConflict({
    stack,
    message: `a stack named "${stack}" is up from ${folder}; take it down there, or give one of them another name`,
  })

/** A supervisor over `sessions`, and the `Sessions` that its users should have. */
export const makeSupervisor = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const keepers = yield* Scope.fork(yield* Effect.scope)
  const entries = new Set<Entry>()
  /** Held while entries come and go, so that two `up`s of one stack make one keeper. */
  const turn = Semaphore.makeUnsafe(1)
  const exclusively = <A, E>(effect: Effect.Effect<A, E>) => turn.withPermit(Effect.uninterruptible(effect))

  const open = Effect.fnUntraced(function* (stack?: Entry["stack"]) {
    const scope = yield* Scope.fork(keepers)
    const entry: Entry = { keeper: yield* Scope.provide(makeKeeper(sessions), scope), scope, ...(stack && { stack }) }
    entries.add(entry)
    return entry
  })

  const close = Effect.fnUntraced(function* (entry: Entry) {
    yield* takeDown(entry.keeper)
    entries.delete(entry)
    yield* Scope.close(entry.scope, Exit.void)
  })

  const named = (name: string) => [...entries].find(({ stack }) => stack?.name === name)

  const entryOf = (stack: string) =>
    exclusively(
      Effect.suspend(() => {
        const entry = named(stack)
        const missing = () => new Api.StackNotFound({ stack, message: `no stack named "${stack}" is up` })
        return entry ? Effect.succeed(entry) : Effect.fail(missing())
      }),
    )

  const find = (id: string): (Kept & { readonly entry: Entry }) | undefined => {
    for (const entry of entries) {
      for (const [name, slot] of entry.keeper.slots)
        if (slot.id === id) return { entry, keeper: entry.keeper, name, slot }
    }
    return undefined
  }

  const forget = (id: string) =>
    exclusively(
      Effect.gen(function* () {
        const kept = find(id)
        if (kept === undefined) return
        const { entry, keeper, name, slot } = kept
        yield* keeper.transact((apply) => {
          if (keeper.slots.get(name) !== slot) return Effect.void
          return Effect.map(apply({ type: "stop", name, options: {} }), () => keeper.slots.delete(name))
        })
        if (keeper.slots.size === 0) yield* close(entry)
      }),
    )

  // A session can also go without a word to the supervisor: replaced by a new one of its name, or evicted.
  yield* sessions.events().pipe(
    Stream.runForEach((event) => (event.type === "pty.deleted" ? forget(event.properties.id) : Effect.void)),
    Effect.ignore,
    Effect.forkScoped({ startImmediately: true }),
  )
  yield* Effect.addFinalizer(() =>
    Effect.forEach([...entries], ({ keeper }) => takeDown(keeper), { concurrency: "unbounded" }),
  )

  const up = Effect.fnUntraced(function* (given: Api.UpRequest) {
    const request = Api.upFromCaller(yield* validator(Api.UpRequest)(given))
    const { name, folder, processes } = request.stack
    const flaws = flawsOf(processes)
    if (flaws.length > 0) return yield* new InvalidRequest({ message: flaws.map(describeFlaw).join("\n") })
    yield* checkNames(
      request.names,
      processes.map((spec) => spec.name),
    )
    const other = named(name)
    if (other?.stack && other.stack.folder !== folder) {
      if (isActive(other.keeper.stack())) return yield* conflict(name, other.stack.folder)
      yield* close(other)
    }
    const entry = named(name) ?? (yield* open({ name, folder }))
    // An `up` that was refused must not hold the name.
    return yield* Effect.tapError(bringUp(sessions, entry.keeper, request), () =>
      entry.keeper.slots.size === 0 ? close(entry) : Effect.void,
    )
  }, exclusively)

  const stacksFrom = (folder: string | undefined) =>
    [...entries].flatMap(({ keeper, stack }) =>
      stack && stack.folder === folder && isActive(keeper.stack()) ? stack.name : [],
    )

  const onlyStackFrom = (folder: string | undefined) => {
    const [only, ...others] = stacksFrom(folder)
    if (only !== undefined && others.length === 0) return Effect.succeed(only)
    const message = `${only === undefined ? "no stack is" : "several stacks are"} up from ${folder}`
    return Effect.fail(new Api.StackNotFound({ stack: "", message }))
  }

  const down = Effect.fnUntraced(function* (request: Api.DownRequest) {
    const { folder, kill } = yield* validator(Api.DownRequest)(request)
    if ((request.stack ?? folder) === undefined)
      return yield* new InvalidRequest({ message: "give a stack or a folder" })
    const stack = request.stack ?? (yield* onlyStackFrom(folder))
    const members = Effect.map(sessions.list(), (all) => all.filter((info) => info.stack === stack))
    if (named(stack) === undefined) {
      const left = yield* members
      const isOurs = () => folder === undefined || isFrom(folder, left)
      yield* stopStrays(sessions, stack, left, isOurs, stopOptions(kill))
      if (left.length > 0 && isOurs()) return yield* members
      // The name in the file may have been changed since it was brought up.
      const [other] = stacksFrom(folder)
      if (other !== undefined) {
        const message = `no stack named "${stack}" is up, but "${other}" is, from ${folder}`
        return yield* new Api.StackNotFound({ stack, message })
      }
    }
    const { keeper, stack: origin } = yield* entryOf(stack)
    if (origin && folder !== undefined && origin.folder !== folder) {
      if (isActive(keeper.stack())) return yield* conflict(stack, origin.folder)
      return yield* new Api.StackNotFound({ stack, message: `no stack named "${stack}" is up from ${folder}` })
    }
    yield* takeDown(keeper, kill)
    return yield* members
  })

  const awaitReady = Effect.fnUntraced(function* (request: Api.AwaitReadyRequest) {
    const { stack, names, timeout = Infinity } = yield* validator(Api.AwaitReadyRequest)(request)
    const { keeper } = yield* entryOf(stack)
    const { processes } = keeper.stack()
    yield* checkNames(names, [...processes.keys()])
    const awaited = awaitedOf(keeper.stack(), names)
    const fail = (reason: "failed" | "timeout", { name, message }: Laggard, lead = "") =>
      new Api.StackNotReady({
        stack,
        process: name,
        id: keeper.slots.get(name)?.id ?? "",
        reason,
        message: lead + message,
      })
    const settled = keeper.until((now) => {
      const laggard = laggardOf(now, awaited)
      return laggard === undefined || (laggard.hopeless && laggard)
    })
    yield* Effect.timeoutOption(settled, timeout).pipe(
      Effect.flatMap((outcome) => {
        if (outcome._tag === "Some")
          return outcome.value === true ? Effect.void : Effect.fail(fail("failed", outcome.value))
        const laggard = laggardOf(keeper.stack(), awaited)
        const lead = `timed out after ${formatDuration(Duration.toMillis(timeout))}; `
        return laggard ? Effect.fail(fail("timeout", laggard, lead)) : Effect.void
      }),
    )
  })

  const start = Effect.fnUntraced(function* (request: Api.StartRequest) {
    const { restart, ...create } = yield* validator(Api.StartRequest)(request)
    const begun = yield* sessions.create({ ...create, state: "starting" })
    const { id, name, command } = begun
    const { keeper } = yield* open()
    keeper.slots.set(name, { id, begun: create.pending ? undefined : begun })
    yield* keeper.dispatch({ type: "up", specs: [{ name, command, restart, autostart: !create.pending }] })
    return yield* Effect.orElseSucceed(sessions.get({ id }), () => begun)
  }, exclusively)

  const supervisor: Api.ProcessSupervisorApi = {
    up,
    down,
    awaitReady,
    awaitEnd: ({ stack }) => Effect.flatMap(entryOf(stack), ({ keeper }) => keeper.until(endOf)),
    start,
  }
  return { supervisor, sessions: throughKeepers(sessions, find, forget) }
})
