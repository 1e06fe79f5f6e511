import * as Stream from "effect/Stream"
import { type LogRecord, outputLength } from "../../domain/output.ts"

interface Range {
  readonly from?: number | undefined
  readonly to?: number | undefined
  /** In milliseconds since 1970. */
  readonly notBefore?: number | undefined
  readonly offsets?: boolean | undefined
}

/** The part of a whole log that lies in a range. Output that is missing from the log still shows as a gap. */
export const within = <E>(log: Stream.Stream<LogRecord, E>, range: Range): Stream.Stream<LogRecord, E> => {
  if (Object.values(range).every((bound) => bound === undefined)) return log
  const { from = 0, to = Infinity, notBefore = -Infinity } = range
  return Stream.suspend(() => {
    let offset = 0
    const clip = (record: LogRecord): Array<LogRecord> => {
      const start = offset
      offset += outputLength(record)
      if (record._tag === "Live") return [record]
      if (record.time < notBefore) return []
      if (offset === start) return start >= from && start < to ? [record] : []
      const [first, last] = [Math.max(from, start) - start, Math.min(to, offset) - start]
      if (first >= last) return []
      if (record._tag === "Output") return [{ ...record, data: record.data.subarray(first, last) }]
      return record._tag === "Gap" ? [{ ...record, bytes: last - first }] : []
    }
    const clipWithOffset = (record: LogRecord) => {
      const start = Math.max(from, offset)
      return range.offsets && record._tag !== "Live"
        ? clip(record).map((part) => ({ ...part, offset: start }))
        : clip(record)
    }
    return Stream.chunks(log).pipe(
      Stream.map((batch) => batch.flatMap(clipWithOffset)),
      Stream.takeUntil(() => offset >= to),
      Stream.flattenIterable,
    )
  })
}
