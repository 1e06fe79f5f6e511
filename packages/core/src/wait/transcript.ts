import { maxOutputBytes } from "../domain/command.ts"
import type { Line } from "../terminal/lines/line.ts"
import { noOffset } from "../terminal/lines/row.ts"
import type { LineWithEcho } from "./search.ts"

/** The index after the last character that was printed up to an offset. */
const indexAfter = (line: Line, offset: number): number => {
  if ((line.end ?? Infinity) <= offset) return line.text.length
  if (line.printed().from >= offset) return line.firstAfter(offset)
  let index = line.text.length
  while (index > 0 && (line.offsetAt(index - 1) > offset || line.offsetAt(index - 1) === noOffset)) index--
  return index
}

/** The text of a line that was printed past `since` and up to `until`, less its echo. */
const textOf = ({ line, echo }: LineWithEcho, since: number, until: number): string => {
  const end = until === Infinity ? line.text.length : indexAfter(line, until)
  let [text, from] = ["", indexAfter(line, since)]
  for (const span of echo) {
    text += line.text.slice(from, Math.max(from, Math.min(span.from, end)))
    from = Math.max(from, span.to)
  }
  text += line.text.slice(from, end)
  // The blanks around the input, and the Enter that ended it, are echo too.
  return echo.length > 0 && text.trim() === "" ? "" : text
}

/** Keeps the lines that a wait has searched, so that it can tell what came before its match. */
export class Transcript {
  readonly #since: number
  /** The text of the lines that lie wholly before any match. */
  #settled = ""
  #isTruncated = false
  /** The latest state of each later line, by its `id`. */
  readonly #recent = new Map<object, LineWithEcho>()

  constructor(since: number) {
    this.#since = since
  }

  add(withEcho: LineWithEcho): void {
    if (!withEcho.line.repainted) this.#recent.set(withEcho.line.id, withEcho)
  }

  /** Says that no match ends in the finished lines that have been added, whose text alone need be kept. */
  settle(): void {
    const last = [...this.#recent.values()].findLast(({ line }) => line.end !== undefined)
    for (const [id, withEcho] of last ? this.#recent : []) {
      this.#settled += textOf(withEcho, this.#since, Infinity)
      this.#recent.delete(id)
      if (withEcho === last) break
    }
    if (this.#settled.length <= 2 * maxOutputBytes) return
    this.#settled = this.#settled.slice(-maxOutputBytes)
    this.#isTruncated = true
  }

  /** The text before a match, which ends at `offset`. */
  before(match: string, offset: number): { readonly before: string; readonly truncated: boolean } {
    const all = this.#settled + [...this.#recent.values()].map((line) => textOf(line, this.#since, offset)).join("")
    // On a line that was drawn again, a match can have old text, or text that was overwritten since.
    const start = match === "" ? -1 : all.lastIndexOf(match)
    const text = start < 0 ? all : all.slice(0, start)
    return { before: text.slice(-maxOutputBytes), truncated: this.#isTruncated || text.length > maxOutputBytes }
  }
}
