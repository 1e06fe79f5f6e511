import * as Schema from "effect/Schema"

/** Up to 64 KiB of a session's output. `offset` counts the bytes before it, over all runs. */
export const OutputChunk = Schema.Struct({ offset: Schema.Int, data: Schema.Uint8Array })
export type OutputChunk = typeof OutputChunk.Type

/** On a snapshot, and on the output that marks a restart: the run that the viewer sees from here on. */
const run = Schema.optionalKey(Schema.Int)

/** What a viewer receives. Terminal queries are already taken out of `data`. */
export const AttachMessage = Schema.TaggedUnion({
  /** Bytes that rebuild the screen on a fresh terminal. `gap` says that the viewer fell behind and missed output. */
  Snapshot: { data: Schema.Uint8Array, cols: Schema.Int, rows: Schema.Int, gap: Schema.Boolean, run },
  /**
   * Up to 64 KiB, which may end inside a character. A viewer that gave `from` also gets empty ones: with `reached`, an
   * offset that it could start from again, and once with `live`, when it has all that was buffered.
   */
  Output: {
    data: Schema.Uint8Array,
    reached: Schema.optionalKey(Schema.Int),
    live: Schema.optionalKey(Schema.Boolean),
    run,
  },
  /** A run ended. The stream goes on if another is to come. */
  Exit: { exitCode: Schema.NullOr(Schema.Int), signal: Schema.NullOr(Schema.String) },
})
export type AttachMessage = typeof AttachMessage.Type

const time = Schema.Finite

/** With `offsets`: how many bytes of output came before it. */
const offset = Schema.optionalKey(Schema.Int)

/** An entry in a session's log. `time` is in milliseconds since 1970. */
export const LogRecord = Schema.TaggedUnion({
  Start: { time, offset, run: Schema.Int, cols: Schema.Int, rows: Schema.Int },
  Output: { time, offset, data: Schema.Uint8Array },
  Resize: { time, offset, cols: Schema.Int, rows: Schema.Int },
  Exit: { time, offset, exitCode: Schema.NullOr(Schema.Int) },
  /** When a log is followed: all that was stored at the start has been given. */
  Live: { time },
  /** Output is missing here: the cap dropped it, or the file is damaged. The size is the one in force afterwards. */
  Gap: { time, offset, bytes: Schema.Int, cols: Schema.Int, rows: Schema.Int },
})
export type LogRecord = typeof LogRecord.Type

/** How many bytes of output a record holds, or as a gap stands for. */
export const outputLength = (record: LogRecord): number =>
  record._tag === "Output" ? record.data.length : record._tag === "Gap" ? record.bytes : 0
