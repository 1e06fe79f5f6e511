import * as Stream from "effect/Stream"
import type { LogRecord } from "../domain/output.ts"
import { makeLineReader } from "../terminal/lines/line-reader.ts"
import { describeGap } from "./log-lines.ts"

/** One line of a log, with its line feed. `from` is the offset from which to read the log to get this line again. */
export interface LineWithOffset {
  readonly kind: "output" | "gap"
  readonly from: number
  readonly text: string
}

/** A log as lines with their offsets, for reading in pages. `start` is the offset at which the records begin. */
export const linesWithOffsets = <E, R>(
  records: Stream.Stream<LogRecord, E, R>,
  start = 0,
): Stream.Stream<LineWithOffset, E, R> =>
  Stream.suspend(() => {
    const reader = makeLineReader({ keepEnds: true })
    const lines: Array<LineWithOffset> = []
    let [from, offset, text] = [start, start, ""]

    const endLine = (kind: LineWithOffset["kind"] = "output") => {
      if (text !== "") lines.push({ kind, from, text })
      from = offset
      text = ""
    }
    const flush = (ending: string) => {
      const unfinished = reader.flush()
      if (unfinished !== undefined) text += unfinished + ending
      endLine()
    }

    const read = (record: LogRecord) => {
      if (record._tag === "Start") return flush("\n")
      if (record._tag === "Gap") {
        flush("\n")
        offset += record.bytes
        text = `[${describeGap(record.bytes)}]\n`
        return endLine("gap")
      }
      for (let rest = record._tag === "Output" ? record.data : new Uint8Array(); rest.length > 0;) {
        const length = rest.indexOf(0x0a) + 1 || rest.length
        text += reader.push(rest.subarray(0, length)).join("")
        offset += length
        if (rest[length - 1] === 0x0a) endLine()
        rest = rest.subarray(length)
      }
    }

    return Stream.chunks(records).pipe(
      Stream.map((batch) => {
        batch.forEach(read)
        return lines.splice(0)
      }),
      Stream.concat(
        Stream.sync(() => {
          flush("")
          return lines
        }),
      ),
      Stream.flattenIterable,
    )
  })
