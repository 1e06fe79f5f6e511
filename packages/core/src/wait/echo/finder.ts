import { type Line, maxMatchLength } from "../../terminal/lines/line.ts"
import { containsPrompt } from "../prompt.ts"
import { awaitsEcho, classifyCopy, type Echoer, type EchoSpan, isEchoedOn, type TypedLine } from "./classify.ts"
import { type EditorInput, Recall } from "./recall.ts"
import { type Copy, squash, SquashedLine, distinctiveLength } from "./squashed.ts"
import { TallInput } from "./tall-input.ts"

/** Text that was typed, as its echo would spell it. */
export interface TypedText extends EditorInput {
  readonly offset: number
  readonly echoer: Echoer
  /** Split at each line end and each key: the last is empty unless the input stopped in mid-line. */
  readonly lines: ReadonlyArray<string>
  /** The text was typed at a line editor, and may not fit on the screen. */
  readonly tall: boolean
}

/** An echo that has shown the first `at` characters of a typed line, and may continue in the line below. */
interface Unfinished {
  readonly typed: TypedLine
  readonly at: number
}

/** How many lines of a paste are looked for, counting from the line that was echoed last. */
const lookahead = 8

/** After this much output with no input and no echo, echo is sought only after a prompt, to keep a flood cheap. */
const staleBytes = 256 * 1024

/** Tells the echo of input from the rest of the output. It must see every line, in order. */
export class EchoFinder {
  /** The first line of each input, newest first. */
  readonly #inputs: Array<TypedLine> = []
  /** The lines of pastes other than the first, by their text. */
  readonly #byText = new Map<string, TypedLine>()
  /** `#latest` is the typed line that was echoed last. `#repeated` is the last to have been echoed a second time. */
  #latest: TypedLine | undefined
  #repeated: TypedLine | undefined
  /** The offset of the last input or echo. */
  #activeAt = 0
  /** The line that the last input left unfinished. */
  #partialLine: Pick<TypedLine, "text" | "prompt"> | undefined
  /** The inputs that did not stop in mid-line. */
  readonly #submitted: Array<TypedLine> = []
  /** By a line's `id`: the prompt of each line that is being edited. */
  readonly #edited = new WeakMap<object, string>()
  /** By row: the offsets of the echoes on that row. What is left of a partly overwritten echo is still echo. */
  readonly #kept = new WeakMap<object, ReadonlyArray<{ after: number; until: number; sure: boolean }>>()
  /** By a line's `id`: the echoes that break off at that line's end, and the inputs whose own echo is on that line. */
  readonly #unfinished = new WeakMap<object, ReadonlyArray<Unfinished>>()
  readonly #echoedOn = new WeakMap<object, Set<TypedLine>>()
  readonly #recall = new Recall()
  readonly #tall = new TallInput()

  /**
   * Registers an input whose echo is to be found. `past` says that its first echo came before the first line that the
   * finder will see.
   */
  expect(typing: TypedText, past = false): void {
    const { offset, echoer, lines, prompt } = typing
    if (!past) this.#recall.expect(typing)
    this.#tall.expect(typing)
    let first: TypedLine | undefined
    const before = squash(prompt)
    this.#activeAt = offset
    // What was submitted, echoed and wiped before this input, as by `clear`, is no longer being edited.
    for (const typed of this.#submitted) if (typed.echo !== undefined && awaitsEcho(typed)) typed.echo = "past"
    for (const text of lines.map(squash).toReversed()) {
      if (text === "") continue
      first = { text, prompt: before, offset, echoer, echo: past ? "past" : undefined, next: first }
      if (first.next) this.#byText.set(first.next.text, first.next)
    }
    if (first) this.#inputs.unshift(first)

    // A line that is typed in pieces is echoed as one.
    const partialLine = this.#partialLine
    const text = (partialLine?.text ?? "") + squash(lines[0] ?? "")
    const joined =
      partialLine && first && text.length <= maxMatchLength ? { ...first, text, prompt: partialLine.prompt } : undefined
    if (joined) this.#inputs.unshift(joined)
    if (lines.at(-1) === "") this.#submitted.push(...[first, joined].filter((typed) => typed !== undefined))
    this.#partialLine = lines.length === 1 ? (joined ?? first) : { text: squash(lines.at(-1) ?? ""), prompt: "" }
    if (this.#partialLine?.text === "") this.#partialLine = undefined
  }

  /** The parts of a line that are echo, in order and without overlaps. */
  spans(line: Line): Array<EchoSpan> {
    const covered = [this.#recall.covers(line), this.#tall.covers(line)].includes(true)
    const whole = covered ? [{ from: 0, to: line.text.trimEnd().length, sure: true }] : []
    if (this.#inputs.length === 0) return whole
    const prompt = this.#edited.get(line.id)
    if (line.end !== undefined) this.#edited.delete(line.id)
    if (prompt?.startsWith(squash(line.text))) return [{ from: 0, to: line.text.length, sure: true }]
    const kept = new Set(line.rows.flatMap((row) => this.#kept.get(row) ?? []))
    const remains = [...kept].flatMap(({ after, until, sure }) =>
      Array.from(line.printedBetween(after, until), (range) => ({ ...range, sure })),
    )
    return mergeSpans([...whole, ...remains, ...this.#find(line)])
  }

  /** Whether these plain lines, printed from `offset` on, are sure to have no echo, and so need not be seen. */
  canSkip(text: string, offset: number, editingSince: number | undefined): boolean {
    return this.#inputs.length === 0 || (this.#isStale(offset, editingSince) && !containsPrompt(text))
  }

  #isStale(now: number, editingSince = 0): boolean {
    return now - Math.max(this.#activeAt, editingSince) > staleBytes
  }

  #find(line: Line): Array<EchoSpan> {
    const prompted = containsPrompt(line.text)
    const now = line.offsetAt(line.text.length - 1)
    if (!prompted && this.#isStale(now, line.editingSince)) return []
    const candidates = [...this.#candidates(line)].filter(
      (typed) =>
        prompted ||
        isEchoedOn(typed, line) ||
        awaitsEcho(typed) ||
        (typed.echoer === "kernel"
          ? line.editingSince !== undefined
          : typed.prompt !== "" && line.text.includes(typed.prompt.slice(-1))),
    )
    const carried = (line.above && this.#unfinished.get(line.above)) ?? []
    if (candidates.length + carried.length === 0) return []

    const spans = this.#claim(new SquashedLine(line), carried, candidates)
    if (spans.length > 0) this.#activeAt = Math.max(this.#activeAt, now)
    return spans
  }

  /** Gives each copy on a line to the input that it echoes, and notes which echoes may go on in the next line. */
  #claim(
    squashed: SquashedLine,
    carried: ReadonlyArray<Unfinished>,
    candidates: ReadonlyArray<TypedLine>,
  ): Array<EchoSpan> {
    const { line } = squashed
    const spans: Array<EchoSpan> = []
    const unfinished: Array<Unfinished> = []
    /** The line ends in a whole echo, so nothing is carried to the next. */
    let complete = false
    /**
     * The line ends in an input's own echo, so that text is not the start of a longer input that was echoed elsewhere.
     */
    let owned = false
    /** The copies that have been assigned to an input. Two equal inputs each need a copy of their own. */
    const taken = new Set<string>()
    const keyOf = (typed: TypedLine, { start, length }: Copy) => `${start + length} ${typed.text.length}`
    const spanOf = ({ start, length }: Copy, sure: boolean) => ({
      from: squashed.index(start),
      to: squashed.index(start + length - 1) + 1,
      sure,
    })
    const mayEchoHere = (typed: TypedLine) => awaitsEcho(typed) || isEchoedOn(typed, line)

    /** Records how far an echo has got, and returns whether the echo is complete. */
    const note = (typed: TypedLine, copy: Copy, isOwn: boolean): boolean => {
      const end = copy.start + copy.length
      const at = copy.at + copy.length
      if (at < typed.text.length) {
        if (squashed.endsAt(end)) unfinished.push({ typed, at })
        return false
      }
      complete ||= squashed.endsAt(end) && copy.length > distinctiveLength
      owned ||= isOwn && squashed.endsAt(end) && copy.at === 0 && typed === this.#submitted.at(-1)
      taken.add(keyOf(typed, copy))
      if (isOwn) this.#recordEcho(typed, line, squashed.offset(end - 1))
      else this.#repeated = typed
      return true
    }

    for (const { typed, at } of carried) {
      const copy = squashed.continuation(typed.text, at)
      if (!copy) continue
      spans.push(spanOf(copy, true))
      if (note(typed, copy, mayEchoHere(typed)) || copy.length > distinctiveLength)
        this.#keepRange(squashed, copy, true)
    }

    for (const typed of candidates.toSorted((a, b) => Number(isEchoedOn(b, line)) - Number(isEchoedOn(a, line)))) {
      const count = spans.length
      for (const copy of squashed.copies(typed.text)) {
        const found = classifyCopy(typed, squashed, copy, taken.has(keyOf(typed, copy)))
        if (!found) continue
        spans.push(...found.spans)
        if (found.editing && line.end === undefined) this.#edited.set(line.id, typed.prompt)
        if (copy.length === typed.text.length && copy.length > distinctiveLength)
          this.#keepRange(squashed, copy, found.spans[0]?.sure === true)
        if (note(typed, copy, found.isOwn) && found.typedAhead) typed.echoer = "program"
      }
      const excerpt = spans.length === count && mayEchoHere(typed) && squashed.excerpt(typed.text)
      if (!excerpt) continue
      spans.push(spanOf(excerpt, false))
      note(typed, excerpt, true)
    }

    this.#unfinished.set(line.id, complete ? [] : unfinished.filter(({ typed }) => !owned || mayEchoHere(typed)))
    return spans
  }

  #keepRange(squashed: SquashedLine, { start, length }: Copy, sure: boolean): void {
    const range = { after: squashed.offset(start) - 1, until: squashed.offset(start + length - 1), sure }
    for (const row of squashed.line.rows) {
      const others = (this.#kept.get(row) ?? []).filter(({ after }) => after !== range.after)
      this.#kept.set(row, [...others.slice(-3), range])
    }
  }

  #recordEcho(typed: TypedLine, line: Line, offset: number): void {
    typed.echo = { line, offset }
    this.#latest = typed
    this.#echoedOn.set(line.id, (this.#echoedOn.get(line.id) ?? new Set<TypedLine>()).add(typed))
  }

  /** The typed lines that this line could echo. A paste can have too many to try them all. */
  #candidates(line: Line): Set<TypedLine> {
    const candidates = new Set([...(this.#echoedOn.get(line.id) ?? []), ...this.#inputs])
    for (const from of [this.#latest, this.#repeated, this.#inputs[0]]) {
      for (let typed = from, left = lookahead; typed && left > 0; typed = typed.next, left--) candidates.add(typed)
    }
    if (this.#byText.size > 0) {
      const text = squash(line.text)
      const same = this.#byText.get(text) ?? this.#byText.get(text.replace(/^[─-▟>.❯›]+|[─-▟]$/g, ""))
      if (same) candidates.add(same)
    }
    return candidates
  }
}

/** Joins spans that touch, so that a word that was typed in pieces is a single span. */
export const mergeSpans = (spans: Array<EchoSpan>): Array<EchoSpan> => {
  const merged: Array<EchoSpan> = []
  for (const span of spans.toSorted((a, b) => a.from - b.from)) {
    const last = merged.at(-1)
    if (!last || last.to < span.from) merged.push(span)
    else merged[merged.length - 1] = { from: last.from, to: Math.max(last.to, span.to), sure: last.sure || span.sure }
  }
  return merged
}
