// What each operation does when its daemon dies and another takes over, as the table's `onLoss` says.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { makeLogCursor } from "../client/log-cursor.ts"
import { Unreachable } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { AttachMessage } from "../domain/output.ts"
import type * as R from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { timeoutOf } from "../domain/wait.ts"
import {
  type AnyMethod,
  fromTable,
  type NamesWhere,
  type Operation,
  sessionOperations,
  supervisorOperations,
} from "../protocol/operations.ts"
import type { ProcessSupervisorApi } from "../supervisor/service.ts"
import { acrossDaemons, type CallStart, streamAcrossDaemons } from "./successor.ts"

/** The sessions of one daemon, whose calls fail when it dies. */
type Plain = Omit<SessionsApi, "clock" | "isRemoteHost" | "link">

/** A call whose time ran out while there was no daemon still looks at what the program has printed meanwhile. */
const leastTimeLeftMs = 250

const timeLeft = (timeout: Duration.Input, began: CallStart) =>
  Math.max(leastTimeLeftMs, Duration.toMillis(timeout) - began.elapsedMs())

/** A call about one run must not be answered from the next, which may have begun before this client was back. */
const requireSameRun = Effect.fnUntraced(function* (plain: Plain, id: string, began: CallStart) {
  const info = yield* plain.get({ id })
  // The name of an unsupervised session may have gone to a new one, which is in its first run too.
  if (info.run === 1 && (info.state !== null || info.id === id)) return
  const time = began.wallTime()
  if (time !== undefined && (info.startedAt ?? 0) <= time) return
  const verb = time === undefined ? "may have" : "has"
  return yield* new Unreachable({
    message: `lost the connection to the daemon, and "${info.name}" ${verb} been restarted since`,
  })
})

const resumingOutput = (plain: Plain, request: R.OutputRequest) =>
  Stream.suspend(() => {
    /** What the reader is still owed. Once it has been given a byte, it may miss none. */
    let rest = request
    const read = () =>
      Stream.map(plain.output(rest), (chunk) => {
        rest = { ...request, from: chunk.offset + chunk.data.length, skip: false }
        return chunk
      })
    return streamAcrossDaemons(read(), (began) =>
      Stream.unwrap(Effect.map(requireSameRun(plain, request.id, began), read)),
    )
  })

const resumingLogs = (plain: Plain, request: R.LogsRequest) =>
  Stream.suspend(() => {
    const cursor = makeLogCursor(request)
    const read = (next: R.LogsRequest) =>
      plain.logs(next).pipe(
        Stream.chunks,
        Stream.map((batch) => batch.flatMap(cursor.accept)),
        Stream.flattenIterable,
      )
    // The first request goes as it was given, since it has not been checked yet.
    return streamAcrossDaemons(read({ ...request, offsets: true }), (began) =>
      read(cursor.nextRequest(began.elapsedMs())),
    )
  })

/** A viewer that comes back is given the screen as after a gap. */
export const afterGap = (message: AttachMessage): AttachMessage =>
  message._tag === "Snapshot" ? { ...message, gap: true } : message

export const reattaching = (request: R.AttachRequest): R.AttachRequest => ({
  ...request,
  replay: "screen",
  from: undefined,
  history: 0,
  sshAgent: undefined,
})

/** How many events were missed is not known. */
const missed: SessionEvent = { type: "pty.missed", properties: { count: 0 } }

/** The methods that a table marks with `resume`. The compiler asks for each of them. */
type Resumers<Api, Table> = Pick<Api, NamesWhere<Table, { onLoss: "resume" }> & keyof Api>

const sessionResumers = (plain: Plain): Resumers<Plain, typeof sessionOperations> => ({
  awaitExit: (request) =>
    acrossDaemons(plain.awaitExit(request), (began) =>
      Effect.andThen(requireSameRun(plain, request.id, began), plain.awaitExit(request)),
    ),
  wait: (request) =>
    acrossDaemons(plain.wait(request), (began) => {
      const followsRestarts = request.conditions.every((condition) => "ready" in condition || "attention" in condition)
      const rest = plain.wait({ ...request, timeout: timeLeft(timeoutOf(request), began) })
      return followsRestarts ? rest : Effect.andThen(requireSameRun(plain, request.id, began), rest)
    }),
  output: (request) => resumingOutput(plain, request),
  logs: (request) => resumingLogs(plain, request),
  attach: (request) =>
    streamAcrossDaemons(plain.attach(request), () => Stream.map(plain.attach(reattaching(request)), afterGap)),
  events: (request) =>
    streamAcrossDaemons(plain.events(request), () => Stream.concat(Stream.succeed(missed), plain.events(request))),
})

const supervisorResumers = (
  plain: ProcessSupervisorApi,
): Resumers<ProcessSupervisorApi, typeof supervisorOperations> => ({
  awaitReady: (request) =>
    acrossDaemons(plain.awaitReady(request), (began) =>
      plain.awaitReady({ ...request, timeout: request.timeout && timeLeft(request.timeout, began) }),
    ),
})

const repeating =
  (method: AnyMethod): AnyMethod =>
  (request) => {
    const call = method(request)
    return Effect.isEffect(call) ? acrossDaemons(call, () => call) : streamAcrossDaemons(call, () => call)
  }

/** The service, with each method that its table marks with `repeat` made again under the next daemon. */
const withRepeats = <Api extends Record<keyof Api, AnyMethod>>(
  table: Readonly<Record<keyof Api, Operation>>,
  plain: Api,
) => fromTable<Api>(table, (name, { onLoss }) => (onLoss === "repeat" ? repeating(plain[name]) : plain[name]))

export const resumingSessions = (plain: Plain): Plain => ({
  ...withRepeats(sessionOperations, plain),
  ...sessionResumers(plain),
})

export const resumingSupervisor = (plain: ProcessSupervisorApi): ProcessSupervisorApi => ({
  ...withRepeats(supervisorOperations, plain),
  ...supervisorResumers(plain),
})
