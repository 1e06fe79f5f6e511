import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import type { HttpRouter } from "effect/http/HttpRouter"
import * as HttpServer from "effect/http/HttpServer"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { InvalidRequest, SessionNotFound } from "../domain/errors.ts"
import type { Target } from "../domain/requests.ts"
import { Sessions } from "../domain/sessions.ts"
import { Api, openApi } from "./api.ts"
import { TooManyStreams } from "./errors.ts"
import { hasRun, serverEvents } from "./events.ts"
import { explainLayer, guardLayer } from "./guard.ts"
import { defaults, type Options } from "./options.ts"
import { closed, upgrade } from "./upgrade.ts"
import { serveViewer } from "./viewer.ts"

/** Gives an effect that holds one of `max` places until its request ends. */
const makePlaces = (max: number) => {
  let taken = 0
  const message = `${max} WebSockets, event streams and waits are open, which is the limit`
  return Effect.acquireRelease(
    Effect.suspend(() => (taken < max ? Effect.succeed(taken++) : Effect.fail(new TooManyStreams({ message })))),
    () => Effect.sync(() => taken--),
  )
}

const makeHandlers = Effect.fnUntraced(function* (options: Options) {
  const { maxStreams = defaults.maxStreams, heartbeat = defaults.heartbeat } = options
  const sessions = yield* Sessions
  const scope = yield* Effect.scope
  const takePlace = makePlaces(maxStreams)
  const stopping = yield* Effect.acquireRelease(Deferred.make<void>(), (end) => Deferred.succeed(end, undefined))

  const find = ({ id }: Target) =>
    Effect.filterOrFail(
      sessions.get({ id }),
      hasRun,
      () => new SessionNotFound({ id, message: `"${id}" has not run yet` }),
    )
  const on = <A, E>(target: Target, act: (id: string) => Effect.Effect<A, E>) =>
    Effect.flatMap(find(target), ({ id }) => act(id))
  const done = Effect.as(true as const)

  const pty = HttpApiBuilder.group(Api, "pty", (handlers) =>
    handlers.handleAll({
      list: () => Effect.map(sessions.list(), (all) => all.filter(hasRun)),
      create: ({ payload }) => sessions.create(payload ?? {}),
      get: ({ params }) => find(params),
      update: ({ params, payload }) => on(params, (id) => sessions.update({ ...payload, id })),
      remove: ({ params }) => on(params, (id) => done(sessions.remove({ id }))),
      send: ({ params, payload }) => on(params, (id) => done(sessions.send({ ...payload, id }))),
      keys: ({ params, payload }) => on(params, (id) => done(sessions.keys({ ...payload, id }))),
      screen: ({ params, query }) => on(params, (id) => sessions.screen({ ...query, id })),
      stop: ({ params }) => on(params, (id) => sessions.stop({ id })),
      restart: ({ params }) => on(params, (id) => sessions.restart({ id })),
      wait: ({ params, payload }) =>
        Effect.andThen(
          takePlace,
          on(params, (id) => sessions.wait({ ...payload, id })),
        ),
      exec: ({ params, payload }) =>
        Effect.andThen(
          takePlace,
          on(params, (id) => sessions.exec({ ...payload, id })),
        ),
      commands: ({ params }) => on(params, (id) => sessions.commands({ id })),
      connect: Effect.fnUntraced(function* ({ params, query: { replay = "buffer", cols, rows }, request }) {
        const size = cols !== undefined && rows !== undefined ? { cols, rows } : undefined
        if (!size && (cols ?? rows)) return yield* new InvalidRequest({ message: "give cols and rows, or neither" })
        const { id } = yield* find(params)
        yield* takePlace
        const socket = yield* upgrade(request)
        // The server interrupts a request when its connection ends, but the last input must still be typed.
        const viewer = yield* Effect.forkIn(serveViewer(sessions, { id, replay, size }, socket, heartbeat), scope)
        yield* Effect.andThen(Fiber.await(viewer), closed(socket))
        return HttpServerResponse.empty({ status: 101 })
      }),
    }),
  )
  const server = HttpApiBuilder.group(Api, "server", (handlers) =>
    handlers.handleAll({
      openApi: () => Effect.sync(() => HttpServerResponse.jsonUnsafe(openApi())),
      events: Effect.fnUntraced(function* ({ query: { listed = false } }) {
        yield* takePlace
        // Once the stream has begun, it is too late for a status that says the daemon is gone.
        yield* sessions.list()
        return Stream.interruptWhen(serverEvents(sessions, listed, heartbeat), Deferred.await(stopping))
      }),
    }),
  )
  return Layer.mergeAll(pty, server)
})

/** Adds the routes to a router. WebSockets need the server to be `NodeHttpServer`. */
export const layer = (options: Options): Layer.Layer<never, never, Sessions | HttpRouter> =>
  HttpApiBuilder.layer(Api).pipe(
    Layer.provide(Layer.unwrap(makeHandlers(options))),
    Layer.provide([guardLayer(options), explainLayer, HttpServer.layerServices]),
  )
