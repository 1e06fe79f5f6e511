import * as Stream from "effect/Stream"
import type { LogRecord } from "../domain/output.ts"
import { type LineReaderOptions, makeLineReader } from "../terminal/lines/line-reader.ts"

/**
 * A line of a log: the program's output, the "restarted" rule, or a notice of missing output. `live` ends the backlog
 * of a followed log.
 */
export interface LogLine {
  readonly kind: "output" | "restart" | "gap" | "live"
  readonly time: number
  readonly text: string
}

/** The notice for a `Gap` in a log. */
export const describeGap = (bytes: number): string =>
  `${bytes} bytes of output are missing here: dropped at the log's limit, or never stored whole`

/** Turns a log's records into lines. `flush` gives the unfinished line at the log's end. */
export const makeRecordReader = (options?: LineReaderOptions) => {
  const reader = makeLineReader(options)
  let time = 0
  const output = (text: string): LogLine => ({ kind: "output", time, text })
  const flush = () => [reader.flush() ?? []].flat().map(output)
  const linesOf = (record: LogRecord): Array<LogLine> => {
    if (record._tag === "Resize") return []
    if (record._tag === "Live") return [{ kind: "live", time: record.time, text: "" }]
    if (record._tag === "Output") {
      time = record.time
      return reader.push(record.data).map(output)
    }
    const lines = flush()
    if (record._tag === "Gap") lines.push({ kind: "gap", time: record.time, text: describeGap(record.bytes) })
    if (record._tag === "Start" && record.run > 1)
      lines.push({ kind: "restart", time: record.time, text: "── restarted ──" })
    return lines
  }
  return { linesOf, flush }
}

/** A session's log as plain lines. An unfinished line comes out when its run or the log ends. */
export const logLines = <E, R>(
  records: Stream.Stream<LogRecord, E, R>,
  options?: LineReaderOptions,
): Stream.Stream<LogLine, E, R> =>
  Stream.suspend(() => {
    const { linesOf, flush } = makeRecordReader(options)
    return Stream.chunks(records).pipe(
      // `flatMap` copies long arrays many times slower.
      Stream.map((batch) => Array<LogLine>().concat(...batch.map(linesOf))),
      Stream.concat(Stream.sync(flush)),
      Stream.flattenIterable,
    )
  })

/** A line as text alone. Where output is missing, a line in brackets says so. */
export const plainText = ({ kind, text }: LogLine): string => (kind === "gap" ? `[${text}]` : text)

/** The lines of `logLines`, as `plainText`. */
export const plainLines = <E, R>(records: Stream.Stream<LogRecord, E, R>): Stream.Stream<string, E, R> =>
  logLines(records).pipe(
    Stream.filter(({ kind }) => kind !== "live"),
    Stream.map(plainText),
  )
