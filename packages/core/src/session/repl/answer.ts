// Reads what a REPL prints after one line of input.
import * as Effect from "effect/Effect"
import { maxOutputBytes } from "../../domain/command.ts"
import { makeOutputText } from "../../terminal/lines/output-text.ts"
import type { SessionView } from "../../wait/subject.ts"
import type { PromptKind, Prompts } from "./prompts.ts"

/** What marks the end of the echo: its line feed, and a line editor's turning bracketed paste off. */
export const echoEnds = { lineFeed: "\n", pasteOff: "\x1b[?2004l" }

const linesOf = (text: string): Array<string> => text.match(/[^\n]*\n|[^\n]+/g) ?? []

const pasteOn = "\x1b[?2004h"

/** Any line feed but that with which linenoise, the editor of redis-cli, goes on to the next row of a long line. */
const endingLineFeed = /(?<=\r)\n|\n(?!\r\r)/

/**
 * Follows the output from now on, and holds the program back if need be, until the scope closes. `marks` are those of
 * `echoEnds` that are to come, and `shown` is the text before the cursor.
 */
export const followAnswer = Effect.fnUntraced(function* (
  view: SessionView,
  prompts: Prompts,
  { marks = [], shown = "" }: { readonly marks?: ReadonlyArray<string>; readonly shown?: string },
) {
  const reader = yield* Effect.acquireRelease(
    Effect.sync(() => view.buffer.reader(view.buffer.end, { lossless: true })),
    ({ release }) => Effect.sync(release),
  )
  const awaited = new Set(marks)
  let text = makeOutputText(maxOutputBytes)
  text.push(Buffer.concat([Buffer.from(shown), view.screen.pending()]))
  let [lineCount, buriedPrompts] = [0, 0]

  /** The empty lines since a line editor began to read. Python's moves up and down again, which reads as one. */
  let editorsBlankLines: number | undefined

  /** Starts the text afresh after each mark, since all before it is echo. */
  const pastEcho = (data: Buffer) => {
    let start = 0
    for (const mark of awaited) {
      const at = mark === echoEnds.lineFeed ? data.toString("latin1").search(endingLineFeed) : data.indexOf(mark)
      if (at < 0) continue
      awaited.delete(mark)
      start = Math.max(start, at + mark.length)
      text = makeOutputText(maxOutputBytes)
      editorsBlankLines = undefined
    }
    return data.subarray(start)
  }
  const isPastEcho = () => !awaited.has(echoEnds.lineFeed)

  return {
    hasMore: reader.hasMore,
    /** The output that has come, which the caller passes on to `add`. */
    take: (): Buffer => Buffer.concat(reader.take().flatMap((item) => ("data" in item ? [item.data] : []))),
    /** Gives the lines that the output completes. */
    add: (data: Buffer): Array<string> => {
      const rest = pastEcho(data)
      const editorAt = rest.lastIndexOf(pasteOn)
      const earlier = linesOf(text.push(rest.subarray(0, Math.max(0, editorAt))))
      const later = linesOf(text.push(rest.subarray(Math.max(0, editorAt))))
      if (editorAt >= 0) editorsBlankLines = 0
      if (editorsBlankLines !== undefined) editorsBlankLines += later.filter((line) => line === "\n").length
      const lines = [...earlier, ...later]
      lineCount += lines.length
      if (awaited.size === 0 && prompts.opensAny(lines)) buriedPrompts++
      return lines
    },
    isPastEcho,
    beforeCursor: (): string => text.beforeCursor(),
    /** The prompt that the cursor stands at. */
    prompt: (): PromptKind | undefined => (isPastEcho() ? prompts.kindOf(text.beforeCursor()) : undefined),
    /** Grows whenever a finished line has begun with the main prompt. */
    buriedPrompts: (): number => buriedPrompts,
    /** Changes whenever the cursor stands behind other text. */
    position: (): string => `${lineCount} ${text.beforeCursor()}`,
    /** The answer, given the prompt that ended it, if one has. */
    finish: (endedBy?: PromptKind) => {
      if (!isPastEcho() || (endedBy === "more" && awaited.size > 0)) return { output: "", truncated: false }
      const { output, truncated } = text.finish()
      if (endedBy === "more") return { output: output.slice(0, output.lastIndexOf("\n") + 1), truncated }
      if (!endedBy) return { output, truncated }
      return {
        output: prompts.textBefore(output).replace(new RegExp(`\\n{0,${editorsBlankLines ?? 0}}$`), ""),
        truncated,
      }
    },
  }
})

export type Answer = Effect.Success<ReturnType<typeof followAnswer>>
