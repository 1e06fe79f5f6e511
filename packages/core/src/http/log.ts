import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import * as Stream from "effect/Stream"
import { type LogLine, makeRecordReader, plainText } from "../client/log-lines.ts"
import { type LogRecord, outputLength } from "../domain/output.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { literalPattern } from "../text/literal-pattern.ts"

const maxLines = 500
/** V8 cannot compile the pattern for a text of about twice this length. */
const maxFindLength = 4096

export const LogQuery = Schema.Struct({
  /** Only lines that have this text. Case counts only if it has a capital. */
  find: optional(Schema.String.check(Schema.isMaxLength(maxFindLength))),
  /** Only lines whose number is less. */
  before: optional(Schema.Int),
  /** Only lines up to this position, and `after` more. */
  upTo: optional(Schema.Int),
  after: optional(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))),
})

/**
 * `number` counts from 1 at the oldest line that the log has, so it changes when old output is dropped. `position` does
 * not: it grows from line to line, with gaps.
 */
const Line = Schema.Struct({ number: Schema.Int, position: Schema.Int, text: Schema.String })

/** The last lines that fit a query, and how many more fit before them. */
export const LogPage = Schema.Struct({ lines: Schema.Array(Line), earlier: Schema.Int })

/**
 * Lines are counted anew from the offset of each block of this many bytes, which is much faster than finding each
 * line's own offset. Only the lines of a block whose start has been dropped change their positions.
 */
const blockBytes = 4096

/** Calls `onLine` for each line of the records that it is given. */
const makePositioner = (onLine: (text: string, position: number) => void) => {
  const { linesOf, flush } = makeRecordReader()
  let [offset, next] = [0, 0]
  const give = (lines: ReadonlyArray<LogLine>) => lines.forEach((line) => onLine(plainText(line), next++))
  const read = (record: LogRecord) => {
    if (record._tag !== "Output") {
      give(linesOf(record))
      offset += outputLength(record)
      if (record._tag === "Gap") next = Math.max(next, offset)
      return
    }
    for (let rest = record.data; rest.length > 0;) {
      const data = rest.subarray(0, blockBytes - (offset % blockBytes))
      give(linesOf({ ...record, data }))
      rest = rest.subarray(data.length)
      offset += data.length
      if (offset % blockBytes === 0) next = Math.max(next, offset)
    }
  }
  return { read, end: () => give(flush()) }
}

export const readLog = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  id: string,
  { find = "", before = Infinity, upTo = Infinity, after = 0 }: typeof LogQuery.Type,
) {
  const pattern = literalPattern(find)
  const lines: Array<typeof Line.Type> = []
  let [number, earlier, beyond] = [0, 0, 0]
  const { read, end } = makePositioner((text, position) => {
    number++
    if (position > upTo) beyond++
    if (number < before && beyond <= after && text.search(pattern) >= 0) lines.push({ number, position, text })
  })
  const trim = () => {
    earlier += lines.splice(0, lines.length - maxLines).length
  }
  yield* Stream.runForEachArray(sessions.logs({ id }), (records) => {
    records.forEach(read)
    trim()
    return Effect.yieldNow
  })
  end()
  trim()
  return { lines, earlier }
})
