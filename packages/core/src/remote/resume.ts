// What each operation does when its daemon dies and another takes over, as the table's `onLoss` says.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { makeLogCursor } from "../client/log-cursor.ts"
import { Unreachable } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { AttachMessage, OutputChunk } from "../domain/output.ts"
import type * as R from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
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
type Plain = Omit<SessionsApi, "link">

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

/** What the next daemon's buffer no longer has comes from the log. */
const missedOutput = (plain: Plain, id: string, from: number, to: number) =>
  plain.logs({ id, from, to, offsets: true }).pipe(
    Stream.filter((record) => record._tag === "Output" || record._tag === "Gap"),
    Stream.mapEffect((record) =>
      record._tag === "Output"
        ? Effect.succeed({ offset: record.offset ?? from, data: record.data })
        : Effect.fail(new Unreachable({ message: "output was lost while the daemon was being replaced" })),
    ),
  )

/** Where the run began that has printed the byte at `offset`. If the log has dropped that, it gives the log's own start. */
const startOfRun = (plain: Plain, id: string, offset: number) =>
  Stream.runFold(
    plain.logs({ id, to: offset + 1, offsets: true }),
    () => 0,
    (start, record) => (record._tag === "Start" ? (record.offset ?? start) : start),
  )

const resumingOutput = (plain: Plain, request: R.OutputRequest) =>
  Stream.suspend(() => {
    /** The offset of the next byte that the reader is owed. Undefined until it has been given any. */
    let next: number | undefined
    const counted = <E>(chunks: Stream.Stream<OutputChunk, E>) =>
      Stream.map(chunks, (chunk) => {
        next = chunk.offset + chunk.data.length
        return chunk
      })

    /** A reader that had been given nothing yet is owed all from where it asked to start. */
    const missedBefore = ({ offset }: OutputChunk) => {
      const known = next ?? (request.from && Math.max(0, request.from))
      const owed = known === undefined ? startOfRun(plain, request.id, offset) : Effect.succeed(known)
      return Stream.unwrap(
        Effect.map(owed, (from) => (from < offset ? missedOutput(plain, request.id, from, offset) : Stream.empty)),
      )
    }

    const rest = (began: CallStart): Stream.Stream<OutputChunk, LookupError> =>
      Stream.unwrap(
        Effect.as(requireSameRun(plain, request.id, began), plain.output({ ...request, from: next ?? request.from })),
      ).pipe(Stream.flatMap((chunk) => counted(Stream.concat(missedBefore(chunk), Stream.succeed(chunk)))))

    return streamAcrossDaemons(counted(plain.output(request)), rest)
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

/** The same service, in which the methods that its table marks with `repeat` do so. */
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
