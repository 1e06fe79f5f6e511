import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { LogRecord } from "../domain/output.ts"
import { type LookupError, Sessions } from "../domain/sessions.ts"
import { makeQueryFilter } from "../terminal/viewer/query-filter.ts"
import { makeModeTracker } from "../terminal/viewer/mode-tracker.ts"
import { decode } from "../terminal/parser/tokenizer.ts"
import { type Entry, type Header, makeFormatter, type Version } from "./asciicast.ts"

/** Turns a log into a recording. `defaults` is the header as far as the log's first record does not say otherwise. */
export const makeConverter = (defaults: Header) => {
  let startedAt: number | undefined
  let time = 0
  let size = ""
  let exitCode: number | undefined
  let filter = makeQueryFilter()
  const tracker = makeModeTracker()

  const event = (code: string, data: string): Array<Entry> => (data === "" ? [] : [{ _tag: "Event", time, code, data }])

  const resize = ({ cols, rows }: Pick<Header, "cols" | "rows">) => {
    const before = size
    size = `${cols}x${rows}`
    return before === "" || before === size ? [] : event("r", size)
  }

  const begin = (record: LogRecord): Header => {
    startedAt = record.time
    const { cols, rows } = "cols" in record ? record : defaults
    resize({ cols, rows })
    return { ...defaults, cols, rows, timestamp: Math.floor(record.time / 1000) }
  }

  const eventsOf = (record: LogRecord, isFirst: boolean): Array<Entry> => {
    switch (record._tag) {
      case "Output": {
        // The filter also holds back half a character, which a JSON string could not carry.
        const data = filter.push(record.data)
        tracker.push(data)
        return event("o", decode(data, 0, data.length))
      }
      case "Resize":
        return resize(record)
      case "Exit":
        exitCode = record.exitCode ?? undefined
        return []
      case "Live":
        return []
      case "Gap":
        filter = makeQueryFilter()
        return [...event("m", `${record.bytes} bytes are missing`), ...resize(record)]
      case "Start":
        filter = makeQueryFilter()
        exitCode = undefined
        return isFirst ? [] : [...event("m", "restarted"), ...event("o", `${tracker.restore()}\r\n`), ...resize(record)]
    }
  }

  return {
    push(record: LogRecord): Array<Entry> {
      const isFirst = startedAt === undefined
      const header = isFirst ? [begin(record)] : []
      time = Math.max(time, (record.time - (startedAt ?? 0)) / 1000)
      return [...header, ...eventsOf(record, isFirst)]
    },
    end(): Array<Entry> {
      if (startedAt === undefined) return [defaults]
      return defaults.version === 3 && exitCode !== undefined ? event("x", `${exitCode}`) : []
    },
  }
}

/** How to write a recording. */
export interface ExportOptions {
  /** Default: 2, which every player knows. */
  readonly version?: Version | undefined
}

/**
 * A session's log so far, over all runs, as the lines of an asciicast, without their line ends. Terminal queries are
 * left out, since a player's terminal would answer them.
 */
export const fromSession = (
  session: string | { readonly id: string },
  { version = 2 }: ExportOptions = {},
): Stream.Stream<string, LookupError, Sessions> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const sessions = yield* Sessions
      const info = yield* sessions.get({ id: typeof session === "string" ? session : session.id })
      const converter = makeConverter({ _tag: "Header", version, cols: info.cols, rows: info.rows, title: info.title })
      return sessions
        .logs({ id: info.id })
        .pipe(
          Stream.map(converter.push),
          Stream.concat(Stream.sync(converter.end)),
          Stream.flattenIterable,
          Stream.map(makeFormatter()),
        )
    }),
  )
