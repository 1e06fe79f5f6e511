// The `ProcessSupervisor` of this process: an actor for each stack, and one for each session with a restart policy.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { StopOptions } from "../domain/requests.ts"
import type { CreateError, SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { traced } from "../runtime/traced.ts"
import * as Api from "./api.ts"
import { awaitStackReady } from "./await-ready.ts"
import { readClocks } from "./clock.ts"
import { makeDormant } from "./dormant.ts"
import { makeHookRunner } from "./hooks.ts"
import type { Stack } from "./model.ts"
import { makeMonitor } from "./monitor.ts"
import { processesNamed } from "./order.ts"
import { endOf, isActive } from "./progress.ts"
import { makeQuestions } from "./questions.ts"
import { restoreForTakeOver, restoreForResume } from "./restore.ts"
import { resumeResults } from "./resume.ts"
import type { Persistence, SavedStack } from "./saved.ts"
import { makeStackActor, type StackActor } from "./stack-actor.ts"
import {
  askedName,
  freeNames,
  isFrom,
  isInFolder,
  isSessionFrom,
  knownName,
  type StackLocation,
} from "./stack-names.ts"
import { makeStrayRestarter, stopStrays } from "./strays.ts"
import { type Supervised, supervisedSessions } from "./supervised-sessions.ts"
import { describeFlaw, flawsOf } from "./validate.ts"

const stopOptions = (kill = false): StopOptions => (kill ? { signal: "SIGKILL" } : {})

const takeDown = Effect.fnUntraced(function* (actor: StackActor, kill?: boolean) {
  yield* actor.apply({ type: "down", options: stopOptions(kill) })
  const processes = yield* actor.until((stack) => {
    const all = [...stack.processes.values()]
    return all.every(({ phase }) => phase.is !== "running" || !phase.halt) && all
  })
  for (const { error } of processes) if (error?._tag === "Unreachable") return yield* error
})

/** Waits for the runs that are being started now. */
const untilSpawned = ({ current, until }: StackActor) => {
  const before = current().stack.processes
  return until(({ processes }) =>
    [...processes].every(
      ([name, { phase, epoch }]) =>
        phase.is !== "running" || phase.stage !== "spawning" || epoch !== before.get(name)?.epoch,
    ),
  )
}

/** Waits until the runs that an `up` stops have ended, and adds to its result the processes that had to be killed. */
const withStops = Effect.fnUntraced(function* (actor: StackActor, before: Stack | undefined, result: Api.UpResult) {
  const ended = result.processes.filter(
    ({ name, change }) =>
      change !== "unchanged" && change !== "idle" && before?.processes.get(name)?.phase.is === "running",
  )
  const isStopping = ({ processes }: Stack, name: string) => {
    const { phase, epoch } = processes.get(name) ?? {}
    return phase?.is === "running" && phase.halt !== undefined && epoch === before?.processes.get(name)?.epoch
  }
  yield* Effect.ignore(actor.until((stack) => !ended.some(({ name }) => isStopping(stack, name))))
  const processes = result.processes.map((process) => {
    const killed = ended.includes(process) ? actor.killedIn(process.id) : []
    return killed.length > 0 ? { ...process, killed } : process
  })
  return { ...result, processes }
})

/** A supervisor over `sessions`, and the `Sessions` that its users should have. With `persistence`, it outlives its process. */
export const makeSupervisor = Effect.fnUntraced(function* (sessions: SessionsApi, persistence?: Persistence) {
  const reader = yield* Api.StackReader
  const [monitor, hooks, questions] = [yield* makeMonitor(sessions), yield* makeHookRunner, yield* makeQuestions]
  const shared = { sessions, persistence, reader, monitor, hooks, questions, choosingPorts: Semaphore.makeUnsafe(1) }
  const fork = yield* FiberSet.makeRuntime<never>()
  /** The actors, by stack name. The actor of a single session has a symbol as its key. */
  const actors = new Map<string | symbol, StackActor>()

  let closed = false

  const actorFor = Effect.fnUntraced(function* (key: string | symbol) {
    const made = yield* makeStackActor(shared, typeof key === "string" ? key : undefined)
    if (closed) return yield* new Unreachable({ message: "the supervisor is shutting down" })
    const known = actors.get(key)
    if (known) return known
    actors.set(key, made)
    fork(
      Effect.ensuring(
        made.loop,
        Effect.sync(() => actors.delete(key)),
      ),
    )
    return made
  })

  const named = (stack: string) => {
    const actor = actors.get(stack)
    return actor ? Effect.succeed(actor) : Effect.fail(Api.stackNotUp(stack))
  }

  /** The actor of a stack that is up, once it has handled every `up` that came before. */
  const actorOf = (stack: string) => Effect.tap(named(stack), (actor) => actor.sync)

  const find = (id: string): Supervised | undefined => {
    for (const actor of actors.values())
      for (const [name, own] of actor.current().ids) if (own === id) return { id, actor, name }
  }

  const dormant = persistence && makeDormant(sessions, persistence, (key) => actors.has(key) || find(key) !== undefined)
  const withdraw = (id: string) => Effect.ignore(dormant?.withdraw(id) ?? Effect.void)

  const onRemoved = (id: string) =>
    Effect.suspend(() => {
      const actor = find(id)?.actor
      return actor ? Effect.ignore(actor.ask<Stack>((reply) => ({ _tag: "Removed", id, reply }))) : withdraw(id)
    })

  // A session can also be removed without going through the supervisor: replaced by a new one of its name, or evicted.
  yield* sessions.events().pipe(
    Stream.runForEach(({ type, properties }) =>
      Effect.sync(() => {
        if (type === "pty.deleted") fork(onRemoved(properties.id))
      }),
    ),
    Effect.ignore,
    Effect.forkScoped({ startImmediately: true }),
  )

  const shutDown = Effect.gen(function* () {
    closed = true
    const [all, now] = [[...actors.values()], yield* monotonicNow]
    const resumable = persistence ? all.flatMap((actor) => actor.saveForResume(persistence.isSignalled(), now)) : []
    persistence?.store.retry()
    persistence?.store.freeze()
    const setResumable = Effect.forEach(resumable, (id) =>
      Effect.ignore(sessions.update({ id, supervision: { resumable: true } })),
    )
    yield* setResumable
    yield* Effect.forEach(all, (actor) => Effect.ignore(takeDown(actor)), { concurrency: "unbounded" })
    // A run that was just being started has cleared its session's `resumable`, so set that again.
    yield* setResumable
  })
  yield* Effect.addFinalizer(() => shutDown)

  const origins = () =>
    new Map(
      [...actors].flatMap(([name, { current }]) => {
        const { origin } = current()
        return typeof name === "string" && origin ? [[name, origin] as const] : []
      }),
    )

  const up = Effect.fnUntraced(function* (request: Api.UpRequest) {
    const given = Api.upFromCaller(yield* validator(Api.UpRequest)(request))
    const { name, folder, processes, sideBySide } = given.stack
    const flaws = flawsOf(processes)
    if (flaws.length > 0) return yield* new InvalidRequest({ message: flaws.map(describeFlaw).join("\n") })
    const names = yield* processesNamed(given.names, processes)
    const location = { folder, source: given.source }
    const upAs = (as: string): Effect.Effect<Api.UpResult, Api.StackConflict | CreateError> =>
      Effect.gen(function* () {
        const order = { ...given, names, stack: { ...given.stack, name: as } }
        const asked = askedName(name, folder)
        const actor = yield* actorFor(as)
        const before = actor.current().stack
        const result = yield* actor.ask<Api.UpResult, Api.StackConflict | CreateError>((reply) => ({
          _tag: "Up",
          order,
          asked,
          reply,
        }))
        const whole = given.awaitStops ? yield* withStops(actor, before, result) : result
        // Whoever types into a process next must find it running, unless it has to wait for another.
        yield* Effect.ignore(untilSpawned(actor))
        return whole
        // `StackNotFound` means that the actor was just ending with its last session, so try again with a new actor.
      }).pipe(Effect.catchTag("StackNotFound", () => upAs(as)))

    // The names are worked out anew after each conflict, since another `up` may have just taken one.
    const tried = new Set<string>()
    let conflict: Api.StackConflict | undefined
    for (;;) {
      const listed = yield* sessions.list()
      const known = knownName(name, location, origins(), listed)
      const choices = known === undefined ? freeNames(name, location, sideBySide === true, listed) : [known]
      const next = choices.find((each) => !tried.has(each))
      if (next === undefined && conflict) return yield* conflict
      tried.add(next ?? name)
      const result = yield* Effect.catchTag(upAs(next ?? name), "StackConflict", Effect.succeed)
      if (!(result instanceof Api.StackConflict)) return result
      conflict = result
    }
  })

  const stacksFrom = (location: StackLocation | undefined) =>
    [...actors].flatMap(([name, { current }]) => {
      const { origin, order, stack } = current()
      if (order?.temporary) return []
      return typeof name === "string" && location && origin && isFrom(location, origin) && isActive(stack) ? name : []
    })

  const onlyStackFrom = (location: StackLocation | undefined) => {
    const [only, ...others] = stacksFrom(location)
    if (only !== undefined && others.length === 0) return Effect.succeed(only)
    const message = `${only === undefined ? "no stack is" : "several stacks are"} up from ${location?.folder}`
    return Effect.fail(new Api.StackNotFound({ stack: "", message }))
  }

  const down = Effect.fnUntraced(function* (request: Api.DownRequest) {
    const { folder, source, kill } = yield* validator(Api.DownRequest)(request)
    if ((request.stack ?? folder) === undefined)
      return yield* new InvalidRequest({ message: "give a stack or a folder" })
    const location = folder === undefined ? undefined : { folder, source }
    const asked = request.stack ?? (yield* onlyStackFrom(location))
    const stack = (location && knownName(asked, location, origins(), yield* sessions.list())) || asked
    const members = Effect.map(sessions.list(), (all) => all.filter((info) => info.stack === stack))
    if (!actors.has(stack)) {
      const left = yield* members
      const isOurs = () => !location || left.some((info) => isSessionFrom(location, info))
      yield* stopStrays(sessions, stack, left, isOurs, stopOptions(kill))
      if (dormant && isOurs() && !actors.has(stack)) yield* dormant.drop(stack)
      if (left.length > 0 && isOurs()) return yield* members
      // The name in the file may have been changed since it was brought up.
      const [other] = stacksFrom(location && { folder: location.folder })
      if (other !== undefined) return yield* Api.stackNotUp(stack, `, but "${other}" is, from ${folder}`)
    }
    const actor = yield* actorOf(stack)
    const { origin, stack: now } = actor.current()
    if (origin && location && !isFrom(location, origin)) {
      if (isInFolder(location.folder, origin)) return yield* Api.stackNotUp(stack, " from this file")
      return yield* isActive(now) ? Api.folderConflict(stack, origin.folder) : Api.stackNotUp(stack, ` from ${folder}`)
    }
    // A stack whose sessions are removed meanwhile is down too.
    yield* Effect.catchTag(takeDown(actor, kill), "StackNotFound", () => Effect.void)
    return yield* members
  })

  const awaitReady = Effect.fnUntraced(function* (request: Api.AwaitReadyRequest) {
    const actor = yield* actorOf((yield* validator(Api.AwaitReadyRequest)(request)).stack)
    const specs = Array.from(actor.current().stack.processes.values(), ({ spec }) => spec)
    yield* awaitStackReady(sessions, actor, { ...request, names: yield* processesNamed(request.names, specs) })
  })

  const awaitEnd = Effect.fnUntraced(function* (request: Api.StackTarget) {
    const actor = yield* actorOf((yield* validator(Api.StackTarget)(request)).stack)
    return yield* actor.until(endOf)
  })

  const start = Effect.fnUntraced(function* (request: Api.StartRequest) {
    const { restart, ...create } = yield* validator(Api.StartRequest)(request)
    const info = yield* sessions.create({ ...create, state: "starting" })
    const { id, name, command } = info
    // A problem's evidence is stored with the state, and quotes the output.
    const spec = {
      name,
      command,
      restart,
      autostart: !create.pending,
      ...(create.log === false && { problems: false as const }),
    }
    const actor = yield* Effect.tapError(actorFor(Symbol(id)), () => Effect.ignore(sessions.remove({ id })))
    yield* Effect.catchTag(
      actor.ask<Stack>((reply) => ({ _tag: "Adopt", info, spec, reply })),
      "StackNotFound",
      Effect.die,
    )
    return yield* Effect.catch(sessions.get({ id }), () => Effect.as(onRemoved(id), info))
  }, Effect.uninterruptible)

  const listedById = Effect.map(sessions.list(), (all) => new Map(all.map((info) => [info.id, info])))

  const restore = Effect.fnUntraced(function* (saved: SavedStack, resumed: boolean) {
    const processes = (resumed ? restoreForResume : restoreForTakeOver)(saved, yield* listedById, yield* readClocks)
    const actor = yield* actorFor(saved.order ? saved.key : Symbol(saved.key))
    yield* actor.ask<Stack, Api.StackConflict | CreateError>((reply) => ({
      _tag: "Restore",
      saved,
      processes,
      resumed,
      reply,
    }))
    return actor
  })

  const restartStray = makeStrayRestarter(shared, persistence ? yield* Effect.orDie(sessions.list()) : [])
  for (const saved of dormant ? yield* Effect.orDie(dormant.open) : [])
    yield* Effect.ignoreCause(restore(saved, false), { log: "Error" })

  const resumeStack = Effect.fnUntraced(function* (saved: SavedStack) {
    const listed = yield* sessions.list()
    const actor = yield* restore(saved, true)
    yield* untilSpawned(actor)
    return resumeResults(saved, listed, actor.current())
  })

  /** Brings up again what was up when an earlier daemon stopped. */
  const resume = Effect.gen(function* () {
    if (!dormant) return []
    const { stacks, failures } = yield* dormant.toResume
    const results = yield* Effect.forEach(stacks, (saved) =>
      Effect.catch(resumeStack(saved), ({ message }) =>
        Effect.succeed([{ id: "", name: saved.key, stack: null, error: message }]),
      ),
    )
    return [...results.flat(), ...failures]
  }).pipe(Semaphore.makeUnsafe(1).withPermit)

  const supervisor: Api.ProcessSupervisorApi = {
    up: traced("Supervisor.up", up),
    down: traced("Supervisor.down", down),
    awaitReady: traced("Supervisor.awaitReady", awaitReady),
    awaitEnd: traced("Supervisor.awaitEnd", awaitEnd),
    start: traced("Supervisor.start", start),
    nextQuestion: (request) => Effect.flatMap(validator(Api.QuestionRequest)(request), questions.next),
  }
  return {
    supervisor,
    resume,
    sessions: supervisedSessions(sessions, { find, onRemoved, onStrayStopped: withdraw, restartStray }),
  }
})
