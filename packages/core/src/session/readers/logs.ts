import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidRequest, type Unreachable } from "../../domain/errors.ts"
import { isOver } from "../../domain/info.ts"
import { type LogRecord, outputLength } from "../../domain/output.ts"
import type { LogsRequest } from "../../domain/requests.ts"
import type { SessionView } from "../../wait/subject.ts"
import { within } from "./log-range.ts"
import { makeSieve } from "./log-sieve.ts"

/** The part of a log that a request asks for. */
export const selectRecords = Effect.fnUntraced(function* (
  log: Stream.Stream<LogRecord, Unreachable>,
  { from, to, since, containing, offsets }: LogsRequest,
) {
  if (from !== undefined && to !== undefined && from > to)
    return yield* new InvalidRequest({ message: `"from" (${from}) is past "to" (${to})` })
  const now = yield* Clock.currentTimeMillis
  const notBefore = since === undefined || since instanceof Date ? since?.getTime() : now - Duration.toMillis(since)
  const records = within(log, { from, to, notBefore, offsets })
  if (containing === undefined) return records
  const sieve = makeSieve(containing)
  return Stream.flattenIterable(Stream.map(Stream.chunks(records), (batch) => batch.flatMap(sieve)))
})

/** Ends a whole log that is followed, once it has given the last output of a session that will not run again. */
export const untilOver = (view: SessionView, log: Stream.Stream<LogRecord, Unreachable>) =>
  Stream.suspend(() => {
    let offset = 0
    // A supervisor decides on a restart a moment after the exit.
    const isAtEnd = Effect.map(
      view.until(() => offset < view.buffer.end || view.info.status !== "exited" || isOver(view.info) || view.removed),
      () => offset >= view.buffer.end && isOver(view.info),
    )
    return Stream.chunks(log).pipe(
      Stream.flatMap((batch) => {
        for (const record of batch) offset += outputLength(record)
        return Stream.concat(Stream.succeed<ReadonlyArray<LogRecord> | boolean>(batch), Stream.fromEffect(isAtEnd))
      }),
      Stream.takeWhile((item) => item !== true),
      Stream.filter((item) => typeof item !== "boolean"),
      Stream.flattenIterable,
    )
  })
