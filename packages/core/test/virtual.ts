// Runs the real sessions and supervisor on the fake host, and on virtual time.
import { Cause, Context, Effect, Exit, Fiber, Layer, Logger, Scheduler, Scope, Stream } from "effect"
import { TestClock } from "effect/testing"
import { randomUUID } from "node:crypto"
import { mkdirSync, renameSync } from "node:fs"
import { dirname, join } from "node:path"
import { setImmediate as nextTurn } from "node:timers/promises"
import { test } from "vitest"
import { tempFolder } from "../../../test/support/system.ts"
import { Session } from "../src/client/session.ts"
import { defaultKeep } from "../src/domain/keep.ts"
import { Sessions } from "../src/domain/sessions.ts"
import { Retention } from "../src/session/references.ts"
import { DaemonLifecycle, sessionsLayer } from "../src/session/service.ts"
import { openStackStore } from "../src/store/stack-store.ts"
import { openStore } from "../src/store/store.ts"
import { Listeners } from "../src/supervisor/monitor.ts"
import { ClaimPort } from "../src/supervisor/port-claims.ts"
import { makeSupervisor } from "../src/supervisor/supervisor.ts"
import { makeFakeHost } from "./fake-host.ts"

let scheduled = 0
const countingScheduler = new Scheduler.MixedScheduler("async", (task) => {
  scheduled++
  const turn = setImmediate(() => {
    scheduled--
    task()
  })
  return () => {
    scheduled--
    clearImmediate(turn)
  }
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

/** Builds a daemon's services in a scope of their own. `home` is a folder, or undefined for sessions in memory. */
const startDaemon = Effect.fnUntraced(function* (host, home, { reports, hasKeeper }) {
  const scope = yield* Scope.make()
  const report = (message) => reports.push(message)
  const store = home && openStore(home, report)
  const context = yield* Layer.buildWithScope(Layer.provide(sessionsLayer(store), Layer.fresh(host.layer)), scope)
  const [plain, continuity] = [Context.get(context, Sessions), Context.get(context, DaemonLifecycle)]
  const persistence = hasKeeper
    ? { store: openStackStore(home, report), era: "era", isSignalled: () => false }
    : undefined
  const supervised = yield* Scope.provide(makeSupervisor(plain, persistence), scope)
  if (store) yield* Effect.forkIn(continuity.retain, scope)
  return { ...supervised, scope, store, plain, continuity, home }
})

const services = ["sessions", "supervisor", "plain", "continuity", "store"]

/** A service whose calls go to whichever daemon runs at the time. */
const following = (service) => new Proxy({}, { get: (_, name) => service()[name] })

/**
 * Runs a scoped program with `{ host, sessions, supervisor, plain, spawn, events, logged }`. With `hasKeeper`, its
 * `takeOver(meanwhile)` kills the daemon, runs an effect, and starts the next daemon. Calls that were under way hang.
 */
export const runVirtually = (body, { home = undefined, keep = defaultKeep, reports = [], hasKeeper = false } = {}) => {
  const host = makeFakeHost()
  const logged = []
  const logger = Logger.make(({ message, cause }) => logged.push(`${message} ${Cause.pretty(cause)}`))

  return Effect.gen(function* () {
    const events = []
    const start = Effect.fnUntraced(function* (folder) {
      const started = yield* startDaemon(host, folder, { reports, hasKeeper })
      const collect = Stream.runForEach(started.sessions.events(), (event) => Effect.sync(() => events.push(event)))
      yield* Effect.forkIn(collect, started.scope, { startImmediately: true })
      return started
    })
    let daemon = yield* start(home)
    const service = (name) => (hasKeeper ? following(() => daemon[name]) : daemon[name])
    const [sessions, supervisor, plain, continuity, store] = services.map(service)

    // A fiber cannot be killed, so the dead daemon is left running, with no way to its programs or its files.
    const takeOver = Effect.fnUntraced(function* (meanwhile = Effect.void) {
      host.crash()
      const moved = join(dirname(home), randomUUID())
      renameSync(daemon.home, moved)
      yield* meanwhile
      daemon = yield* start(moved)
      yield* settle
    })
    const shutDown = Effect.suspend(() => Scope.close(daemon.scope, Exit.void))
    // Whatever the test left running ends at once, so that closing needs no time.
    const close = Effect.gen(function* () {
      Object.assign(host, { leftoversMs: 0, beforeSweep: Effect.void })
      continuity.beginShutdown(false)
      yield* settle
      for (const program of host.programs) if (program.alive) program.exit(0)
      yield* shutDown
    })

    /** A session, and its first program. */
    const spawn = Effect.fnUntraced(function* (request = {}) {
      const { id } = yield* sessions.create({ command: "program", baseEnv: {}, ...request })
      return [yield* Session.get(id), host.programs.at(-1)]
    })

    const world = { host, sessions, supervisor, plain, spawn, events, logged, shutDown, continuity, store, takeOver }
    return yield* Effect.gen(() => body({ ...world, currentHome: () => daemon.home })).pipe(
      Effect.scoped,
      Effect.provideService(Sessions, sessions),
      Effect.ensuring(close),
    )
  }).pipe(
    Effect.provide([TestClock.layer({ warningDelay: "1 hour" }), Logger.layer([logger])]),
    Effect.provideService(Retention, () => keep),
    Effect.provideService(Listeners, Effect.sync(host.listeners)),
    Effect.provideService(ClaimPort, () => Effect.succeed(() => {})),
    Effect.provideService(Scheduler.Scheduler, countingScheduler),
    Effect.runPromise,
  )
}

/** As `runVirtually`, under a daemon of this home, which has no keeper. `reports` gets what the store says. */
export const inHome = (home, body, options = {}) => runVirtually(body, { ...options, home })

/** As `runVirtually`, under a keeper, in a home of its own. */
export const underKeeper = (body) => {
  const home = join(tempFolder(), "home")
  mkdirSync(home)
  return runVirtually(body, { home, hasKeeper: true })
}

/** A test whose body runs in `runVirtually`. */
export const rule = (name, body) => test(name, () => runVirtually(body))
