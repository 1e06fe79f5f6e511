import type { Line } from "../../terminal/lines/line.ts"

/** Input and its echo are compared without blanks, which editors add and drop as they wrap and indent. */
export const squash = (text: string): string => text.replace(/\s+/g, "")

/** A copy of this many characters of an input is unlikely to be chance, so it counts even if the rest is missing. */
export const distinctiveLength = 8

/** What editors draw around their text: borders, wrap marks, a cursor. */
const decoration = /^[─-▟|\\…⏎↩>.]{0,3}$/

/** What editors put before the rest of a line that they wrap themselves, such as IPython's `...:` or `⋮`. */
const gutter = /^[^\p{L}\p{N}]{0,4}$/u

/**
 * An occurrence of part of an input in a squashed line: `length` characters from index `at` of the input, at index
 * `start` of the line.
 */
export interface Copy {
  readonly at: number
  readonly start: number
  readonly length: number
}

const commonLength = (a: string, from: number, b: string, at: number) => {
  let length = 0
  while (from + length < a.length && a[from + length] === b[at + length]) length++
  return length
}

/**
 * A line without its blanks. A position in the squashed text can be turned back into an index in the line, or an offset
 * in the output.
 */
export class SquashedLine {
  readonly line: Line
  readonly text: string
  #indexes: Array<number> | undefined

  constructor(line: Line) {
    this.line = line
    this.text = squash(line.text)
  }

  /** The index in the line's own text. */
  index(position: number): number {
    this.#indexes ??= Array.from(this.line.text.matchAll(/\S/g), (match) => match.index)
    return this.#indexes[position] ?? this.line.text.length
  }

  offset(position: number): number {
    return this.line.offsetAt(this.index(position))
  }

  /** Whether nothing but decoration follows this position. */
  endsAt(position: number): boolean {
    return decoration.test(this.text.slice(position, position + 4))
  }

  /** Each place where the line has `text` whole, or has a beginning of `text` that breaks off. */
  *copies(text: string): Generator<Copy> {
    let from = 0
    const head = text.slice(0, distinctiveLength)
    for (let at; (at = this.text.indexOf(head, from)) >= 0;) {
      const length = commonLength(this.text, at, text, 0)
      yield { at: 0, start: at, length }
      from = at + length
    }
    const { cursor } = this.line
    const ends = [0, 1, 2].map((back) => this.text.length - back).filter((end) => this.endsAt(end))
    if (cursor !== undefined) ends.push(squash(this.line.text.slice(0, cursor)).length)
    for (const end of ends) {
      for (let length = Math.min(distinctiveLength, text.length - 1, end - from); length > 0; length--) {
        if (this.text.startsWith(text.slice(0, length), end - length))
          return yield { at: 0, start: end - length, length }
      }
    }
  }

  /** Where this line continues `text` from index `at`, after the echo broke off in the line above. */
  continuation(text: string, at: number): Copy | undefined {
    for (let start = 0; start <= this.text.length && gutter.test(this.text.slice(0, start)); start++) {
      const length = commonLength(this.text, start, text, at)
      if (length > 0 && (at + length === text.length || this.endsAt(start + length))) return { at, start, length }
    }
  }

  /**
   * Matches the whole line against the middle or end of a long `text` whose start has scrolled out of its input box or
   * off the screen.
   */
  excerpt(text: string): Copy | undefined {
    const start = /^(?:\.\.\.:|[─-▟|<…⋮]*)/.exec(this.text)?.[0].length ?? 0
    const part = this.text.slice(start).replace(/[─-▟|>…]{1,3}$/, "")
    const within = part.length > 1024 ? text : text.slice(-4096)
    const at = part.length >= 2 * distinctiveLength ? within.lastIndexOf(part) : -1
    return at < 0 ? undefined : { at: text.length - within.length + at, start, length: part.length }
  }
}
