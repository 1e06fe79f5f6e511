import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { posix } from "node:path"
import { InvalidRequest } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { AttachRequest, Program, RestartRequest, ViewRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { invalidRequest } from "../domain/validate.ts"
import { fromCaller } from "../process/caller.ts"
import type { DaemonApi } from "../protocol/daemon-api.ts"
import {
  daemonMethods,
  maxRequestBytes,
  type Method,
  sessionMethods,
  supervisorMethods,
  type WireSessions,
} from "../protocol/operations.ts"
import { fromChanges } from "../protocol/screen-changes.ts"
import type { ProcessSupervisorApi, UpRequest } from "../supervisor/service.ts"
import { type Connection, lostConnection, makeConnector, succeeds } from "./connection.ts"
import { mayResume, resumingSessions, resumingSupervisor } from "./resume.ts"
import { directLink } from "./terminal-client.ts"
import type { Transport } from "./transport.ts"

/** The services of one daemon. */
export interface Remote {
  readonly sessions: SessionsApi
  readonly supervisor: ProcessSupervisorApi
  readonly daemon: DaemonApi
}

/** The methods that make sessions. Only they start a new daemon after one was lost: reading must not undo a stop. */
const makers = new Set(["create", "start", "up"])

/** The parts of requests that depend on where the caller is. */
type Placed = RestartRequest & Program & AttachRequest & Partial<Pick<UpRequest, "stack">>

/** A program runs with the folder, environment and limits of whoever asked: ours, or on another host the proxy's. */
const withCaller = (method: string, request: Placed, { greeting: { caller } }: Connection) => {
  const fill = <P extends Program>(program: P) => {
    if (!caller) return fromCaller(program)
    const { cwd = ".", baseEnv = caller.env, inherit: given } = program
    const inherit = { ...caller.inherit, ...given, limits: { ...caller.inherit?.limits, ...given?.limits } }
    return { ...program, cwd: posix.resolve(caller.cwd, cwd), baseEnv, inherit }
  }
  if (method === "up" && request.stack) {
    const { cwd: folder, baseEnv, inherit } = fill({ ...request, cwd: request.stack.folder })
    return { ...request, baseEnv, inherit, stack: { ...request.stack, folder } }
  }
  if (makers.has(method)) return fill(request)
  if (method === "restart") {
    if (request.program) return { ...request, program: fill(request.program) }
    const { baseEnv, inherit } = fill(request)
    return { ...request, baseEnv, inherit }
  }
  // Our agent reaches another host as the one that ssh forwards.
  return caller && request.sshAgent ? { ...request, sshAgent: caller.env.SSH_AUTH_SOCK } : request
}

type Typed = { readonly command?: string | undefined; readonly text?: string; readonly data?: Uint8Array | string }

const inputBytes = ({ command = "", text = command, data = text }: Typed) => Buffer.byteLength(data)

/** The services of the daemon behind a transport. It connects at the first call, and again after a loss. */
export const makeRemote = Effect.fnUntraced(function* (transport: Transport) {
  const fork = yield* FiberSet.makeRuntime<never>()
  /** The sessions that end with this client. Each later daemon must hear that it is still there. */
  const owned = new Set<string>()
  const connector = yield* makeConnector(transport, (lost) => void (owned.size > 0 && fork(reclaim(lost))))

  /** Waits for the daemon that takes over from a dead one, and says whether one has. Through ssh, asking would start one. */
  const succeeded = (lost: Connection): Effect.Effect<boolean> =>
    transport.isLocal && lost.greeting.keeper && lost.wasCut()
      ? Effect.match(connector(false), {
          onSuccess: (next) => succeeds(next.greeting, lost.greeting),
          onFailure: () => false,
        })
      : Effect.succeed(false)

  const reclaim = (lost: Connection): Effect.Effect<void> =>
    Effect.flatMap(Effect.andThen(Effect.yieldNow, succeeded(lost)), (has) =>
      has ? Effect.ignore(daemon.claim({ ids: [...owned] })) : Effect.void,
    )

  /** The transport's own failures, and the daemon's giving up on a call as it stops, are both a lost daemon. */
  const asLost = (connection: Connection, cause: Cause.Cause<unknown>, ofStream = false) => {
    if (!Cause.hasInterruptsOnly(cause) && !Predicate.isTagged(Cause.squash(cause), "RpcClientError")) return cause
    // A stream that we close while another fiber reads it is interrupted too, and its connection is sound.
    if (!(ofStream && Cause.hasInterruptsOnly(cause))) connection.drop()
    return Cause.fail(mayResume(lostConnection(transport), succeeded(connection)))
  }

  const adapt = (name: string, method: Method) => {
    const prepare = (request: Placed & Typed) =>
      Effect.suspend(() => Schema.encodeUnknownEffect(method.request)(request)).pipe(
        Effect.mapError(invalidRequest),
        Effect.filterOrFail(
          () => inputBytes(request) <= maxRequestBytes / 2,
          () => new InvalidRequest({ message: "that is too much input at once (at most 4 MiB may wait)" }),
        ),
        Effect.filterOrFail(
          (encoded) => typeof encoded !== "string" || Buffer.byteLength(encoded) <= maxRequestBytes / 2,
          () => new InvalidRequest({ message: "the request is larger than the limit of 8 MiB" }),
        ),
        Effect.flatMap(() => connector(makers.has(name))),
        Effect.map((connection) => ({ connection, payload: withCaller(name, request, connection) })),
      )
    // Whatever a caller passes is checked against the method's schema first.
    return (request = {} as Parameters<typeof prepare>[0]) =>
      method.stream
        ? Stream.unwrap(
            Effect.map(prepare(request), ({ connection, payload }) =>
              Stream.flattenIterable(connection.stream(name, payload)).pipe(
                Stream.catchCause((cause) => Stream.failCause(asLost(connection, cause, true))),
              ),
            ),
          )
        : Effect.flatMap(prepare(request), ({ connection, payload }) =>
            Effect.catchCause(connection.call(name, payload), (cause) => Effect.failCause(asLost(connection, cause))),
          )
  }

  // Each table is checked against its service where it is declared.
  const service = <Api>(table: Readonly<Record<keyof Api, Method>>) =>
    Object.fromEntries(Object.entries<Method>(table).map(([name, method]) => [name, adapt(name, method)])) as Api

  const wire = service<WireSessions>(sessionMethods)
  const plain = { ...wire, view: (request: ViewRequest) => fromChanges(wire.view(request)) }
  const supervisor = service<ProcessSupervisorApi>(supervisorMethods)
  const daemon: DaemonApi = service<DaemonApi>(daemonMethods)
  const owning = <E>(isOwned: boolean | undefined, making: Effect.Effect<Info, E>) =>
    isOwned ? Effect.tap(making, ({ id }) => Effect.sync(() => owned.add(id))) : making
  const sessions: SessionsApi = {
    ...resumingSessions(plain),
    create: (request) => owning(request?.owned, plain.create(request)),
    remove: (request) => Effect.map(plain.remove(request), () => void owned.delete(request.id)),
  }
  const remote: Remote = {
    // Through ssh, a second connection would be a second login.
    sessions: transport.isLocal ? { ...sessions, link: directLink(transport, sessions) } : sessions,
    supervisor: {
      ...resumingSupervisor(supervisor),
      start: (request) => owning(request?.owned, supervisor.start(request)),
    },
    daemon,
  }
  return remote
})
