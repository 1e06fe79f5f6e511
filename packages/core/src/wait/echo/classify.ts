import type { Line, Range } from "../../terminal/lines/line.ts"
import { endsInPrompt } from "../prompt.ts"
import type { Copy, SquashedLine } from "./squashed.ts"

/**
 * Who echoes what is typed, according to the terminal's mode at the time. The `kernel` echoes once, and a line editor
 * that starts later echoes the same input again. A `program` in raw mode may or may not echo, and may move and redraw
 * its echo at will.
 */
export type Echoer = "kernel" | "program"

/**
 * Part of a line that echoes input. If the span is not `sure`, a program may be quoting its input instead, so the span
 * is hidden only from patterns that would match the span on its own.
 */
export interface EchoSpan extends Range {
  readonly sure: boolean
}

/** One line of input, and the prompt that it was typed at, both without blanks (see `squash`). */
export interface TypedLine {
  readonly text: string
  readonly prompt: string
  readonly offset: number
  echoer: Echoer
  /**
   * Where this line's own echo ends; `past` if the echo is out of sight. While the echo is on the screen, any other
   * copy of the text is output.
   */
  echo: { readonly line: Line; readonly offset: number } | "past" | undefined
  /** The next line of the same paste. */
  next: TypedLine | undefined
}

/** Whether a line's echo is yet to come, or has been wiped and may be drawn again. */
export const awaitsEcho = ({ echo, echoer }: TypedLine) =>
  echo === undefined ||
  (echo !== "past" && echoer === "program" && !echo.line.rows.some((row) => row.shows(echo.offset)))

export const isEchoedOn = ({ echo }: TypedLine, line: Line) => typeof echo === "object" && echo.line.id === line.id

/** A copy of an input in the output that is classified as echo, and why. */
interface EchoCopy {
  readonly spans: ReadonlyArray<EchoSpan>
  /** The copy becomes the input's own `echo`. */
  readonly isOwn: boolean
  /** An editor that started later is echoing what the kernel has echoed already. */
  readonly typedAhead: boolean
  /** The copy follows the prompt of the editor that it was typed into. */
  readonly editing: boolean
}

const wordCharacter = /[\p{L}\p{N}]/u

/**
 * Decides whether a copy of an input is echo; undefined if not. `taken` says that the copy is already the echo of an
 * equal input.
 */
export const classifyCopy = (
  typed: TypedLine,
  squashed: SquashedLine,
  { start, length }: Copy,
  taken: boolean,
): EchoCopy | undefined => {
  const { line } = squashed
  const end = start + length
  const offset = squashed.offset(end - 1)
  if (offset <= typed.offset) return
  const [from, to] = [squashed.index(start), squashed.index(end - 1) + 1]

  const whole = length === typed.text.length
  const byKernel = typed.echoer === "kernel"
  const inPlace = start === typed.prompt.length && squashed.text.startsWith(typed.prompt)
  const atOwnPrompt = inPlace && start > 0 && !byKernel
  const atPrompt = atOwnPrompt || endsInPrompt(line.text.slice(0, from))
  const { editingSince = Infinity } = line
  const inLaterEditor = byKernel && typed.offset < editingSince && editingSince < offset
  const first = (typeof typed.echo === "object" && typed.echo.offset === offset) || (awaitsEcho(typed) && !taken)
  if (!first && !atPrompt && !inLaterEditor) return

  // A copy of under four characters turns up by chance, so it counts only where input is expected.
  const isInsideWord = wordCharacter.test(line.text.charAt(from - 1) + line.text.charAt(to))
  const mayBeChance = length < 4 && (whole ? isInsideWord && !byKernel : line.end !== undefined)
  if (mayBeChance && !inPlace && !atPrompt) return

  const { cursor = -1 } = line
  // Text right of the cursor is the editor's suggestion, as in fish, and is hidden with the echo.
  const suggesting = (atOwnPrompt || inLaterEditor) && cursor >= to && cursor <= squashed.index(end)
  const endsLine = squashed.endsAt(end) && (inPlace || inLaterEditor || (whole && byKernel))
  const sure = (first || inLaterEditor) && (suggesting || endsLine)
  const editing = sure && atOwnPrompt
  const typedAhead = inLaterEditor || (byKernel && atPrompt && !first)
  const spans = [{ from: editing ? 0 : from, to, sure }]
  if (suggesting) spans.push({ from: to, to: line.text.length, sure })
  return { spans, isOwn: first || typedAhead, typedAhead, editing }
}
