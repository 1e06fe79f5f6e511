import type { Line } from "../../terminal/lines/line.ts"
import { squash } from "./squashed.ts"

/** What an input does at a line editor, beside typing text. */
export interface EditorInput {
  /** The input has a key that makes the editor insert text, from history or by completion. */
  readonly recalls: boolean
  /** The input ends in Enter. */
  readonly submits: boolean
  /** What stood left of the cursor. */
  readonly prompt: string
}

/** Readline shows this in place of the prompt while it searches its history. */
const searching = /^\((?:failed )?(?:reverse-)?i-search\)/

/**
 * Follows a line whose text the editor supplied, from history or by completion, and so cannot be recognised from what
 * was typed. Until the line is submitted, a wait may match it, for example to see a completion. From then to the next
 * line feed, the line is echo.
 */
export class Recall {
  #prompt: string | undefined
  #submitted = false

  expect({ recalls, submits, prompt }: EditorInput): void {
    if (recalls) this.#prompt ??= squash(prompt)
    this.#submitted ||= submits && this.#prompt !== undefined
  }

  /** Whether this line is the echo of a recalled line. Call this for every line, in order. */
  covers(line: Line): boolean {
    const [prompt, submitted] = [this.#prompt, this.#submitted]
    if (prompt === undefined) return false
    if (line.end !== undefined) {
      this.#prompt = undefined
      this.#submitted = false
    }
    const text = squash(line.text)
    return submitted && ((text.startsWith(prompt) && text !== prompt) || searching.test(line.text))
  }
}
