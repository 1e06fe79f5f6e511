import type { Line } from "../../terminal/lines/line.ts"
import { squash } from "./squashed.ts"

/** What an input does at a line editor, beside typing text. */
export interface EditorInput {
  /** It has a key that brings in text of the editor's own, from history or by completion. */
  readonly recalls: boolean
  /** It ends in Enter. */
  readonly submits: boolean
  /** What stood left of the cursor. */
  readonly prompt: string
}

/** Readline shows this in place of the prompt while it searches its history. */
const searching = /^\((?:failed )?(?:reverse-)?i-search\)/

/**
 * Follows a line whose text the editor supplied, so that it cannot be known by what was typed. Until it is submitted
 * it may be waited for, as a completion is. From then to the next line feed, it is echo.
 */
export class Recall {
  #prompt: string | undefined
  #submitted = false

  expect({ recalls, submits, prompt }: EditorInput): void {
    if (recalls) this.#prompt ??= squash(prompt)
    this.#submitted ||= submits && this.#prompt !== undefined
  }

  /** Whether this line is the echo of a recalled one. It must see every line, in order. */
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
