// Runs the real sessions and supervisor on the fake host, and on virtual time.
import { Cause, Context, Effect, Exit, Fiber, Layer, Logger, Scheduler, Scope, Stream } from "effect"
import { TestClock } from "effect/testing"
import { setImmediate as nextTurn } from "node:timers/promises"
import { test } from "vitest"
import { Session } from "../src/client/session.ts"
import { defaultKeep } from "../src/domain/keep.ts"
import { Sessions } from "../src/domain/sessions.ts"
import { Continuity, sessionsLayer } from "../src/session/service.ts"
import { Retention } from "../src/session/surroundings.ts"
import { openStore } from "../src/store/store.ts"
import { Listeners } from "../src/supervisor/monitor.ts"
import { makeSupervisor } from "../src/supervisor/supervisor.ts"
import { makeFakeHost } from "./fake-host.ts"

let scheduled = 0
const countingScheduler = new Scheduler.MixedScheduler("async", (task) => {
  scheduled++
  const turn = setImmediate(() => (scheduled--, task()))
  return () => (scheduled--, clearImmediate(turn))
})

/** Waits until no fiber has anything left to do at this moment of virtual time. */
export const settle = Effect.promise(async () => {
  do await nextTurn()
  while (scheduled > 0)
})

/** Lets virtual time pass, and all that it sets off. */
export const pass = (duration) => Effect.all([settle, TestClock.adjust(duration), settle])

/** Starts an effect and lets it get as far as it can. `outcome()` is then its value or error, or `undefined` so far. */
export const begin = Effect.fnUntraced(function* (effect) {
  const fiber = yield* Effect.forkScoped(effect, { startImmediately: true })
  yield* settle
  const outcome = () => {
    const exit = fiber.pollUnsafe()
    return exit && (Exit.isSuccess(exit) ? (exit.value ?? "done") : Cause.squash(exit.cause))
  }
  return { outcome, join: Fiber.join(fiber) }
})

/** Runs a scoped program with `{ host, sessions, supervisor, plain, spawn, events, logged }`. */
export const runVirtually = (body, { store = undefined, keep = defaultKeep } = {}) => {
  const host = makeFakeHost()
  const logged = []
  const logger = Logger.make(({ message, cause }) => logged.push(`${message} ${Cause.pretty(cause)}`))
  return Effect.gen(function* () {
    const scope = yield* Scope.make()
    // Whatever the test left running ends at once, so that closing needs no time.
    const close = Effect.gen(function* () {
      Object.assign(host, { leftoversMs: 0, beforeSweep: Effect.void })
      continuity.beginShutdown(false)
      yield* settle
      for (const program of host.programs) if (program.alive) program.exit(0)
      yield* Scope.close(scope, Exit.void)
    })
    const context = yield* Layer.buildWithScope(Layer.provide(sessionsLayer(store), host.layer), scope)
    const continuity = Context.get(context, Continuity)
    if (store) yield* Effect.forkIn(continuity.retain, scope)
    const plain = yield* Effect.provide(Sessions, context)
    const { supervisor, sessions } = yield* Scope.provide(makeSupervisor(plain), scope)
    const events = []
    yield* Effect.forkIn(
      Stream.runForEach(sessions.events(), (event) => Effect.sync(() => events.push(event))),
      scope,
      { startImmediately: true },
    )
    /** A session, and its first program. */
    const spawn = Effect.fnUntraced(function* (request = {}) {
      const { id } = yield* sessions.create({ command: "program", baseEnv: {}, ...request })
      return [yield* Session.get(id), host.programs.at(-1)]
    })
    const shutDown = Scope.close(scope, Exit.void)
    yield* Effect.gen(() =>
      body({ host, sessions, supervisor, plain, spawn, events, logged, shutDown, continuity }),
    ).pipe(Effect.scoped, Effect.provideService(Sessions, sessions), Effect.ensuring(close))
  }).pipe(
    Effect.provide([TestClock.layer({ warningDelay: "1 hour" }), Logger.layer([logger])]),
    Effect.provideService(Retention, () => keep),
    Effect.provideService(Listeners, Effect.sync(host.listeners)),
    Effect.provideService(Scheduler.Scheduler, countingScheduler),
    Effect.runPromise,
  )
}

/** The same under a daemon of this home, which has no keeper. `reports` gets what the store says. */
export const inHome = (home, body, { reports = [], ...options } = {}) => {
  const store = openStore(home, (message) => reports.push(message))
  return runVirtually((world) => body({ ...world, store }), { ...options, store })
}

/** A test of that kind. */
export const rule = (name, body) => test(name, () => runVirtually(body))
