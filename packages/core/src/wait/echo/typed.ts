import type { Line } from "../../terminal/lines/line.ts"
import { isCommandPrompt } from "../prompt.ts"
import type { Copy, Squashed } from "./squashed.ts"

/**
 * Who echoes what is typed, as the terminal's mode tells at that moment. The `kernel` does so once, and a line editor
 * that starts later once more. A `program` in raw mode may do so, and may move and redraw its copy at will.
 */
export type Echoer = "kernel" | "program"

/**
 * Part of a line that echoes input. Where that is not `sure`, a program may be quoting its input instead, so the
 * part is hidden only from patterns that would match it on its own.
 */
export interface Span {
  readonly from: number
  readonly to: number
  readonly sure: boolean
}

/** One line of input, and the prompt that it was typed at, both squashed. */
export interface Typed {
  readonly text: string
  readonly prompt: string
  readonly offset: number
  echoer: Echoer
  /** The last character of the copy that is its echo. While that stands, another copy is the program's own output. */
  home: { readonly line: Line; readonly offset: number } | "past" | undefined
  next: Typed | undefined
}

/** Its echo is yet to come, or has been wiped and may be drawn again. */
export const isHomeless = ({ home, echoer }: Typed) =>
  home === undefined ||
  (home !== "past" && echoer === "program" && !home.line.rows.some((row) => row.shows(home.offset)))

export const livesOn = ({ home }: Typed, line: Line) => typeof home === "object" && home.line.id === line.id

/** Why a copy of an input is its echo. */
export interface Verdict {
  readonly spans: ReadonlyArray<Span>
  /** It is the input's one standing echo. */
  readonly home: boolean
  /** An editor that started later is echoing what the kernel has echoed already. */
  readonly typedAhead: boolean
  /** It follows the prompt of the editor that it was typed into. */
  readonly editing: boolean
}

const wordy = /[\p{L}\p{N}]/u

/** Decides whether a copy of an input is echo. It is `taken` if it is already the echo of an equal input. */
export const judge = (typed: Typed, seen: Squashed, { start, length }: Copy, taken: boolean): Verdict | undefined => {
  const { line } = seen
  const end = start + length
  const offset = seen.offset(end - 1)
  if (offset <= typed.offset) return
  const [from, to] = [seen.index(start), seen.index(end - 1) + 1]

  const whole = length === typed.text.length
  const byKernel = typed.echoer === "kernel"
  const inPlace = start === typed.prompt.length && seen.text.startsWith(typed.prompt)
  const atOwnPrompt = inPlace && start > 0 && !byKernel
  const atPrompt = atOwnPrompt || isCommandPrompt(line.text.slice(0, from))
  const { editingSince = Infinity } = line
  const inLaterEditor = byKernel && typed.offset < editingSince && editingSince < offset
  const first = (typeof typed.home === "object" && typed.home.offset === offset) || (isHomeless(typed) && !taken)
  if (!first && !atPrompt && !inLaterEditor) return

  // A letter or two are found anywhere by chance.
  const glued = wordy.test(line.text.charAt(from - 1) + line.text.charAt(to))
  const chance = length < 4 && (whole ? glued && !byKernel : line.end !== undefined)
  if (chance && !inPlace && !atPrompt) return

  const { cursor = -1 } = line
  // Right of the cursor is the editor's guess at what comes next.
  const guessing = (atOwnPrompt || inLaterEditor) && cursor >= to && cursor <= seen.index(end)
  const endsLine = seen.endsAt(end) && (inPlace || inLaterEditor || (whole && byKernel))
  const sure = (first || inLaterEditor) && (guessing || endsLine)
  const editing = sure && atOwnPrompt
  const typedAhead = inLaterEditor || (byKernel && atPrompt && !first)
  const spans = [{ from: editing ? 0 : from, to, sure }]
  if (guessing) spans.push({ from: to, to: line.text.length, sure })
  return { spans, home: first || typedAhead, typedAhead, editing }
}
