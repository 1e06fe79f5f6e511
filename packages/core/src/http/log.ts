import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import * as Stream from "effect/Stream"
import { plainLines } from "../client/log-lines.ts"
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
})

/** The last lines that fit a query, numbered from 1 at the oldest that the log has, and how many more fit before them. */
export const LogPage = Schema.Struct({
  lines: Schema.Array(Schema.Struct({ number: Schema.Int, text: Schema.String })),
  earlier: Schema.Int,
})

export const readLog = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  id: string,
  { find = "", before = Infinity }: typeof LogQuery.Type,
) {
  const pattern = literalPattern(find)
  const lines: Array<{ number: number; text: string }> = []
  let [number, earlier] = [0, 0]
  yield* Stream.runForEachArray(plainLines(sessions.logs({ id })), (texts) => {
    for (const text of texts) {
      number++
      if (number < before && text.search(pattern) >= 0) lines.push({ number, text })
    }
    earlier += lines.splice(0, lines.length - maxLines).length
    return Effect.yieldNow
  })
  return { lines, earlier }
})
