// One test's sessions, with their environment, their time limit and their end.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { test as base, type TestAPI, type TestContext } from "vitest"
import { Session as EffectSession } from "../client/session.ts"
import type { CreateRequest } from "../domain/requests.ts"
import { type CreateError, type LookupError, Sessions, type SessionsApi } from "../domain/sessions.ts"
import { timeoutOf } from "../domain/wait.ts"
import { promised } from "../promise/bridge.ts"
import { type Session, wrap } from "../promise/session.ts"
import { type Evidence, record, report } from "./evidence.ts"
import { type AnySession, fixtureSessions, getByText, type Locator, type SearchOptions } from "./locator.ts"

/** A session under test. */
export type TestSession<S extends AnySession = Session> = S & {
  /** Locates a text on the screen, to click it or to check it with a matcher. */
  getByText(text: string | RegExp, options?: SearchOptions): Locator<S>
}

/** The fixtures of `test`. */
export interface Fixtures {
  /** Starts a program in a clean environment. It is ended after the test, with all that it started. */
  readonly launch: (request?: CreateRequest) => Promise<TestSession>
  /** The `HOME` of the test's programs. It starts empty, and is deleted after the test. */
  readonly home: string
}

/** What is needed of the argument that vitest gives to a test. */
type CurrentTest = Pick<TestContext, "task" | "onTestFinished">

/** Waits end this long before the test's limit, or a fifth of the limit if that is less, to leave time for their error. */
const marginMs = 500

/** Makes waits and commands time out shortly before a test does. The test's time counts from this call. */
const withinLimit = (testTimeoutMs: number) => {
  const endsAt = performance.now() + (testTimeoutMs > 0 ? testTimeoutMs : Infinity)
  const capped = (timeoutMs: number) => {
    const left = endsAt - performance.now()
    // Past the test's limit the caller is a hook, which has a limit of its own.
    if (left < 0) return timeoutMs
    return Math.min(timeoutMs, Math.max(0, Math.floor(left - Math.min(marginMs, testTimeoutMs / 5))))
  }
  const limit =
    <Request extends { readonly timeout?: Duration.Input | undefined }, A, E>(
      call: (request: Request) => Effect.Effect<A, E>,
      byDefault: Duration.Input,
    ) =>
    (request: Request) =>
      Effect.suspend(() => call({ ...request, timeout: capped(Duration.toMillis(request.timeout ?? byDefault)) }))
  return (sessions: SessionsApi): SessionsApi => ({
    ...sessions,
    wait: (request) => Effect.suspend(() => sessions.wait({ ...request, timeout: capped(timeoutOf(request)) })),
    exec: limit(sessions.exec, Infinity),
    eval: limit(sessions.eval, Infinity),
    sendSecret: limit(sessions.sendSecret, "30 seconds"),
  })
}

const makeFixture = ({ task, onTestFinished }: CurrentTest) => {
  const limited = withinLimit(task.timeout)
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ptyard-test-")))
  const [home, temporary] = [join(folder, "home"), join(folder, "tmp")]
  for (const path of [home, temporary]) mkdirSync(path)
  const LANG = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8"
  const scope = Scope.makeUnsafe()
  /** By session id: removes the session, the first time that it is run. */
  const endings = new Map<string, Effect.Effect<Evidence, LookupError>>()

  // The layer is built outside the test's fiber, so that it does not take on the test's services, such as its clock.
  const open = async (): Promise<SessionsApi> => {
    const { layer } = await import("../session/layer.ts")
    const sessions = Context.get(await Effect.runPromise(Layer.buildWithScope(layer, scope)), Sessions)
    return {
      ...limited(sessions),
      create: Effect.fnUntraced(function* (request = {}) {
        const { PATH = "/usr/bin:/bin" } = process.env
        const baseEnv = request.baseEnv ?? { PATH, LANG, HOME: home, TMPDIR: temporary }
        const info = yield* sessions.create({ ...request, baseEnv })
        const end = yield* Effect.promise(() => Effect.runPromise(record(sessions, info, folder)))
        endings.set(info.id, yield* Effect.cached(end))
        return info
      }, Effect.uninterruptible),
      remove: (request) => Effect.asVoid(endings.get(request.id) ?? sessions.remove(request)),
    }
  }
  let opened: Promise<SessionsApi> | undefined
  let isOver = false

  onTestFinished(async () => {
    isOver = true
    fixtures.delete(task)
    try {
      const evidence = await Effect.runPromise(Effect.all(endings.values(), { concurrency: "unbounded" }))
      if (task.result?.state === "fail" && !task.fails) report(task, evidence)
    } finally {
      await Effect.runPromise(Scope.close(scope, Exit.void))
      rmSync(folder, { recursive: true, force: true })
    }
  })

  const start = Effect.fnUntraced(function* (request: CreateRequest) {
    const sessions = yield* Effect.promise(() => (opened ??= open()))
    if (isOver) return yield* Effect.die(new Error(`cannot start a program: the test "${task.name}" has ended`))
    const { id } = yield* sessions.create({ ...request, owned: true })
    const session = yield* Effect.provideService(Effect.orDie(EffectSession.get(id)), Sessions, sessions)
    return { sessions, session }
  })
  return { home, start }
}

const fixtures = new WeakMap<CurrentTest["task"], ReturnType<typeof makeFixture>>()

const fixtureOf = (context: CurrentTest) => {
  if (typeof context?.onTestFinished !== "function")
    throw new TypeError('the first argument must be the context of the test, as in it.live("…", (context) => …)')
  const fixture = fixtures.get(context.task) ?? makeFixture(context)
  fixtures.set(context.task, fixture)
  return fixture
}

const underTest = <S extends AnySession>(session: S): TestSession<S> => {
  fixtureSessions.add(session)
  return Object.assign(session, {
    getByText: (text: string | RegExp, options?: SearchOptions) => getByText(session, text, options),
  })
}

/** vitest's `test`, with the fixtures `launch` and `home`. */
export const test: TestAPI<Fixtures> = base.extend<Fixtures>({
  home: ({ task, onTestFinished }, use) => use(fixtureOf({ task, onTestFinished }).home),
  launch: ({ task, onTestFinished }, use) => {
    const { start } = fixtureOf({ task, onTestFinished })
    return use(
      promised((request: CreateRequest = {}) =>
        Effect.map(start(request), ({ sessions, session }) =>
          underTest(wrap(sessions, session, Effect.ignore(session.remove))),
        ),
      ),
    )
  },
})

/** The `launch` fixture for `it.effect` and `it.live`, given the test's context. The session lasts until the test ends. */
export const spawn = (
  context: CurrentTest,
  request: CreateRequest = {},
): Effect.Effect<TestSession<EffectSession>, CreateError> =>
  Effect.suspend(() => Effect.map(fixtureOf(context).start(request), ({ session }) => underTest(session)))

/** The `home` fixture for `it.effect` and `it.live`, given the test's context. */
export const homeOf = (context: CurrentTest): string => fixtureOf(context).home
