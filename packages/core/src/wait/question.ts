import { startsWithPrompt } from "./prompt.ts"

/** What the question detector looks at. */
interface QuestionScreen {
  /** Every row of the screen, right-trimmed. */
  readonly lines: ReadonlyArray<string>
  readonly cols: number
  readonly cursor: { readonly x: number; readonly y: number }
  readonly alternateScreen: boolean
  /** How many bytes the program has printed since anything was typed. */
  readonly printed: number
  /** The question whose answer has been begun, and has not reached the program. */
  readonly answering?: string | undefined
}

/** A default or a hint that follows a question: ` [main]`, ` (optional)`. */
const hint = String.raw`(?: ?(?:\[[^\]]{0,200}\]|\([^)]{0,200}\)))*`

const secret = /\b(?:password|passphrase|passcode|pin|verification code)\b.{0,200}:$/i

/** Whether a question asks for a password or the like. */
export const isAboutSecret = (question: string): boolean => secret.test(question)

/** Patterns that are questions even on the alternate screen. */
const certain = [
  /^#\?$/,
  /[[(] ?y(?:es)? ?(?:\/|\||,| or ) ?no?\b[^\n]{0,60}[\])][ ?:>›»]*$/i,
  /\by(?:es)?\/no?[ ?:>]*$/i,
  secret,
  // A watcher's list of keys, such as jest's, is an offer and not a question.
  /\b(?:press|hit) (?:any key|[<[]?(?:enter|return)\b)(?! to (?:trigger|re-?run|restart)\b)/i,
]
const asks = new RegExp(String.raw`[\p{L}\p{N}'"’”)\]] ?[?？]${hint}[ :>›»]*$`, "u")
const label = new RegExp(String.raw`\p{L}.{0,200}[:：]${hint}$`, "u")
/** `Downloading index:` is a report that is about to go on. */
const report = /^\W*(?!string|setting:|warning)\p{L}+ing\b/iu
/** `dev@box:~/src:` is a shell that says where it is. */
const shellLocation = /^\S*[~/@]\S*$/
/** The prompt libraries of Node and Go open a question with `? `, or with `◆` while it is unanswered. */
const opened = /^(?:\? |◆ +)\S/u
const choice = /^[\s│]*(?:[❯›>] +\S|● )/u

/**
 * A row that fills the screen's width is taken to wrap, unless it is a horizontal rule such as the "restarted" line.
 */
const wrapsToNextRow = (row: string, cols: number) => row.length >= cols - 1 && !row.endsWith("──")

/** The line that ends on row `y`. */
const lineEndingAt = ({ lines, cols }: QuestionScreen, y: number): string => {
  let first = y
  while (first > y - 4 && wrapsToNextRow(lines[first - 1] ?? "", cols)) first--
  return lines
    .slice(first, y + 1)
    .map((row) => row.padEnd(cols))
    .join("")
    .trimEnd()
}

/** A question above a list of choices, which is the last thing on the screen. */
const menuQuestion = ({ lines, cursor }: QuestionScreen): string | undefined => {
  const last = lines.findLastIndex((row) => row !== "")
  const chosen = lines.findLastIndex((row) => choice.test(row))
  if (chosen < 0 || cursor.y > last + 1) return
  const asked = lines.slice(0, chosen).findLastIndex((row) => opened.test(row))
  const list = lines.slice(asked + 1, last + 1)
  const isMenu = asked >= 0 && list.length > 1 && list.every((row) => choice.test(row) || !/^[^\s│└↑(]/.test(row))
  return isMenu ? lines[asked] : undefined
}

/** A question above its field, in a frame that is the last thing on the screen. */
const framedQuestion = ({ lines, cursor }: QuestionScreen): string | undefined => {
  const last = lines.findLastIndex((row) => row !== "")
  const top = lines.slice(0, last).findLastIndex((row) => !row.startsWith("│"))
  return lines[last] === "└" && cursor.y <= last + 1 && lines[top]?.startsWith("◆ ") ? lines[top] : undefined
}

/** Whether the cursor is still in the answer that was begun, behind its question or on the row below. */
const isInAnswer = (screen: QuestionScreen, question: string): boolean => {
  const line = lineEndingAt(screen, screen.cursor.y).trim()
  return line.startsWith(question) || (line !== "" && screen.lines[screen.cursor.y - 1]?.trim() === question)
}

/** The question that a quiet program is waiting at, if there is one. */
export const findQuestion = (screen: QuestionScreen): string | undefined => {
  const { cursor, lines, alternateScreen, printed, answering } = screen
  if (answering !== undefined && isInAnswer(screen, answering)) return answering
  const row = lines[cursor.y] ?? ""
  const below = row === "" && cursor.x === 0 && cursor.y > 0
  const line = lineEndingAt(screen, below ? cursor.y - 1 : cursor.y)
  const text = line.trim()

  // A question that was already there when Enter was pressed has been answered. A question that the user typed is not
  // the program's.
  const fresh = printed >= text.length
  if (text !== "" && fresh && !startsWithPrompt(`${line} `.replace(/^> (?=.*[?:] $)/, ""))) {
    const atEnd = below || cursor.x >= row.length
    if (atEnd && certain.some((pattern) => pattern.test(text))) return text
    // In an editor, the cursor may rest after any text at all.
    if (!alternateScreen) {
      if (atEnd && asks.test(text) && (!below || /\p{L} [^\s/]+$/u.test(text))) return text
      if (!below && atEnd && label.test(text) && !report.test(text) && !shellLocation.test(text)) return text
      if (!below && opened.test(line)) return text
    }
  }
  return menuQuestion(screen) ?? framedQuestion(screen)
}
