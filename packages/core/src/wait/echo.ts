import { type Line, reach } from "./line.ts"
import { isCommandPrompt } from "./prompt.ts"

/**
 * Who echoes what is typed, as the terminal's mode tells at that moment. The `kernel` does so once, and a line editor
 * that starts later once more. A `program` in raw mode may do so, and may move and redraw its copy at will.
 */
export type Echoer = "kernel" | "program"

/** Text that was typed, as its echo would spell it. */
export interface Typing {
  readonly offset: number
  readonly echoer: Echoer
  /** Split at each line end and each key: the last is empty unless the input stopped in mid-line. */
  readonly lines: ReadonlyArray<string>
  /** What stood left of the cursor. */
  readonly prompt: string
}

/**
 * Part of a line that echoes input. Where that is not `sure`, a program may be quoting its input instead, so the
 * part is hidden only from patterns that would match it on its own.
 */
export interface Span {
  readonly from: number
  readonly to: number
  readonly sure: boolean
}

/** One line of input. Texts are compared without their blanks, which editors add and drop as they wrap and indent. */
interface Typed {
  readonly text: string
  readonly prompt: string
  readonly offset: number
  echoer: Echoer
  /** The last character of the copy that is its echo. While that stands, another copy is the program's own output. */
  home: { readonly line: Line; readonly offset: number } | "past" | undefined
  /** Where the kernel's copy ended, once an editor has echoed the line again. */
  kernelCopy?: number
  next: Typed | undefined
}

/** An echo that has got as far as `at`, and may go on in the line below. */
interface Unfinished {
  readonly typed: Typed
  readonly at: number
}

const squash = (text: string) => text.replace(/\s+/g, "")

/** What editors draw around their text: borders, wrap marks, a cursor. */
const decoration = /^[─-▟|\\…⏎↩>.]{0,3}$/
const promptSign = /[$#%>❯›»λ➜]|\) |\]: |\.\.\./
const wordy = /[\p{L}\p{N}]/u

/** So many characters of an input are taken for its echo, though the rest does not follow. */
const telling = 8
/** How many lines of a paste, from the last one echoed, are looked for. */
const lookahead = 8

const commonLength = (a: string, from: number, b: string, at: number) => {
  let length = 0
  while (from + length < a.length && a[from + length] === b[at + length]) length++
  return length
}

/** A line without its blanks, and the way back. */
class Squashed {
  readonly line: Line
  readonly text: string
  #indexes: Array<number> | undefined

  constructor(line: Line) {
    this.line = line
    this.text = squash(line.text)
  }

  index(position: number): number {
    this.#indexes ??= Array.from(this.line.text.matchAll(/\S/g), (match) => match.index)
    return this.#indexes[position] ?? this.line.text.length
  }

  offset(position: number): number {
    return this.line.offsetAt(this.index(position))
  }

  endsAt(position: number): boolean {
    return decoration.test(this.text.slice(position, position + 4))
  }

  /** Where `text` stands whole, or else where it begins and breaks off, as a start and a length. */
  *copies(text: string): Generator<readonly [number, number]> {
    let from = 0
    const head = text.slice(0, telling)
    for (let at; (at = this.text.indexOf(head, from)) >= 0;) {
      const length = commonLength(this.text, at, text, 0)
      yield [at, length]
      from = at + length
    }
    const { cursor } = this.line
    const ends = [0, 1, 2].map((back) => this.text.length - back).filter((end) => this.endsAt(end))
    if (cursor !== undefined) ends.push(squash(this.line.text.slice(0, cursor)).length)
    for (const end of ends) {
      for (let length = Math.min(telling, text.length - 1, end - from); length > 0; length--) {
        if (this.text.startsWith(text.slice(0, length), end - length)) return yield [end - length, length]
      }
    }
  }
}

const isHomeless = ({ home, echoer }: Typed) =>
  home === undefined ||
  (home !== "past" && echoer === "program" && !home.line.rows.some((row) => row.shows(home.offset)))

const livesOn = ({ home }: Typed, line: Line) => typeof home === "object" && home.line.id === line.id

/** Tells the echo of input from the rest of the output. It must see every line, in order. */
export class Echoes {
  /** The first line of each input, newest first. */
  readonly #inputs: Array<Typed> = []
  readonly #byText = new Map<string, Typed>()
  /** The line of a paste that was echoed last, and the one that was echoed last for a second time. */
  #latest: Typed | undefined
  #repeated: Typed | undefined
  /** The line that the last input left unfinished. */
  #begun: Pick<Typed, "text" | "prompt"> | undefined
  /** The prompts of the lines that are being edited. */
  readonly #edited = new WeakMap<object, string>()
  readonly #unfinished = new WeakMap<object, ReadonlyArray<Unfinished>>()
  readonly #residents = new WeakMap<object, Set<Typed>>()

  /** With `past`, its first echo came before the first line that will be seen. */
  expect({ offset, echoer, lines, prompt }: Typing, past = false): void {
    let first: Typed | undefined
    const before = squash(prompt)
    for (const text of lines.map(squash).toReversed()) {
      if (text === "") continue
      first = { text, prompt: before, offset, echoer, home: past ? "past" : undefined, next: first }
      this.#byText.set(text, first)
    }
    if (first) this.#inputs.unshift(first)

    // A line that is typed in pieces is echoed as one.
    const begun = this.#begun
    const text = (begun?.text ?? "") + squash(lines[0] ?? "")
    const joined = begun && first && text.length <= reach ? { ...first, text, prompt: begun.prompt } : undefined
    if (joined) this.#inputs.unshift(joined)
    this.#begun = lines.length === 1 ? (joined ?? first) : { text: squash(lines.at(-1) ?? ""), prompt: "" }
    if (this.#begun?.text === "") this.#begun = undefined
  }

  /** The parts of a line that are echo, in order and apart. */
  spans(line: Line): Array<Span> {
    if (this.#inputs.length === 0) return []
    const prompt = this.#edited.get(line.id)
    if (line.end !== undefined) this.#edited.delete(line.id)
    if (prompt?.startsWith(squash(line.text))) return [{ from: 0, to: line.text.length, sure: true }]
    const prompted = promptSign.test(line.text)
    const candidates = [...this.#candidates(line)].filter(
      (typed) =>
        prompted ||
        livesOn(typed, line) ||
        isHomeless(typed) ||
        (typed.echoer === "kernel"
          ? line.editingSince !== undefined
          : typed.prompt !== "" && line.text.includes(typed.prompt.slice(-1))),
    )
    const carried = (line.above && this.#unfinished.get(line.above)) ?? []
    if (candidates.length + carried.length === 0) return []

    const seen = new Squashed(line)
    const spans: Array<Span> = []
    const unfinished: Array<Unfinished> = []
    /** The copies that have an owner: of two equal inputs, each has its own. */
    const taken = new Set<string>()
    let complete = false

    const claim = (typed: Typed, at: number, start: number, length: number, sure: boolean, settle: boolean) => {
      const end = start + length
      const whole = at + length === typed.text.length
      spans.push({ from: seen.index(start), to: seen.index(end - 1) + 1, sure })
      if (seen.endsAt(end)) {
        if (whole) complete ||= length > telling
        else unfinished.push({ typed, at: at + length })
      }
      if (!whole) return
      taken.add(`${end} ${typed.text.length}`)
      if (settle) this.#settle(typed, line, seen.offset(end - 1))
      else this.#repeated = typed
    }

    for (const { typed, at } of carried) {
      for (let start = 0; start < 4 && decoration.test(seen.text.slice(0, start)); start++) {
        const length = commonLength(seen.text, start, typed.text, at)
        if (length === 0 || (at + length < typed.text.length && !seen.endsAt(start + length))) continue
        claim(typed, at, start, length, true, isHomeless(typed) || livesOn(typed, line))
        break
      }
    }

    for (const typed of candidates.toSorted((a, b) => Number(livesOn(b, line)) - Number(livesOn(a, line)))) {
      let found = false
      for (const [start, length] of seen.copies(typed.text)) {
        const end = start + length
        const offset = seen.offset(end - 1)
        if (offset <= typed.offset) continue
        const whole = length === typed.text.length
        const [from, to] = [seen.index(start), seen.index(end - 1) + 1]
        if (offset === typed.kernelCopy) spans.push({ from, to, sure: true })
        const atPrompt = start === typed.prompt.length && seen.text.startsWith(typed.prompt)
        const known = atPrompt && start > 0 && typed.echoer === "program"
        const prompted = known || isCommandPrompt(line.text.slice(0, from))
        const edited =
          typed.echoer === "kernel" &&
          line.editingSince !== undefined &&
          typed.offset < line.editingSince &&
          line.editingSince < offset
        const own = typeof typed.home === "object" && typed.home.offset === offset
        const first = own || (isHomeless(typed) && !taken.has(`${end} ${typed.text.length}`))
        if (!first && !prompted && !edited) continue

        // A letter or two are found anywhere by chance.
        const glued = wordy.test(line.text.charAt(from - 1) + line.text.charAt(to))
        const chance = length < 4 && (whole ? glued && typed.echoer === "program" : line.end !== undefined)
        if (chance && !atPrompt && !prompted) continue

        const typedAhead = typed.echoer === "kernel" && (edited || (prompted && !first))
        // Right of the cursor is the editor's guess at what comes next.
        const guessing =
          line.cursor !== undefined && line.cursor >= to && line.cursor <= seen.index(end) && (known || edited)
        const sure =
          (first || edited) &&
          (guessing || (seen.endsAt(end) && (atPrompt || edited || (whole && typed.echoer === "kernel"))))
        if (typedAhead && typeof typed.home === "object") typed.kernelCopy ??= typed.home.offset
        claim(typed, 0, start, length, sure, first || typedAhead)
        if (sure && known) spans.push({ from: 0, to: from, sure })
        if (sure && known && line.end === undefined) this.#edited.set(line.id, typed.prompt)
        if (guessing) spans.push({ from: to, to: line.text.length, sure })
        if (typedAhead && whole) typed.echoer = "program"
        found = true
      }
      if (!found && (isHomeless(typed) || livesOn(typed, line))) {
        // A long input has scrolled, in its box or off the screen, and only a middle or its end shows.
        const start = /^[─-▟|<…]*/.exec(seen.text)?.[0].length ?? 0
        const part = seen.text.slice(start).replace(/[─-▟|>…]{1,3}$/, "")
        const within = part.length > 1024 ? typed.text : typed.text.slice(-4096)
        const at = part.length >= 2 * telling ? within.lastIndexOf(part) : -1
        if (at >= 0) claim(typed, typed.text.length - within.length + at, start, part.length, false, true)
      }
    }

    this.#unfinished.set(line.id, complete ? [] : unfinished)
    return merge(spans)
  }

  #settle(typed: Typed, line: Line, offset: number): void {
    typed.home = { line, offset }
    this.#latest = typed
    this.#residents.set(line.id, (this.#residents.get(line.id) ?? new Set<Typed>()).add(typed))
  }

  /** The typed lines that this line could echo. A paste can have too many to try them all. */
  #candidates(line: Line): Set<Typed> {
    const candidates = new Set([...(this.#residents.get(line.id) ?? []), ...this.#inputs])
    for (const from of [this.#latest, this.#repeated]) {
      for (let typed = from, left = lookahead; typed && left > 0; typed = typed.next, left--) candidates.add(typed)
    }
    if (this.#byText.size > this.#inputs.length) {
      const text = squash(line.text)
      const same = this.#byText.get(text) ?? this.#byText.get(text.replace(/^[─-▟>.❯›]+|[─-▟]$/g, ""))
      if (same) candidates.add(same)
    }
    return candidates
  }
}

/** Joins spans that touch, so that a word typed in pieces is one. */
const merge = (spans: Array<Span>): Array<Span> => {
  const merged: Array<Span> = []
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1)
    if (!last || last.to < span.from) merged.push(span)
    else merged[merged.length - 1] = { from: last.from, to: Math.max(last.to, span.to), sure: last.sure || span.sure }
  }
  return merged
}
