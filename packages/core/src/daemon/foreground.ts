// Lets the clients of a home reach a stack that runs in the foreground.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { renameSync } from "node:fs"
import { createServer } from "node:net"
import { InvalidRequest } from "../domain/errors.ts"
import type { LogRecord } from "../domain/output.ts"
import type { Target } from "../domain/requests.ts"
import { type LookupError, Sessions, type SessionsApi } from "../domain/sessions.ts"
import { foregroundPath } from "../federation/neighbour-sockets.ts"
import { federateNeighbours } from "../federation/neighbours.ts"
import { makeRunFolder, removeSocket, withAddress } from "../home/paths.ts"
import { makeRemote } from "../remote/client.ts"
import { socketTransport } from "../remote/socket-transport.ts"
import { makeClients, makeListener } from "./listener.ts"
import { serveRpc } from "./rpc-server.ts"

const maxUnreadBytes = 8 * 1024 * 1024

/** With no log on disk, a slow reader holds its program back. Another command that reads the stack's logs must not do that, so it gets a gap instead. */
const neverHolding = (records: Stream.Stream<LogRecord, LookupError>, size: { cols: number; rows: number }) =>
  Stream.unwrap(
    Effect.gen(function* () {
      const queue = yield* Queue.unbounded<LogRecord, LookupError | Cause.Done>()
      /** Each record costs something, however short it is. */
      const costOf = (record: LogRecord) => 100 + (record._tag === "Output" ? record.data.length : 0)
      let unread = 0
      let gap: Extract<LogRecord, { _tag: "Gap" }> | undefined
      const offer = (record: LogRecord) => {
        unread += costOf(record)
        Queue.offerUnsafe(queue, record)
      }
      const closeGap = () => {
        if (gap) offer(gap)
        gap = undefined
      }
      const take = (record: LogRecord) => {
        if (record._tag !== "Output" || unread < maxUnreadBytes) {
          closeGap()
          return offer(record)
        }
        const { data, ...place } = record
        gap = { ...place, ...size, ...gap, _tag: "Gap", bytes: (gap?.bytes ?? 0) + data.length }
      }
      yield* Stream.runForEachArray(records, (batch) => Effect.sync(() => batch.forEach(take))).pipe(
        Effect.andThen(Effect.sync(closeGap)),
        Queue.into(queue),
        Effect.forkScoped,
      )
      return Stream.map(Stream.fromQueue(queue), (record) => {
        unread -= costOf(record)
        if (unread === 0) closeGap()
        return record
      })
    }),
  )

const refuseRemoval = (sessions: SessionsApi, { id }: Target) =>
  Effect.flatMap(sessions.get({ id }), ({ name }) => {
    const message = `"${name}" is part of a stack in the foreground, and goes when that command ends`
    return Effect.fail(new InvalidRequest({ message }))
  })

const forVisitors = (sessions: SessionsApi): SessionsApi => ({
  ...sessions,
  logs: (request) =>
    Stream.unwrap(
      Effect.map(sessions.get(request), ({ cols, rows }) => neverHolding(sessions.logs(request), { cols, rows })),
    ),
  stop: (request) => (request.toRemove ? refuseRemoval(sessions, request) : sessions.stop(request)),
  remove: (request) => refuseRemoval(sessions, request),
})

/**
 * Serves this process's sessions until the scope closes. Whatever is started through it goes to the daemon. Where the
 * home cannot be written, as in a read-only container, the stack runs all the same.
 */
export const serveForeground = Effect.fnUntraced(function* (home: string) {
  const path = foregroundPath(home, randomBytes(6).toString("hex"))
  const clients = yield* makeClients
  // Like the daemon's, this scope ends with the process.
  const forGood = Scope.provide(Scope.makeUnsafe())
  const daemon = yield* forGood(makeRemote({ ...socketTransport(home), startsOnlyToMake: true }))
  const own = { ...forVisitors(yield* Sessions), create: daemon.sessions.create }
  const served = { supervisor: daemon.supervisor, resume: daemon.daemon.resume({}), unclaimed: [] }
  const all = yield* forGood(federateNeighbours(own, home, path))
  yield* forGood(
    Effect.all([
      serveRpc({ ...served, sessions: all }, path, clients.rpc),
      serveRpc({ ...served, sessions: own }, path, clients.own),
    ]),
  )

  const listener = makeListener(
    path,
    clients,
    () => listener.dropAll(),
    () => false,
  )
  listener.open(() => ({ foreground: true }))
  const server = createServer(listener.admit)
  const listen = async () => {
    makeRunFolder(home)
    // The socket has another name until it listens, or a neighbour would delete it as a dead stack's.
    await withAddress(`${path}.new`, (address) => once(server.listen(address), "listening"))
    renameSync(`${path}.new`, path)
  }
  const leave = Effect.try(() => {
    server.close()
    listener.dropAll()
    removeSocket(path)
  })
  yield* Effect.acquireRelease(Effect.ignore(Effect.tryPromise(listen)), () => Effect.ignore(leave))
})
