/// <reference lib="esnext.disposable" preserve="true" />
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { RunRequest, RunResult } from "../client/run.ts"
import { Session as EffectSession } from "../client/session.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { Info, Workspace } from "../domain/info.ts"
import type { CreateRequest } from "../domain/requests.ts"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import { type Abortable, iterated, promised, withoutSignal } from "./bridge.ts"
import { type Session, wrap } from "./session.ts"

/** Which daemon to connect to. Default: the one in `PTYARD_HOME`, which is started if need be. */
export interface ConnectOptions extends Abortable {
  /** Another home folder on this machine. */
  readonly home?: string | undefined
  /** Another machine, through ssh. */
  readonly host?: string | undefined
}

/** A connection to a daemon, whose sessions show in the dashboard. */
export interface Daemon extends AsyncDisposable {
  list(): Promise<ReadonlyArray<Info>>
  workspaces(): Promise<ReadonlyArray<Workspace>>
  /** An existing session, by name or id. */
  get(name: string): Promise<Session>
  /** Starts a session that ends when it is closed, or this connection is. */
  launch(request?: CreateRequest & Abortable): Promise<Session>
  /** Runs a program to its exit, and gives all its output. */
  run(request: RunRequest & Abortable): Promise<RunResult>
  /** Starts a session that outlives this program. */
  start(request?: CreateRequest & Abortable): Promise<Session>
  events(options?: Abortable): AsyncIterable<SessionEvent>
  close(): Promise<void>
}

/** Runs `open` in a scope that stays open if it succeeds, and passes `open` the effect that closes the scope. */
export const held = <A, E>(
  scope: Scope.Closeable,
  open: (close: Effect.Effect<void>) => Effect.Effect<A, E, Scope.Scope>,
) =>
  // Cached, so that a second call also waits until all is closed.
  Effect.flatMap(Effect.cached(Scope.close(scope, Exit.void)), (close) =>
    Effect.onError(Scope.provide(open(close), scope), () => close),
  )

const sessionsOf = <E>(layer: Layer.Layer<Sessions, E>) => Effect.map(Layer.build(layer), Context.get(Sessions))

const spawn = (sessions: SessionsApi, request: CreateRequest & Abortable, close: Effect.Effect<void>) =>
  EffectSession.spawn(withoutSignal(request)).pipe(
    Effect.map((session) => wrap(sessions, session, close)),
    Effect.provideService(Sessions, sessions),
  )

/** Starts a program in this process, with no daemon. Closing it ends its whole process tree. */
export const launch: (request?: CreateRequest & Abortable) => Promise<Session> = promised((request = {}) =>
  held(Scope.makeUnsafe(), (close) =>
    Effect.gen(function* () {
      const { layer } = yield* Effect.promise(() => import("../session/layer.ts"))
      return yield* spawn(yield* sessionsOf(layer), request, close)
    }),
  ),
)

/** Runs a program in this process to its exit, and gives all its output. */
export const run: (request: RunRequest & Abortable) => Promise<RunResult> = promised((request) =>
  Effect.flatMap(
    Effect.promise(() => import("../session/layer.ts")),
    ({ layer }) => Effect.provide(EffectSession.run(withoutSignal(request)), layer),
  ),
)

/** Connects to a daemon. */
export const connect: (options?: ConnectOptions) => Promise<Daemon> = promised(({ home, host } = {}) =>
  held(Scope.makeUnsafe(), (close) =>
    Effect.gen(function* () {
      const { layer, layerHome, layerSsh } = yield* Effect.promise(() => import("../remote/layers.ts"))
      const sessions = yield* sessionsOf(host ? layerSsh(host) : home ? layerHome(home) : layer)
      // The layer connects at its first call, and a daemon that cannot be reached should fail `connect` itself.
      yield* sessions.list()
      const scope = yield* Effect.scope
      const get = (name: string) =>
        EffectSession.get(name).pipe(
          Effect.map((session) => wrap(sessions, session, Effect.void)),
          Effect.provideService(Sessions, sessions),
        )
      return {
        list: promised(() => sessions.list()),
        workspaces: promised(() => sessions.workspaces()),
        get: promised(get),
        launch: promised((request = {}) => held(Scope.forkUnsafe(scope), (end) => spawn(sessions, request, end))),
        run: promised((request) =>
          Effect.provideService(EffectSession.run(withoutSignal(request)), Sessions, sessions),
        ),
        start: promised((request = {}) => Effect.flatMap(sessions.create(withoutSignal(request)), ({ id }) => get(id))),
        events: iterated(() => sessions.events()),
        close: promised(() => close),
        [Symbol.asyncDispose]: promised(() => close),
      } satisfies Daemon
    }),
  ),
)
