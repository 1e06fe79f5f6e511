import type { TextSnapshot } from "../../terminal/lines/text-screen.ts"
import { endsInPrompt } from "../prompt.ts"
import type { TypedText } from "./finder.ts"

/** The record of one `send` or `keys`: the offset of the output, what the screen showed, and what was typed. */
export interface InputRecord extends TextSnapshot {
  readonly offset: number
  /** A line editor with bracketed paste was reading. */
  readonly editor: boolean
  /** Undefined if the input was a secret. */
  readonly typing: TypedText | undefined
}

/** How the terminal treated input when the input was sent. */
interface InputMode {
  readonly echo: boolean
  readonly canonical: boolean
  /** The cursor is shown on the main screen, with bracketed paste on: a line editor, whatever its prompt. */
  readonly editor?: boolean
}

/** The kernel shows a control character as `^C`. */
const kernelSpelling = (input: string) =>
  input.replace(/[\x00-\x08\x0b\x0c\x0e-\x1f]/g, (key) =>
    key === "\x04" ? "" : `^${String.fromCharCode(key.charCodeAt(0) + 64)}`,
  )

/** An editor does not show a control key, and may put the text after it elsewhere, so each key starts a new line. */
const editorSpelling = (input: string) => input.replace(/\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)?|[\x00-\x08\x0b-\x1f]/g, "\n")

/** Applies each Backspace to the text before it. The erased text was shown too, so it is kept as a line of its own. */
const withErasures = (line: string): Array<string> => {
  const [first = "", ...rest] = line.split("\x7f")
  const last = rest.reduce((text, more) => text.slice(0, -1) + more, first)
  return rest.length === 0 ? [line] : [first, last]
}

/** Tab, C-n, C-p, C-r, C-y, and the keys that start with Escape, such as Up and M-. */
const recallingKey = /[\t\x0e\x10\x12\x19]|\x1b(?!\[20[01]~)/

export const makeInputRecord = (
  offset: number,
  snapshot: TextSnapshot,
  input: string,
  mode: InputMode,
): InputRecord => {
  const spelt = mode.echo ? kernelSpelling(input) : editorSpelling(input)
  const lines = spelt.split(/[\r\n]+/).flatMap(withErasures)
  const prompt = (snapshot.lines[snapshot.cursor.y] ?? "").slice(0, snapshot.cursor.x)
  // Without echo, a terminal that edits lines itself is reading a secret, which is not kept.
  const silent = mode.canonical && !mode.echo
  const { editor = false } = mode
  if (silent) return { ...snapshot, offset, editor, typing: undefined }
  const atEditor = !mode.canonical && (editor || endsInPrompt(prompt.padEnd(snapshot.cursor.x)))
  const editing = { recalls: atEditor && recallingKey.test(input), submits: /[\r\n]$/.test(input), prompt }
  const height = lines.reduce((rows, line) => rows + Math.ceil(line.length / snapshot.cols), 0)
  // Half the screen is already tall, because prompts and gutters take room too.
  const tall = editor && height > snapshot.lines.length / 2
  const echoer = mode.echo ? "kernel" : "program"
  return { ...snapshot, offset, editor, typing: { offset, echoer, lines, tall, ...editing } }
}

/** How many inputs are remembered, and how many characters of text, not counting the newest input's. */
const maxInputs = 32
const maxCharacters = 256 * 1024

/** Adds an input to the remembered list. Earlier inputs are kept because their echo may be yet to come. */
export const rememberInput = (inputs: ReadonlyArray<InputRecord>, input: InputRecord): Array<InputRecord> => {
  let characters = 0
  const recent = inputs.slice(1 - maxInputs)
  const tooOld = recent.findLastIndex(({ typing }) => {
    characters += typing?.lines.reduce((sum, line) => sum + line.length, 0) ?? 0
    return characters > maxCharacters
  })
  return [...recent.slice(tooOld + 1), input]
}
