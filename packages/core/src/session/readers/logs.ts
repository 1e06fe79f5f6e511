import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidRequest, type Unreachable } from "../../domain/errors.ts"
import type { LogRecord } from "../../domain/output.ts"
import type { LogsRequest } from "../../domain/requests.ts"
import { within } from "./log-range.ts"
import { makeSieve } from "./log-sieve.ts"

/** The part of a log that a request asks for. */
export const selectRecords = Effect.fnUntraced(function* (
  log: Stream.Stream<LogRecord, Unreachable>,
  { from, to, since, containing, offsets }: LogsRequest,
) {
  if (from !== undefined && to !== undefined && from > to)
    return yield* new InvalidRequest({ message: `"from" (${from}) is past "to" (${to})` })
  const notBefore = since === undefined ? undefined : (yield* Clock.currentTimeMillis) - Duration.toMillis(since)
  const records = within(log, { from, to, notBefore, offsets })
  if (containing === undefined) return records
  const sieve = makeSieve(containing)
  return Stream.flattenIterable(Stream.map(Stream.chunks(records), (batch) => batch.flatMap(sieve)))
})
