// A succession of supervisors over the same sessions, each of which finds the `stacks/` that the previous supervisor has left.
import { Deferred, Effect, Exit, Scope } from "effect"
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { SessionNotFound } from "../src/domain/errors.ts"
import { openStackStore } from "../src/store/stack-store.ts"
import { StackReader } from "../src/supervisor/api.ts"
import { makeSupervisor } from "../src/supervisor/supervisor.ts"
import { settle } from "./virtual.ts"

/** Sessions that no call reaches once `death` is done. */
const cutOffAtDeath = (sessions, death) => {
  const gone = Effect.andThen(Deferred.await(death), new SessionNotFound({ id: "", message: "dead" }))
  const wrap = (method) => (request) => {
    const result = method(request)
    if (!Effect.isEffect(result)) return result
    return Effect.suspend(() => (Deferred.isDoneUnsafe(death) ? gone : Effect.raceFirst(result, gone)))
  }
  return Object.fromEntries(Object.entries(sessions).map(([name, method]) => [name, wrap(method)]))
}

/** Gives the current `supervisor`, `sessions` and `resume`, and the means to replace them. `reader` is the `StackReader`. */
export const makeSupervisors = Effect.fnUntraced(function* (plain, reader = undefined) {
  const home = mkdtempSync(join(tmpdir(), "ptyard-test-"))
  let era = 0
  let current

  const start = Effect.gen(function* () {
    const [scope, death] = [Scope.makeUnsafe(), Deferred.makeUnsafe()]
    const store = openStackStore(home, (message) => succession.reports.push(message))
    const persistence = { store, era: `${era}`, isSignalled: () => current.isSignalled }
    current = { scope, death, store, isSignalled: false }
    const making = Effect.provideService(makeSupervisor(cutOffAtDeath(plain, death), persistence), StackReader, reader)
    Object.assign(succession, yield* Scope.provide(making, scope))
    yield* settle
  })

  const crash = Effect.suspend(() => {
    current.store.freeze()
    Deferred.doneUnsafe(current.death, Effect.void)
    return Scope.close(current.scope, Exit.void)
  })

  const paths = () =>
    readdirSync(home, { recursive: true, encoding: "utf8" }).flatMap((name) =>
      name.endsWith(".json") ? join(home, name) : [],
    )

  const succession = {
    supervisor: undefined,
    sessions: undefined,
    resume: undefined,
    reports: [],
    paths,
    /** All that is on disk, as one text. */
    stored: () =>
      paths()
        .map((path) => readFileSync(path, "utf8"))
        .join(),
    /** The supervisor dies, and the next goes on with its runs. */
    takeOver: (meanwhile = Effect.void) => Effect.all([crash, meanwhile, settle, start]),
    /** The supervisor takes its stacks down, and the next has another keeper. */
    reboot: ({ isSignalled = false, meanwhile = Effect.void } = {}) =>
      Effect.suspend(() => {
        current.isSignalled = isSignalled
        era++
        return Effect.all([Scope.close(current.scope, Exit.void), meanwhile, start])
      }),
  }
  yield* Effect.addFinalizer(() => Effect.map(crash, () => rmSync(home, { recursive: true })))
  yield* start
  return succession
})
