import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as RpcClient from "effect/rpc/RpcClient"
import * as RpcSerialization from "effect/rpc/RpcSerialization"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { Socket } from "effect/socket/Socket"
import type { Stream } from "effect/Stream"
import { Unreachable } from "../domain/errors.ts"
import { version } from "../domain/version.ts"
import { OnOlderDaemon } from "../protocol/daemon-api.ts"
import { asSocket } from "../protocol/greeted-stream.ts"
import { type DaemonGreeting, protocol, writeGreeting } from "../protocol/greeting.ts"
import { Api } from "../protocol/rpc-group.ts"
import type { Transport } from "./transport.ts"
import { isOlder } from "./versions.ts"

/** One connection to a daemon. The table of operations is what gives its calls their types. */
export interface Connection {
  readonly greeting: DaemonGreeting
  /** Whether the daemon has closed it, as it does by dying. */
  readonly wasCut: () => boolean
  readonly call: (method: string, request: unknown) => Effect.Effect<unknown, unknown>
  readonly stream: (method: string, request: unknown) => Stream<ReadonlyArray<unknown>, unknown>
  /** Gives this connection up, so that the next call makes a new one. */
  readonly drop: () => void
}

/** A daemon that says nothing for this long is taken for lost. */
const pings = { pingInterval: "3 seconds", pingTimeout: "15 seconds" } as const

const mismatch = ({ name, stopCommand }: Transport, theirs: DaemonGreeting) =>
  new Unreachable({
    message:
      `${name} is ptyard ${theirs.ptyard} (protocol ${theirs.protocol}) and this is ${version} (protocol ${protocol}). ` +
      `Its sessions are untouched: reach them with ptyard ${theirs.ptyard}, or end them with "${stopCommand}" and try again`,
  })

export const lostConnection = ({ name }: Transport): Unreachable =>
  new Unreachable({ message: `lost the connection to ${name}` })

/** Whether a daemon has taken over the sessions of another. */
export const isSuccessorOf = (later: DaemonGreeting, earlier: DaemonGreeting): boolean =>
  later.keeper !== undefined && later.keeper.era === earlier.keeper?.era && later.pid !== earlier.pid

/** Opens a link to a daemon of our protocol, and says what it is for. */
export const greet = Effect.fnUntraced(function* (
  transport: Transport,
  { start, wants }: { start: boolean; wants: "rpc" | "terminal" },
) {
  const link = yield* transport.open({ start })
  if (link.greeting.protocol !== protocol) return yield* mismatch(transport, link.greeting)
  writeGreeting(link.stream, { protocol, wants: transport.wants ?? wants })
  return link
})

const connect = Effect.fnUntraced(function* (transport: Transport, start: boolean, drop: () => void) {
  const { stream, greeting } = yield* greet(transport, { start, wants: "rpc" })
  if (isOlder(greeting.ptyard)) (yield* OnOlderDaemon)(transport.name, greeting.ptyard)
  let wasCut = stream.destroyed || stream.readableEnded
  for (const event of ["end", "error"]) stream.on(event, () => (wasCut = true))
  const socket = yield* asSocket(stream)
  const services = yield* Layer.build(RpcSerialization.layerSchemaBinary({ maxFrameSize: "unbounded" }))
  const rpc = yield* RpcClient.makeProtocolSocket({ ...pings, retryPolicy: Schedule.recurs(0) }).pipe(
    Effect.provideService(Socket, socket),
    Effect.provideService(RpcClient.ConnectionHooks, { onConnect: Effect.void, onDisconnect: Effect.sync(drop) }),
    Effect.provideContext(services),
  )
  const client = yield* RpcClient.make(Api, { flatten: true, disableTracing: true }).pipe(
    Effect.provideService(RpcClient.Protocol, rpc),
  )
  // The group is built from a table, so its client does not know which names are streams.
  const invoke = client as (method: string, request: unknown, options?: object) => never
  return {
    greeting,
    wasCut: () => wasCut,
    call: invoke,
    stream: (method, request) => invoke(method, request, { streamBufferSize: 1 }),
    drop,
  } satisfies Connection
})

/** Gives the current connection, making one when there is none. The first, and any with `start`, may start a daemon. */
export const makeConnector = Effect.fnUntraced(function* (
  transport: Transport,
  onDropped: (connection: Connection) => void,
) {
  const parent = yield* Effect.scope
  const turn = Semaphore.makeUnsafe(1)
  let current: Connection | undefined
  let scope: Scope.Closeable | undefined
  let mayStart = !transport.startsOnlyToMake

  let isClosed = false
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      isClosed = true
    }),
  )

  const renew = Effect.fnUntraced(function* (start: boolean) {
    if (isClosed) return yield* new Unreachable({ message: `the connection to ${transport.name} has been closed` })
    if (current) return current
    // The last connection's calls have failed by now, each with its own error rather than an interruption.
    if (scope) yield* Scope.close(scope, Exit.void)
    const own = (scope = yield* Scope.fork(parent))
    let dropped = false
    const drop = () => {
      dropped = true
      const lost = scope === own ? current : undefined
      if (!lost) return
      current = undefined
      onDropped(lost)
    }
    const connection: Connection = yield* connect(transport, start || mayStart, drop).pipe(
      Scope.provide(own),
      Effect.onError(() => Scope.close(own, Exit.void)),
    )
    mayStart = false
    if (!dropped) current = connection
    return connection
  })

  return (start: boolean): Effect.Effect<Connection, Unreachable> =>
    Effect.suspend(() => (current ? Effect.succeed(current) : turn.withPermit(Effect.interruptible(renew(start)))))
})
