import type { Line } from "../../terminal/lines/line.ts"
import { squash } from "./squashed.ts"

/** How much of the input's end each line is compared with. */
const maxLength = 64 * 1024

/** A finished line that ends in this many of the input's last characters has completed the echo. */
const endLength = 32

/** What IPython and zsh put before a part of their line. */
const lead = /^(?:\.\.\.:|⋮|>\.{4})/

/**
 * Follows an input that is too tall for its line editor, which then draws pieces of it anywhere. Each piece is echo,
 * until the editor stops reading or has shown the input's end.
 */
export class TallInput {
  #input: { readonly text: string; readonly offset: number } | undefined
  /**
   * By a line's `id`: the piece of the input on that line. Pieces are kept because the last line is finished only after
   * the editor has stopped reading.
   */
  readonly #pieces = new WeakMap<object, string>()

  expect({ tall, lines, offset }: { tall: boolean; lines: ReadonlyArray<string>; offset: number }): void {
    const text = squash(lines.join(""))
    if (text !== "") this.#input = tall ? { text: text.slice(-maxLength), offset } : undefined
  }

  /** Whether this line is a piece of the input. Call this for every line, in order. */
  covers({ id, text, end, editingSince = Infinity }: Line): boolean {
    const input = this.#input
    if (!input) return false
    const piece = squash(text).replace(lead, "")
    if (end !== undefined && piece.endsWith(input.text.slice(-endLength))) this.#input = undefined
    if (editingSince <= input.offset && piece !== "" && input.text.includes(piece)) this.#pieces.set(id, piece)
    return this.#pieces.get(id) === piece
  }
}
