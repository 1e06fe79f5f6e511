import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Layer from "effect/Layer"
import * as Struct from "effect/Struct"
import * as NetAddress from "effect/net/NetAddress"
import * as Queue from "effect/Queue"
import * as RpcSerialization from "effect/rpc/RpcSerialization"
import * as RpcServer from "effect/rpc/RpcServer"
import { SocketServer } from "effect/socket/SocketServer"
import * as Stream from "effect/Stream"
import type { Duplex } from "node:stream"
import type { Info } from "../domain/info.ts"
import type { CreateRequest, ViewRequest } from "../domain/requests.ts"
import type { DaemonApi } from "../protocol/daemon-api.ts"
import { asSocket } from "../protocol/greeted-stream.ts"
import { operations } from "../protocol/operations.ts"
import { Api, maxRequestBytes } from "../protocol/rpc-group.ts"
import { toChanges } from "../protocol/screen-changes.ts"
import type { Remote } from "../remote/client.ts"

type Handler = (request: never, meta: { readonly client: { readonly id: number } }) => unknown

interface Served extends Omit<Remote, "daemon"> {
  readonly resume: ReturnType<DaemonApi["resume"]>
  /** The owned sessions of an earlier daemon. */
  readonly unclaimed: ReadonlyArray<string>
}

/** How long the client of an unclaimed session has to come back, before the session is removed. */
const claimPatience = "10 seconds"

/** Serves the services to each stream from `clients`, which has greeted already. */
export const serveRpc = Effect.fnUntraced(function* (services: Served, path: string, clients: Queue.Dequeue<Duplex>) {
  const { sessions, supervisor } = services
  const fork = yield* FiberSet.makeRuntime<never>()
  const server = SocketServer.of({
    address: NetAddress.unixPathAddress(path),
    run: (handle) =>
      Effect.forever(
        Effect.flatMap(Queue.take(clients), (stream) =>
          asSocket(stream).pipe(
            Effect.flatMap(handle),
            // However a client's connection ends, it is nobody else's concern.
            Effect.ignoreCause,
            Effect.ensuring(Effect.sync(() => stream.destroy())),
            Effect.forkChild,
          ),
        ),
      ),
  })
  const protocol = yield* RpcServer.makeProtocolSocketServer.pipe(
    Effect.provideService(SocketServer, server),
    Effect.provideContext(yield* Layer.build(RpcSerialization.layerSchemaBinary({ maxFrameSize: maxRequestBytes }))),
  )

  /** The client that each owned session ends with. */
  const owners = new Map<string, number>()
  const release = (id: string) => Effect.ignore(sessions.remove({ id }))
  fork(
    Stream.runForEach(sessions.events(), (event) =>
      Effect.sync(() => event.type === "pty.deleted" && owners.delete(event.properties.id)),
    ),
  )
  const owning =
    <Request extends CreateRequest, E>(make: (request: Request) => Effect.Effect<Info, E>) =>
    (request: Request, { client }: Parameters<Handler>[1]) =>
      Effect.uninterruptible(
        Effect.tap(make(request), ({ id }) =>
          Effect.flatMap(protocol.clientIds, (connected) => {
            if (!request.owned) return Effect.void
            return connected.has(client.id) ? Effect.sync(() => owners.set(id, client.id)) : release(id)
          }),
        ),
      )
  const onDisconnect = (client: number) =>
    Effect.sync(() => owners.forEach((owner, id) => owner === client && fork(release(id))))

  const unclaimed = new Set(services.unclaimed)
  fork(
    Effect.delay(
      Effect.sync(() => unclaimed.forEach((id) => unclaimed.delete(id) && fork(release(id)))),
      claimPatience,
    ),
  )
  const claim = ({ ids }: Parameters<DaemonApi["claim"]>[0], { client }: Parameters<Handler>[1]) =>
    Effect.map(protocol.clientIds, (connected) => {
      for (const id of ids) if (connected.has(client.id) && unclaimed.delete(id)) owners.set(id, client.id)
    })

  const offered: Record<string, Handler> = {
    ...Struct.omit(sessions, ["clock", "isRemoteHost"]),
    ...supervisor,
    claim,
    view: (request: ViewRequest) => toChanges(sessions.view(request)),
    resume: () => Effect.uninterruptible(services.resume),
    create: owning(sessions.create),
    start: owning(supervisor.start),
  }
  const handlers = Object.entries(offered)
    .filter(([name]) => name in operations)
    .map(([name, method]): [string, Handler] => [
      name,
      // `operations` says which methods give streams.
      operations[name]?.streams
        ? (request, meta) => Stream.chunks(method(request, meta) as Stream.Stream<unknown>)
        : method,
    ])

  yield* RpcServer.make(Api, { disableFatalDefects: true, disableTracing: true, onDisconnect }).pipe(
    Effect.provideService(RpcServer.Protocol, protocol),
    // `operations` is checked against the services, so the handlers fit `Api`.
    Effect.provideContext(yield* Api.toHandlers(Object.fromEntries(handlers) as never)),
    Effect.forkScoped,
  )
})
