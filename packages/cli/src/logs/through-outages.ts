import type { Info, LogRecord, LogsRequest, LookupError, SessionsApi } from "@ptyard/core"
import { makeLogCursor } from "@ptyard/core/internal/logs"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { warn } from "../output.ts"
import { labelOf } from "../selection.ts"

/** Follows a log on one of several hosts. While that host is away the others go on, and so does this log when it is back. */
export const throughOutages = (
  sessions: SessionsApi,
  session: Info,
  request: Omit<LogsRequest, "id">,
): Stream.Stream<LogRecord, LookupError> =>
  Stream.suspend(() => {
    const cursor = makeLogCursor({ ...request, id: session.id })
    const began = performance.now()
    let isAway = false

    const accept = (record: LogRecord) => {
      isAway = false
      return cursor.accept(record)
    }

    const readAgain = Effect.sync(() => {
      isAway = true
      return read()
    })

    const read = (): Stream.Stream<LogRecord, LookupError> =>
      sessions.logs(cursor.nextRequest(Math.round(performance.now() - began))).pipe(
        Stream.chunks,
        Stream.map((batch) => batch.flatMap(accept)),
        Stream.flattenIterable,
        Stream.catchTag("Unreachable", ({ message }) => {
          if (!isAway) warn(`${labelOf(session)} is not being followed: ${message}`)
          // The past of all logs is merged by time, so the others must hear that this one's past has ended.
          const live = Stream.fromIterable(cursor.accept({ _tag: "Live", time: Date.now() }))
          return Stream.concat(live, Stream.unwrap(Effect.delay(readAgain, "1 second")))
        }),
      )
    return read()
  })
