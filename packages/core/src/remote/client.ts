// The services of one daemon, as calls over its connection.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { InvalidRequest } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { ViewRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { invalidRequest, parseOptionsFor } from "../domain/validate.ts"
import type { DaemonApi } from "../protocol/daemon-api.ts"
import {
  daemonOperations,
  type AnyMethod,
  fromTable,
  type Operation,
  sessionOperations,
  supervisorOperations,
  type WireSessions,
} from "../protocol/operations.ts"
import { maxRequestBytes } from "../protocol/rpc-group.ts"
import { fromChanges } from "../protocol/screen-changes.ts"
import { traced } from "../runtime/traced.ts"
import type { ProcessSupervisorApi } from "../supervisor/service.ts"
import { type Connection, lostConnection, makeConnector, isSuccessorOf } from "./connection.ts"
import { resumingSessions, resumingSupervisor } from "./resume.ts"
import { withSuccessor } from "./successor.ts"
import { directLink } from "./terminal-client.ts"
import type { Transport } from "./transport.ts"
import { type CallerFields, withCaller } from "./with-caller.ts"

/** The services of one daemon. */
export interface Remote {
  readonly sessions: SessionsApi
  readonly supervisor: ProcessSupervisorApi
  readonly daemon: DaemonApi
}

/** The fields in which a request can hold input for a program. */
interface InputFields {
  readonly command?: string | undefined
  readonly text?: string
  readonly data?: Uint8Array | string
}

const inputBytes = ({ command = "", text = command, data = text }: InputFields) => Buffer.byteLength(data)

/** Refuses a request that does not fit its schema, or that is so large that the daemon would close the connection. */
const checkRequest = (operation: Operation, request: InputFields) =>
  Effect.suspend(() => Schema.encodeUnknownEffect(operation.request)(request, parseOptionsFor(operation.request))).pipe(
    Effect.mapError(invalidRequest),
    Effect.filterOrFail(
      () => inputBytes(request) <= maxRequestBytes / 2,
      () => new InvalidRequest({ message: "that is too much input at once (at most 4 MiB may wait)" }),
    ),
    Effect.filterOrFail(
      (encoded) => typeof encoded !== "string" || Buffer.byteLength(encoded) <= maxRequestBytes / 2,
      () => new InvalidRequest({ message: "the request is larger than the limit of 8 MiB" }),
    ),
  )

/** Gives each call the span that it has in the daemon too, where the caller's tracer cannot see it. */
const withSpans = <Name extends string, Api extends Record<Name, AnyMethod>>(
  service: string,
  table: Readonly<Record<Name, Operation>>,
  api: Api,
) =>
  fromTable<Pick<Api, Name>>(table, (name, { streams }) =>
    streams
      ? api[name]
      : traced(`${service}.${name}`, api[name] as (request: never) => Effect.Effect<unknown, unknown>),
  )

/** The services of the daemon behind a transport. It connects at the first call, and again after a loss. */
export const makeRemote = Effect.fnUntraced(function* (transport: Transport) {
  const fork = yield* FiberSet.makeRuntime<never>()
  /** The sessions that end with this client. Each later daemon must hear that the client is still there. */
  const owned = new Set<string>()
  const connector = yield* makeConnector(transport, (lost) => {
    if (owned.size > 0) fork(reclaim(lost))
  })

  /** Waits for the daemon that takes over from a dead one, and says whether one has. Through ssh, asking would start one. */
  const awaitSuccessor = (lost: Connection): Effect.Effect<boolean> =>
    transport.isLocal && lost.greeting.keeper && lost.wasCut()
      ? Effect.match(connector(false), {
          onSuccess: (next) => isSuccessorOf(next.greeting, lost.greeting),
          onFailure: () => false,
        })
      : Effect.succeed(false)

  const reclaim = (lost: Connection): Effect.Effect<void> =>
    Effect.flatMap(Effect.andThen(Effect.yieldNow, awaitSuccessor(lost)), (hasCome) =>
      hasCome ? Effect.ignore(daemon.claim({ ids: [...owned] })) : Effect.void,
    )

  /** The transport's own failures, and the daemon's giving up on a call as it stops, both mean a lost daemon. */
  const asLost = (connection: Connection, cause: Cause.Cause<unknown>, { streams }: Operation) => {
    if (!Cause.hasInterruptsOnly(cause) && !Predicate.isTagged(Cause.squash(cause), "RpcClientError")) return cause
    // A stream that we close while another fiber reads it is interrupted too, and its connection is sound.
    if (!(streams && Cause.hasInterruptsOnly(cause))) connection.drop()
    return Cause.fail(withSuccessor(lostConnection(transport), awaitSuccessor(connection)))
  }

  const makeMethod = (name: string, operation: Operation) => {
    // Only an operation that makes a session starts a daemon after one was lost: reading must not undo a stop.
    const connect = (request: InputFields) =>
      Effect.flatMap(checkRequest(operation, request), () => connector(operation.about === "new"))

    const call = (request: CallerFields, connection: Connection) =>
      connection
        .call(name, withCaller(name, request, connection.greeting.caller))
        .pipe(Effect.catchCause((cause) => Effect.failCause(asLost(connection, cause, operation))))

    const stream = (request: CallerFields, connection: Connection) =>
      Stream.flattenIterable(connection.stream(name, withCaller(name, request, connection.greeting.caller))).pipe(
        Stream.catchCause((cause) => Stream.failCause(asLost(connection, cause, operation))),
      )

    return (request = {} as CallerFields & InputFields) =>
      operation.streams
        ? Stream.unwrap(Effect.map(connect(request), (connection) => stream(request, connection)))
        : Effect.flatMap(connect(request), (connection) => call(request, connection))
  }

  const wire = fromTable<WireSessions>(sessionOperations, makeMethod)
  const plain = { ...wire, view: (request: ViewRequest) => fromChanges(wire.view(request)) }
  const supervisor = fromTable<ProcessSupervisorApi>(supervisorOperations, makeMethod)
  const daemon: DaemonApi = fromTable<DaemonApi>(daemonOperations, makeMethod)

  const owning = <E>(isOwned: boolean | undefined, making: Effect.Effect<Info, E>) =>
    isOwned ? Effect.tap(making, ({ id }) => Effect.sync(() => owned.add(id))) : making

  const sessions: SessionsApi = {
    ...resumingSessions(plain),
    create: (request) => owning(request?.owned, plain.create(request)),
    remove: (request) => Effect.tap(plain.remove(request), () => Effect.sync(() => owned.delete(request.id))),
  }

  // Through ssh, a second connection would be a second login.
  const link = transport.isLocal && { link: directLink(transport, sessions) }
  const supervising: ProcessSupervisorApi = {
    ...resumingSupervisor(supervisor),
    start: (request) => owning(request?.owned, supervisor.start(request)),
  }
  const remote: Remote = {
    sessions: { ...withSpans("Sessions", sessionOperations, sessions), ...link },
    supervisor: withSpans("ProcessSupervisor", supervisorOperations, supervising),
    daemon,
  }
  return remote
})
