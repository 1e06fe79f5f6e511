import type { Info, LogRecord, LogsRequest, LookupError, SessionsApi } from "@ptyard/core"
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
    let { from, lastBytes } = request
    let [isLive, isAway] = [false, false]
    const isNew = (record: LogRecord) => {
      isAway = false
      if (record._tag === "Live") return !isLive && (isLive = true)
      lastBytes = undefined
      from =
        (record.offset ?? 0) +
        (record._tag === "Output" ? record.data.length : record._tag === "Gap" ? record.bytes : 0)
      return true
    }
    const read = (): Stream.Stream<LogRecord, LookupError> =>
      sessions.logs({ ...request, id: session.id, from, lastBytes, offsets: true }).pipe(
        Stream.filter(isNew),
        Stream.catchTag("Unreachable", ({ message }) => {
          if (!isAway) warn(`${labelOf(session)} is not being followed: ${message}`)
          // The others' past is merged by time, and must not wait for this one's.
          const live = Stream.filter(Stream.succeed<LogRecord>({ _tag: "Live", time: Date.now() }), isNew)
          const again = Stream.unwrap(
            Effect.delay(
              Effect.sync(() => ((isAway = true), read())),
              "1 second",
            ),
          )
          return Stream.concat(live, again)
        }),
      )
    return read()
  })
