import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as HttpApiBuilder from "effect/http-api/HttpApiBuilder"
import type { HttpRouter } from "effect/http/HttpRouter"
import * as HttpServer from "effect/http/HttpServer"
import type { HttpServerRequest } from "effect/http/HttpServerRequest"
import * as HttpServerResponse from "effect/http/HttpServerResponse"
import * as Layer from "effect/Layer"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import { InvalidRequest, SessionNotFound } from "../domain/errors.ts"
import { Hosts } from "../domain/hosts.ts"
import type { Target } from "../domain/requests.ts"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import { monotonicMs } from "../runtime/monotonic.ts"
import { acknowledgedViewer } from "./acknowledged-viewer.ts"
import { Api, openApi } from "./api.ts"
import { makeCursors } from "./cursors.ts"
import { TooManyStreams } from "./errors.ts"
import { hasRun, serverEvents } from "./events.ts"
import { explainLayer, guardLayer, preflightLayer } from "./guard.ts"
import { readLog } from "./log.ts"
import { readMetrics } from "./metrics.ts"
import { defaults, type Options } from "./options.ts"
import { serveSocket } from "./socket.ts"
import { makeTickets, type Tickets } from "./tickets.ts"
import { closed, upgrade } from "./upgrade.ts"
import { plainViewer, sendOutput } from "./viewer.ts"
import { sendWatch } from "./watch.ts"

/** Gives an effect that holds one of `max` slots until its request ends. */
const makeSlots = (max: number) => {
  let taken = 0
  const message = `${max} WebSockets, event streams and waits are open, which is the limit`
  return Effect.acquireRelease(
    Effect.suspend(() => (taken < max ? Effect.succeed(taken++) : Effect.fail(new TooManyStreams({ message })))),
    () => Effect.sync(() => taken--),
  )
}

const makeHandlers = Effect.fnUntraced(function* (options: Options, tickets: Tickets) {
  const { maxStreams = defaults.maxStreams, heartbeat = defaults.heartbeat } = options
  const sessions = yield* Sessions
  const scope = yield* Effect.scope
  const takeSlot = makeSlots(maxStreams)
  const stopping = yield* Effect.acquireRelease(Deferred.make<void>(), (end) => Deferred.succeed(end, undefined))

  const find = ({ id, pending = false }: Target & { readonly pending?: boolean | undefined }) =>
    Effect.filterOrFail(
      sessions.get({ id }),
      (info) => pending || hasRun(info),
      () => new SessionNotFound({ id, message: `"${id}" has not run yet` }),
    )
  const on = <A, E>(target: Parameters<typeof find>[0], act: (id: string) => Effect.Effect<A, E>) =>
    Effect.flatMap(find(target), ({ id }) => act(id))
  const done = Effect.as(true as const)

  const sendFromCursor = makeCursors()
  const hosts = yield* Hosts
  const withSocket = Effect.fnUntraced(function* (
    request: HttpServerRequest,
    serve: (socket: WebSocket) => Effect.Effect<void, never, Scope>,
  ) {
    yield* takeSlot
    const socket = yield* upgrade(request)
    // The server interrupts a request when its connection ends, but the last input must still be typed.
    const serving = yield* Effect.forkIn(Effect.scoped(serve(socket)), scope)
    yield* Effect.andThen(Fiber.await(serving), closed(socket))
    return HttpServerResponse.empty({ status: 101 })
  })

  /** A client's new socket ends its old one, so that input which was stuck on the way there never arrives. */
  const clients = new Map<string, WebSocket>()
  const replace = (client: string, socket: WebSocket) => {
    clients.get(client)?.terminate()
    clients.set(client, socket)
    socket.once("close", () => {
      if (clients.get(client) === socket) clients.delete(client)
    })
  }

  const pty = HttpApiBuilder.group(Api, "pty", (handlers) =>
    handlers.handleAll({
      list: () => Effect.map(sessions.list(), (all) => all.filter(hasRun)),
      create: ({ payload }) => sessions.create(payload ?? {}),
      get: ({ params, query }) => find({ ...params, ...query }),
      update: ({ params, query, payload }) => on({ ...params, ...query }, (id) => sessions.update({ ...payload, id })),
      remove: ({ params, query }) => on({ ...params, ...query }, (id) => done(sessions.remove({ id }))),
      send: ({ params, payload }) => on(params, (id) => done(sessions.send({ ...payload, id }))),
      keys: ({ params, payload }) => on(params, (id) => done(sessions.keys({ ...payload, id }))),
      screen: ({ params, query }) => on(params, (id) => sessions.screen({ ...query, id })),
      stop: ({ params, query }) => on({ ...params, ...query }, (id) => sessions.stop({ id })),
      restart: ({ params, query }) => on({ ...params, ...query }, (id) => sessions.restart({ id })),
      wait: ({ params, payload }) =>
        Effect.andThen(
          takeSlot,
          on(params, (id) => sessions.wait({ ...payload, id })),
        ),
      exec: ({ params, payload }) =>
        Effect.andThen(
          takeSlot,
          on(params, (id) => sessions.exec({ ...payload, id })),
        ),
      commands: ({ params }) => on(params, (id) => sessions.commands({ id })),
      log: ({ params, query }) => on(params, (id) => readLog(sessions, id, query)),
      connectToken: ({ params }) => Effect.map(find(params), ({ id }) => tickets.issue([id, params.id])),
      connect: Effect.fnUntraced(function* ({ params, query, request }) {
        const { replay = "buffer", cols, rows, cursor = "", client } = query
        const size = cols !== undefined && rows !== undefined ? { cols, rows } : undefined
        if (!size && (cols ?? rows)) return yield* new InvalidRequest({ message: "give cols and rows, or neither" })
        const info = yield* find(params)
        const { id } = info
        const viewerOf = (socket: WebSocket) => {
          if (client !== undefined) {
            replace(client, socket)
            return acknowledgedViewer(sessions, info, size, socket)
          }
          const output = (watched: SessionsApi) =>
            /^(?:-1|\d+)$/.test(cursor)
              ? sendFromCursor(watched, { id, size }, Number(cursor), socket)
              : sendOutput(watched, { id, replay, size }, socket)
          return plainViewer(sessions, info, socket, output)
        }
        return yield* withSocket(request, (socket) =>
          Effect.flatMap(viewerOf(socket), ({ sending, settled }) =>
            Effect.andThen(
              serveSocket(
                socket,
                heartbeat,
                Effect.catchTag(sending, "SessionNotFound", () => Effect.void),
              ),
              settled,
            ),
          ),
        )
      }),
    }),
  )
  const server = HttpApiBuilder.group(Api, "server", (handlers) =>
    handlers.handleAll({
      workspaces: () => sessions.workspaces(),
      metrics: () => readMetrics(sessions),
      openApi: () => Effect.sync(() => HttpServerResponse.jsonUnsafe(openApi())),
      watch: ({ request }) =>
        withSocket(request, (socket) => serveSocket(socket, heartbeat, sendWatch(sessions, hosts, socket))),
      events: Effect.fnUntraced(function* ({ query: { listed = false } }) {
        yield* takeSlot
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
  Layer.unwrap(
    Effect.map(Clock.Clock, (clock) => {
      const tickets = makeTickets(() => monotonicMs(clock))
      return HttpApiBuilder.layer(Api).pipe(
        Layer.provide(Layer.unwrap(makeHandlers(options, tickets))),
        Layer.provide([guardLayer(options, tickets), explainLayer, HttpServer.layerServices]),
        Layer.merge(preflightLayer(options)),
      )
    }),
  )
