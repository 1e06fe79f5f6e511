// A reader's position in a log, from which it can go on over a new connection with no record missed or repeated.
import * as Duration from "effect/Duration"
import { type LogRecord, outputLength } from "../domain/output.ts"
import type { LogsRequest } from "../domain/requests.ts"

export const makeLogCursor = (request: LogsRequest) => {
  /** The offset that has been reached. Undefined until the first record. */
  let offset: number | undefined
  /** Starts, resizes and exits have no length, so several can stand at one offset. This many have been given there. */
  let given = 0
  /** How many of the `given` records the current reading has yet to repeat. */
  let repeats = 0
  let isLive = false

  return {
    /** The request for the rest of the log. `elapsedMs` is the time since the first reading began. */
    nextRequest: (elapsedMs: number): LogsRequest => {
      repeats = given
      if (offset !== undefined)
        return { ...request, offsets: true, from: offset, since: undefined, lastBytes: undefined }
      if (request.since === undefined || request.since instanceof Date) return { ...request, offsets: true }
      return { ...request, offsets: true, since: Duration.toMillis(request.since) + elapsedMs }
    },

    /**
     * Moves past a record that `nextRequest` has brought. Gives the record as the caller asked for it, or nothing for a
     * repeat.
     */
    accept: (record: LogRecord): Array<LogRecord> => {
      if (record._tag === "Live") {
        const isFirst = !isLive
        isLive = true
        return isFirst ? [record] : []
      }
      const { offset: at = 0, ...bare } = record
      const length = outputLength(record)
      if (length === 0 && at === offset && repeats > 0) {
        repeats--
        return []
      }
      repeats = 0
      given = length > 0 ? 0 : 1 + (at === offset ? given : 0)
      offset = at + length
      return [request.offsets ? record : bare]
    },
  }
}
