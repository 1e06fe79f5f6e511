import { Sessions } from "@ptyard/core"
import { logLines } from "@ptyard/core/internal/logs"
import { literalPattern } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Answer } from "../model/messages.ts"
import type { Hit } from "../model/model.ts"
import type { Post } from "./feeds.ts"

/** The most hits that are kept from one log. The newest are kept, and the rest are only counted. */
const maxHits = 200
/** How many lines are loaded on each side of a hit that is opened. */
const linesAround = 2000

const linesOf = (id: string) =>
  Stream.unwrap(Sessions.useSync((sessions) => logLines(sessions.logs({ id })))).pipe(Stream.map(({ text }) => text))

const searchLog = Effect.fnUntraced(function* (id: string, query: string) {
  const pattern = literalPattern(query)
  const hits: Array<Hit> = []
  let line = 0
  let total = 0
  yield* Stream.runForEachArray(linesOf(id), (lines) => {
    for (const text of lines) {
      if (text.search(pattern) >= 0) {
        hits.push({ id, line, text })
        total += 1
      }
      line += 1
    }
    hits.splice(0, hits.length - maxHits)
    // Keys are answered between batches.
    return Effect.yieldNow
  })
  return { hits: hits.reverse(), total }
})

/** Searches the logs one after another, and reports each as it is done. */
export const searchLogs = Effect.fnUntraced(function* (post: Post, ids: ReadonlyArray<string>, query: string) {
  for (const id of ids) {
    yield* searchLog(id, query).pipe(
      Effect.flatMap((found) => post({ kind: "hits", ...found, done: false })),
      Effect.catchTag("SessionNotFound", () => Effect.void),
      Effect.catch(({ message }) => post({ kind: "notice", text: `A log was not searched: ${message}`, bad: true })),
    )
  }
  yield* post({ kind: "hits", hits: [], total: 0, done: true })
})

/** The lines around a hit. If the log's cap has dropped some since the search, the hit now lies further up. */
export const readAround = Effect.fnUntraced(function* ({ id, line, text }: Hit) {
  const lines = yield* linesOf(id).pipe(
    Stream.take(line + linesAround + 1),
    Stream.drop(Math.max(0, line - linesAround)),
    Stream.runCollect,
  )
  const at = lines.lastIndexOf(text, Math.min(line, linesAround))
  const answer: Answer =
    at < 0
      ? { kind: "refused", reason: "The log has moved on since the search; search again." }
      : { kind: "log", id, lines, at }
  return answer
})
