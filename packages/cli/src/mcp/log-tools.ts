// The tools that read a session's log in pages, and search the logs.
import { Sessions } from "@ptyard/core"
import { linesMatching, type LineWithOffset, linesWithOffsets } from "@ptyard/core/internal/logs"
import { firstPart, shortened } from "@ptyard/core/internal/text"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { searchPattern } from "../logs/pattern.ts"
import { sessionsEverNamed } from "../selection.ts"
import { longCall, longCallDependencies } from "./long-call.ts"
import { fit, lastPart, maxCharacters, withToolFailure } from "./reply.ts"
import { Count, optionalParameter, session, ToolFailure } from "./schema.ts"

const read = Tool.make("read_log", {
  description:
    'Returns a page of all that a session has printed, over all its runs, as plain text. With "from" it reads forwards: if "next" is not null, call again with its fields. Without "from" it returns the end, and "truncated" says whether there is more before it.',
  parameters: Schema.Struct({
    session,
    from: optionalParameter(Count, "An offset that exec, search_logs or this tool gave; 0 is the beginning"),
    skip: optionalParameter(Count, 'As "next" gave it'),
    to: optionalParameter(Count, "An offset to stop at"),
  }),
  success: Schema.Struct({
    text: Schema.String,
    truncated: Schema.Boolean,
    next: Schema.NullOr(Schema.Struct({ from: Schema.Int, skip: Schema.Int })),
  }),
  failure: ToolFailure,
  dependencies: longCallDependencies,
}).annotate(Tool.Readonly, true)

const Hit = Schema.Struct({ session: Schema.String, from: Schema.Int, text: Schema.String })

const search = Tool.make("search_logs", {
  description:
    'Finds the lines that match a pattern in all that sessions have printed. It returns the last that fit, out of "total". Give a line\'s "from" to read_log to see what follows it. "incomplete" names sessions whose logs have lost output.',
  parameters: Schema.Struct({
    pattern: Schema.String.annotate({ description: "A JavaScript regular expression" }),
    session: optionalParameter(
      Schema.String,
      "A session's name or id, or STACK/ for all of a stack. Default: all sessions",
    ),
    ignoreCase: optionalParameter(Schema.Boolean, "Ignore case"),
    fixed: optionalParameter(Schema.Boolean, "Take the pattern as plain text"),
  }),
  success: Schema.Struct({ matches: Schema.Array(Hit), total: Schema.Int, incomplete: Schema.Array(Schema.String) }),
  failure: ToolFailure,
  dependencies: longCallDependencies,
}).annotate(Tool.Readonly, true)

export const logTools = Toolkit.make(read, search)

/** How many hits a search keeps. This is more than can fit in a reply. */
const maxHits = 400

const textOf = (lines: ReadonlyArray<LineWithOffset>) => lines.map(({ text }) => text).join("")

/** The page that begins `skip` characters into the first line. */
const pageFrom = Effect.fnUntraced(function* <E>(log: Stream.Stream<LineWithOffset, E>, skip: number) {
  let taken = 0
  const lines = yield* Stream.runCollect(
    Stream.takeUntil(log, ({ text }) => {
      taken += text.length
      return taken > skip + maxCharacters
    }),
  )
  const rest = textOf(lines).slice(skip)
  return fit(rest.length, (length) => {
    if (length === rest.length) return { text: rest, truncated: false, next: null }
    const text = firstPart(rest, rest.slice(0, length).lastIndexOf("\n") + 1 || length)
    let left = skip + text.length
    const line = lines.find((each) => {
      left -= each.text.length
      return left < 0
    })
    return { text, truncated: true, next: { from: line?.from ?? 0, skip: left + (line?.text.length ?? 0) } }
  })
})

const lastPage = Effect.fnUntraced(function* <E>(log: Stream.Stream<LineWithOffset, E>) {
  const keepEnd = (end: string, lines: ReadonlyArray<LineWithOffset>) => (end + textOf(lines)).slice(-maxCharacters)
  const end = yield* Stream.runFold(Stream.chunks(log), () => "", keepEnd)
  return fit(end.length, (length) => ({ text: lastPart(end, length), truncated: length < end.length, next: null }))
})

export const logHandlers = logTools.toLayer({
  read_log: Effect.fnUntraced(function* ({ session: id, from, skip = 0, to }) {
    const log = linesWithOffsets((yield* Sessions).logs({ id, from, to }), from)
    return yield* from === undefined ? lastPage(log) : pageFrom(log, skip)
  }, withToolFailure),

  search_logs: Effect.fnUntraced(function* ({ session: only, ...options }) {
    const pattern = yield* searchPattern(options)
    const sessions = yield* Sessions
    const hits: Array<typeof Hit.Type> = []
    const incomplete = new Set<string>()
    let total = 0
    const searchAll = Effect.forEach(
      (yield* sessionsEverNamed(only === undefined ? [] : [only])).infos,
      ({ id, name, logError }) => {
        if (logError !== null) incomplete.add(name)
        return linesWithOffsets(sessions.logs({ id })).pipe(
          Stream.catchTag("SessionNotFound", () => Stream.empty),
          Stream.map((line) => ({ ...line, text: line.text.replace(/\n$/, "") })),
          linesMatching(pattern),
          Stream.runForEach(({ kind, from, text }) =>
            Effect.sync(() => {
              if (kind === "gap") {
                incomplete.add(name)
                return
              }
              total++
              hits.push({ session: name, from, text: shortened(text, 500) })
              if (hits.length > maxHits) hits.shift()
            }),
          ),
        )
      },
    )
    yield* longCall(
      searchAll,
      Effect.sync(() => `${total} found`),
    )
    const others = { total, incomplete: [...incomplete].slice(0, 20) }
    return fit(hits.length, (count) => ({ matches: hits.slice(hits.length - count), ...others }))
  }, withToolFailure),
})
