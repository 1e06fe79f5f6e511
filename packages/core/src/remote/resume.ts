// Calls that go on under the daemon which takes over from a dead one. Those that change something are not among them:
// nobody can know whether the dead one had done it.
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Unreachable } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { AttachMessage, LogRecord, OutputChunk } from "../domain/output.ts"
import type * as R from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { timeoutOf } from "../domain/wait.ts"
import { monotonicMs } from "../runtime/monotonic.ts"
import type { ProcessSupervisorApi } from "../supervisor/service.ts"

type Plain = Omit<SessionsApi, "link">

const successions = new WeakMap<object, Effect.Effect<boolean>>()

/** Notes how to wait for a successor of the daemon whose loss this error tells of. */
export const mayResume = (lost: Unreachable, succeeded: Effect.Effect<boolean>): Unreachable => {
  successions.set(lost, succeeded)
  return lost
}

const succeeded = (error: unknown) => successions.get(Object(error)) ?? Effect.succeed(false)

/** When a call was first made. */
interface CallStart {
  /** The time of day, which the sessions' own times can be compared with. Undefined if the clock has been set since. */
  readonly wallTime: () => number | undefined
  readonly elapsedMs: () => number
}

/** The wall clock has been set if it has moved this much more or less than the monotonic clock. */
const clockStepMs = 1000

const startCall: Effect.Effect<CallStart> = Effect.map(Clock.Clock, (clock) => {
  const [wall, monotonic] = [clock.currentTimeMillisUnsafe(), monotonicMs(clock)]
  const elapsedMs = () => Math.round(monotonicMs(clock) - monotonic)
  const hasStepped = () => Math.abs(clock.currentTimeMillisUnsafe() - wall - elapsedMs()) > clockStepMs
  return { wallTime: () => (hasStepped() ? undefined : wall), elapsedMs }
})

const resuming = <A, E>(first: Effect.Effect<A, E>, again: (began: CallStart) => Effect.Effect<A, E> = () => first) =>
  Effect.flatMap(startCall, (began) => {
    const next = Effect.suspend(() => again(began))
    const attempt = (call: Effect.Effect<A, E>): Effect.Effect<A, E> =>
      Effect.catch(call, (error) =>
        Effect.flatMap(succeeded(error), (has) => (has ? attempt(next) : Effect.fail(error))),
      )
    return attempt(first)
  })

const resumingStream = <A, E>(
  first: Stream.Stream<A, E>,
  again: () => Stream.Stream<A, E> = () => first,
): Stream.Stream<A, E> =>
  Stream.catch(first, (error) =>
    Stream.unwrap(Effect.map(succeeded(error), (has) => (has ? resumingStream(again(), again) : Stream.fail(error)))),
  )

/** A call whose time ran out while there was no daemon still looks at what the program has printed meanwhile. */
const leastLeftMs = 250

const left = (timeout: Duration.Input, elapsed: number) => Math.max(leastLeftMs, Duration.toMillis(timeout) - elapsed)

/** A call about one run must not be answered from the next, which may have begun before this client was back. */
const inSameRun = Effect.fnUntraced(function* (plain: Plain, id: string, began: CallStart) {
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

const output = (plain: Plain, request: R.OutputRequest) =>
  Stream.unwrap(
    Effect.map(startCall, (began) => {
      let next: number | undefined
      const counted = <E>(chunks: Stream.Stream<OutputChunk, E>) =>
        Stream.map(chunks, (chunk) => ((next = chunk.offset + chunk.data.length), chunk))
      /** A reader that had been given nothing yet is owed all from where it asked to start. */
      const missedBefore = ({ offset }: OutputChunk) => {
        const known = next ?? (request.from && Math.max(0, request.from))
        const owed = known === undefined ? startOfRun(plain, request.id, offset) : Effect.succeed(known)
        return Stream.unwrap(
          Effect.map(owed, (from) => (from < offset ? missedOutput(plain, request.id, from, offset) : Stream.empty)),
        )
      }
      const rest = (): Stream.Stream<OutputChunk, LookupError> =>
        Stream.unwrap(
          Effect.as(inSameRun(plain, request.id, began), plain.output({ ...request, from: next ?? request.from })),
        ).pipe(Stream.flatMap((chunk) => counted(Stream.concat(missedBefore(chunk), Stream.succeed(chunk)))))
      return resumingStream(counted(plain.output(request)), rest)
    }),
  )

const lengthOf = (record: LogRecord) =>
  record._tag === "Output" ? record.data.length : record._tag === "Gap" ? record.bytes : 0

const logs = (plain: Plain, request: R.LogsRequest) =>
  Stream.suspend(() => {
    const began = performance.now()
    /** The offset that has been reached, and how many records have been given there that are not output. */
    let place: { offset: number; records: number } | undefined
    let isLive = false
    const read = (asked: R.LogsRequest) => {
      let repeats = place?.records ?? 0
      const take = (record: LogRecord): Array<LogRecord> => {
        if (record._tag === "Live") return isLive ? [] : ((isLive = true), [record])
        const { offset = 0, ...bare } = record
        const length = lengthOf(record)
        if (length === 0 && offset === place?.offset && repeats-- > 0) return []
        const records = length > 0 ? 0 : 1 + (offset === place?.offset ? place.records : 0)
        if (length > 0) repeats = 0
        place = { offset: offset + length, records }
        return [request.offsets ? record : bare]
      }
      return plain.logs({ ...asked, offsets: true }).pipe(
        Stream.chunks,
        Stream.map((batch) => batch.flatMap(take)),
        Stream.flattenIterable,
      )
    }
    const since = () => request.since && Duration.toMillis(request.since) + Math.round(performance.now() - began)
    return resumingStream(read(request), () =>
      read(
        place
          ? { ...request, from: place.offset, since: undefined, lastBytes: undefined }
          : { ...request, since: since() },
      ),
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

export const resumingSessions = (plain: Plain): Plain => ({
  ...plain,
  list: (request) => resuming(plain.list(request)),
  get: (request) => resuming(plain.get(request)),
  screen: (request) => resuming(plain.screen(request)),
  commands: (request) => resuming(plain.commands(request)),
  usage: (request) => resuming(plain.usage(request)),
  awaitExit: (request) =>
    resuming(plain.awaitExit(request), (began) =>
      Effect.andThen(inSameRun(plain, request.id, began), plain.awaitExit(request)),
    ),
  wait: (request) =>
    resuming(plain.wait(request), (began) => {
      const followsRestarts = request.conditions.every((condition) => "ready" in condition || "attention" in condition)
      const rest = plain.wait({ ...request, timeout: left(timeoutOf(request), began.elapsedMs()) })
      return followsRestarts ? rest : Effect.andThen(inSameRun(plain, request.id, began), rest)
    }),
  view: (request) => resumingStream(plain.view(request)),
  output: (request) => output(plain, request),
  logs: (request) => logs(plain, request),
  attach: (request) =>
    resumingStream(plain.attach(request), () => Stream.map(plain.attach(reattaching(request)), afterGap)),
  events: (request) =>
    resumingStream(plain.events(request), () => Stream.concat(Stream.succeed(missed), plain.events(request))),
})

export const resumingSupervisor = (plain: ProcessSupervisorApi): ProcessSupervisorApi => ({
  ...plain,
  awaitEnd: (request) => resuming(plain.awaitEnd(request)),
  awaitReady: (request) =>
    resuming(plain.awaitReady(request), (began) =>
      plain.awaitReady({ ...request, timeout: request.timeout && left(request.timeout, began.elapsedMs()) }),
    ),
})
