import * as Result from "effect/Result"
import * as Schema from "effect/Schema"

/** A recording cannot be read. `line` counts from 1. */
export class InvalidRecording extends Schema.TaggedError<InvalidRecording>()("InvalidRecording", {
  line: Schema.Int,
  message: Schema.String,
}) {}

/** The asciicast formats that are read and written. */
export type Version = 2 | 3

/** What a recording starts with. */
export interface Header {
  readonly _tag: "Header"
  readonly version: Version
  readonly cols: number
  readonly rows: number
  readonly title?: string | undefined
  /** When it began, in seconds since 1970. */
  readonly timestamp?: number | undefined
  /** The longest pause that a player should make, in seconds. */
  readonly idleTimeLimit?: number | undefined
}

/** Something that happened, `time` seconds after the start. */
export interface Event {
  readonly _tag: "Event"
  readonly time: number
  /** `o` is output, `i` input, `r` a new size such as `80x24`, `m` a marker, `x` the exit code. */
  readonly code: string
  readonly data: string
}

/** A recording is one header, and then events in order of time. */
export type Entry = Header | Event

/** Makes a function that writes each entry in turn as its line, without the line end. */
export const makeFormatter = (): ((entry: Entry) => string) => {
  let version: Version = 2
  // Whole microseconds, so that version 3's intervals add up without drift.
  let elapsed = 0
  return (entry) => {
    if (entry._tag === "Event") {
      const before = elapsed
      elapsed = Math.max(elapsed, Math.round(entry.time * 1e6))
      return JSON.stringify([(version === 2 ? elapsed : elapsed - before) / 1e6, entry.code, entry.data])
    }
    version = entry.version
    const { cols, rows, title, timestamp } = entry
    const type = "xterm-256color"
    const terminal = version === 2 ? { width: cols, height: rows, env: { TERM: type } } : { term: { cols, rows, type } }
    return JSON.stringify({ version, ...terminal, timestamp, title, idle_time_limit: entry.idleTimeLimit })
  }
}

const Cells = Schema.Natural
const Seconds = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0))
const details = {
  title: Schema.optional(Schema.NullOr(Schema.String)),
  timestamp: Schema.optional(Schema.NullOr(Schema.Finite)),
  idle_time_limit: Schema.optional(Schema.NullOr(Seconds)),
}
const decodeV2 = Schema.decodeUnknownResult(Schema.Struct({ width: Cells, height: Cells, ...details }))
const decodeV3 = Schema.decodeUnknownResult(
  Schema.Struct({ term: Schema.Struct({ cols: Cells, rows: Cells }), ...details }),
)
const hasVersion = Schema.is(Schema.Struct({ version: Schema.Finite }))
const isEvent = Schema.is(Schema.Tuple([Seconds, Schema.String, Schema.String]))

const parseJson = (line: string): unknown => Result.getOrUndefined(Result.try(() => JSON.parse(line)))

const parseHeader = (line: string): Header | string => {
  const json = parseJson(line)
  if (!hasVersion(json))
    return 'not an asciicast v2 or v3, which starts with one line such as {"version": 2, "width": 80, "height": 24}'
  const { version } = json
  if (version !== 2 && version !== 3) return `asciicast version ${version} cannot be read, only 2 and 3`
  const decoded = version === 2 ? decodeV2(json) : decodeV3(json)
  if (decoded._tag === "Failure")
    return `bad header: ${decoded.failure.message.replace(/\s*\n\s*/g, " ").slice(0, 200)}`
  const header = decoded.success
  return {
    _tag: "Header",
    version,
    ...("term" in header ? header.term : { cols: header.width, rows: header.height }),
    title: header.title ?? undefined,
    timestamp: header.timestamp ?? undefined,
    idleTimeLimit: header.idle_time_limit ?? undefined,
  }
}

/** Makes a function that reads each line in turn: to its entry, to nothing, or to a string that says what is wrong. */
export const makeParser = (): ((line: string) => Entry | string | undefined) => {
  let version: Version | undefined
  let time = 0
  return (text) => {
    const line = text.trim()
    if (line === "" || line.startsWith("#")) return undefined
    if (!version) {
      const header = parseHeader(line)
      if (typeof header !== "string") version = header.version
      return header
    }
    const json = parseJson(line)
    if (json === undefined) return "not valid JSON; the line is damaged or cut short"
    if (hasVersion(json)) return "a second header; a file holds one recording"
    if (!isEvent(json)) return 'expected an event such as [1.5, "o", "text"], with a time that is not negative'
    time = version === 2 ? Math.max(time, json[0]) : time + json[0]
    return { _tag: "Event", time, code: json[1], data: json[2] }
  }
}
