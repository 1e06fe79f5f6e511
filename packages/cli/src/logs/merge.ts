import { type Info, type LogsRequest, type LookupError, Sessions } from "@ptyard/core"
import { type LogLine, logLines } from "@ptyard/core/internal/logs"
import { takeRight } from "effect/Array"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Pull from "effect/Pull"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { throughOutages } from "./through-outages.ts"

/** A line, and the session that printed it. */
export interface SessionLine extends LogLine {
  readonly session: Info
}

interface MergeOptions extends Omit<LogsRequest, "id"> {
  /** Only this many lines of each session's past. */
  readonly tail?: number | undefined
}

type Lines = Stream.Stream<SessionLine, LookupError>

/** One session's log in two parts, to be read in turn: what was there at the start, and what comes after. */
const open = Effect.fnUntraced(function* (session: Info, request: Omit<LogsRequest, "id">) {
  const sessions = yield* Sessions
  const records =
    request.follow && session.host !== undefined
      ? throughOutages(sessions, session, request)
      : sessions.logs({ ...request, id: session.id })
  const pull = yield* logLines(records).pipe(
    // Spreading each line would take as long as all the rest of a search.
    Stream.map(({ kind, time, text }): SessionLine => ({ kind, time, text, session })),
    // The session was removed since it was listed.
    Stream.catchTag("SessionNotFound", () => Stream.empty),
    Stream.toPull,
  )
  let firstLive: ReadonlyArray<SessionLine> | undefined
  const nextPast = Effect.map(pull, (lines) => {
    const end = lines.findIndex((line) => line.kind === "live")
    if (end >= 0) firstLive = lines.slice(end + 1)
    return end < 0 ? lines : lines.slice(0, end)
  })
  const past: Lines = Stream.fromIterableEffectRepeat(Effect.suspend(() => (firstLive ? Cause.done() : nextPast)))
  const live: Lines = Stream.suspend(() =>
    firstLive ? Stream.concat(Stream.fromIterable(firstLive), Stream.fromPull(Effect.succeed(pull))) : Stream.empty,
  )
  return { past, live }
})

/** How much of a log's end is read first for each line that is wanted. */
const bytesPerLine = 256

/** As `open`, with only the last lines of the past. It reads the log's end, and more if that has too few lines. */
const openTail = Effect.fnUntraced(function* (session: Info, tail: number, request: Omit<LogsRequest, "id">) {
  // Two more lines stand for the gap before the part that is read, and for its first line, which may be cut.
  const enough = tail + 2
  const guess = Math.min(enough * bytesPerLine, 2 ** 30)
  for (const lastBytes of request.to === undefined ? [guess, 16 * guess + 2 ** 20] : []) {
    const scope = yield* Scope.fork(yield* Effect.scope)
    const { past, live } = yield* Scope.provide(open(session, { ...request, lastBytes }), scope)
    const lines = yield* Stream.runCollect(Stream.takeRight(past, enough))
    if (lines.length === enough || lines[0]?.kind !== "gap")
      return { past: Stream.fromIterable(takeRight(lines, tail)), live }
    yield* Scope.close(scope, Exit.void)
  }
  const { past, live } = yield* open(session, request)
  return { past: tail === 0 ? Stream.drain(past) : Stream.takeRight(past, tail), live }
})

/** Merges streams that are each in order of time, holding one batch of each. */
const byTime = (streams: ReadonlyArray<Lines>): Lines =>
  Stream.unwrap(
    Effect.map(Effect.forEach(streams, Stream.toPull), (pulls) => {
      const sources = new Set(pulls.map((pull) => ({ pull, held: [] as ReadonlyArray<SessionLine> })))
      const next = Effect.gen(function* () {
        for (const source of sources) {
          if (source.held.length === 0) source.held = yield* Pull.catchDone(source.pull, () => Effect.succeed([]))
          if (source.held.length === 0) sources.delete(source)
        }
        if (sources.size === 0) return yield* Cause.done()
        // No line still to be pulled is older than this.
        const safe = Math.min(...Array.from(sources, ({ held }) => held.at(-1)?.time ?? 0))
        return Array.from(sources)
          .flatMap((source) => {
            const count = source.held.findLastIndex((line) => line.time <= safe) + 1
            const ready = source.held.slice(0, count)
            source.held = source.held.slice(count)
            return ready
          })
          .sort((a, b) => a.time - b.time)
      })
      return Stream.fromIterableEffectRepeat(next)
    }),
  )

/** The lines of several sessions: their past in order of time, then, when following, each line as it comes. */
export const mergeLogs = (
  infos: ReadonlyArray<Info>,
  { tail, ...request }: MergeOptions,
): Stream.Stream<SessionLine, LookupError, Sessions> =>
  Stream.unwrap(
    Effect.map(
      Effect.forEach(infos, (info) => (tail === undefined ? open(info, request) : openTail(info, tail, request))),
      (logs) => {
        const [only] = logs
        const past = only && logs.length === 1 ? only.past : byTime(logs.map((log) => log.past))
        return Stream.concat(
          past,
          Stream.mergeAll(
            logs.map((log) => log.live),
            { concurrency: "unbounded" },
          ),
        )
      },
    ),
  )

/** The last lines of a process that has failed: enough for the end of a stack trace. None if they cannot be read. */
export const lastLinesOf = (id: string): Effect.Effect<ReadonlyArray<string>, never, Sessions> =>
  Sessions.use((sessions) => sessions.get({ id })).pipe(
    Effect.flatMap((info) => Stream.runCollect(mergeLogs([info], { tail: 20 }))),
    Effect.match({ onSuccess: (lines) => lines.map(({ text }) => text), onFailure: () => [] }),
  )
