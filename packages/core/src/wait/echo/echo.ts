import { type Line, reach } from "../../terminal/lines/line.ts"
import { type Editing, Recall } from "./recall.ts"
import { type Copy, squash, Squashed, telling } from "./squashed.ts"
import { TallInput } from "./tall-input.ts"
import { type Echoer, isHomeless, judge, livesOn, type Span, type Typed } from "./typed.ts"

/** Text that was typed, as its echo would spell it. */
export interface Typing extends Editing {
  readonly offset: number
  readonly echoer: Echoer
  /** Split at each line end and each key: the last is empty unless the input stopped in mid-line. */
  readonly lines: ReadonlyArray<string>
  /** It was typed at a line editor, and may not fit on the screen. */
  readonly tall: boolean
}

/** An echo that has got as far as `at`, and may go on in the line below. */
interface Unfinished {
  readonly typed: Typed
  readonly at: number
}

const promptSign = /[$#%>❯›»λ➜] |^\(\w+\) |^In \[|^ *\.\.\./m
/** How many lines of a paste, from the last one echoed, are looked for. */
const lookahead = 8

/** After so much output with no input and no echo, only a prompt can bring one. It keeps a flood cheap. */
const staleBytes = 256 * 1024

/** Tells the echo of input from the rest of the output. It must see every line, in order. */
export class Echoes {
  /** The first line of each input, newest first. */
  readonly #inputs: Array<Typed> = []
  /** The later lines of pastes. */
  readonly #byText = new Map<string, Typed>()
  /** The line of a paste that was echoed last, and the one that was echoed last for a second time. */
  #latest: Typed | undefined
  #repeated: Typed | undefined
  /** The offset of the last input or echo. */
  #activeAt = 0
  /** The line that the last input left unfinished. */
  #begun: Pick<Typed, "text" | "prompt"> | undefined
  /** The inputs that did not stop in mid-line. */
  readonly #submitted: Array<Typed> = []
  /** The prompts of the lines that are being edited. */
  readonly #edited = new WeakMap<object, string>()
  /** The offsets of the echoes on each row: what is left of one that is partly overwritten is still echo. */
  readonly #kept = new WeakMap<object, ReadonlyArray<{ after: number; until: number; sure: boolean }>>()
  readonly #unfinished = new WeakMap<object, ReadonlyArray<Unfinished>>()
  readonly #residents = new WeakMap<object, Set<Typed>>()
  readonly #recall = new Recall()
  readonly #tall = new TallInput()

  /** With `past`, its first echo came before the first line that will be seen. */
  expect(typing: Typing, past = false): void {
    const { offset, echoer, lines, prompt } = typing
    if (!past) this.#recall.expect(typing)
    this.#tall.expect(typing)
    let first: Typed | undefined
    const before = squash(prompt)
    this.#activeAt = offset
    // What was submitted, echoed and wiped before this input, as by `clear`, is no longer being edited.
    for (const typed of this.#submitted) if (typed.home !== undefined && isHomeless(typed)) typed.home = "past"
    for (const text of lines.map(squash).toReversed()) {
      if (text === "") continue
      first = { text, prompt: before, offset, echoer, home: past ? "past" : undefined, next: first }
      if (first.next) this.#byText.set(first.next.text, first.next)
    }
    if (first) this.#inputs.unshift(first)

    // A line that is typed in pieces is echoed as one.
    const begun = this.#begun
    const text = (begun?.text ?? "") + squash(lines[0] ?? "")
    const joined = begun && first && text.length <= reach ? { ...first, text, prompt: begun.prompt } : undefined
    if (joined) this.#inputs.unshift(joined)
    if (lines.at(-1) === "") this.#submitted.push(...[first, joined].filter((typed) => typed !== undefined))
    this.#begun = lines.length === 1 ? (joined ?? first) : { text: squash(lines.at(-1) ?? ""), prompt: "" }
    if (this.#begun?.text === "") this.#begun = undefined
  }

  /** The parts of a line that are echo, in order and apart. */
  spans(line: Line): Array<Span> {
    const covered = [this.#recall.covers(line), this.#tall.covers(line)].includes(true)
    const whole = covered ? [{ from: 0, to: line.text.trimEnd().length, sure: true }] : []
    if (this.#inputs.length === 0) return whole
    const prompt = this.#edited.get(line.id)
    if (line.end !== undefined) this.#edited.delete(line.id)
    if (prompt?.startsWith(squash(line.text))) return [{ from: 0, to: line.text.length, sure: true }]
    const kept = new Set(line.rows.flatMap((row) => this.#kept.get(row) ?? []))
    const remains = [...kept].flatMap(({ after, until, sure }) =>
      Array.from(line.printedBetween(after, until), (stretch) => ({ ...stretch, sure })),
    )
    return merge([...whole, ...remains, ...this.#find(line)])
  }

  /** Whether these plain lines, printed from `offset` on, are sure to have no echo, and so need not be seen. */
  canMiss(text: string, offset: number, editingSince: number | undefined): boolean {
    return this.#inputs.length === 0 || (this.#isStale(offset, editingSince) && !promptSign.test(text))
  }

  #isStale(now: number, editingSince = 0): boolean {
    return now - Math.max(this.#activeAt, editingSince) > staleBytes
  }

  #find(line: Line): Array<Span> {
    const prompted = promptSign.test(line.text)
    const now = line.offsetAt(line.text.length - 1)
    if (!prompted && this.#isStale(now, line.editingSince)) return []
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

    const spans = this.#claim(new Squashed(line), carried, candidates)
    if (spans.length > 0) this.#activeAt = Math.max(this.#activeAt, now)
    return spans
  }

  #claim(seen: Squashed, carried: ReadonlyArray<Unfinished>, candidates: ReadonlyArray<Typed>): Array<Span> {
    const { line } = seen
    const spans: Array<Span> = []
    const unfinished: Array<Unfinished> = []
    let complete = false
    /** The line ends in an input's own echo, so it is not the beginning of a longer one that was echoed elsewhere. */
    let owned = false
    /** The copies that have an owner: of two equal inputs, each has its own. */
    const taken = new Set<string>()
    const keyOf = (typed: Typed, { start, length }: Copy) => `${start + length} ${typed.text.length}`
    const spanOf = ({ start, length }: Copy, sure: boolean) => ({
      from: seen.index(start),
      to: seen.index(start + length - 1) + 1,
      sure,
    })
    const mayLiveHere = (typed: Typed) => isHomeless(typed) || livesOn(typed, line)

    /** Notes how far an echo has got, and says whether it is whole. */
    const note = (typed: Typed, copy: Copy, home: boolean): boolean => {
      const end = copy.start + copy.length
      const at = copy.at + copy.length
      if (at < typed.text.length) {
        if (seen.endsAt(end)) unfinished.push({ typed, at })
        return false
      }
      complete ||= seen.endsAt(end) && copy.length > telling
      owned ||= home && seen.endsAt(end) && copy.at === 0 && typed === this.#submitted.at(-1)
      taken.add(keyOf(typed, copy))
      if (home) this.#settle(typed, line, seen.offset(end - 1))
      else this.#repeated = typed
      return true
    }

    for (const { typed, at } of carried) {
      const copy = seen.continuation(typed.text, at)
      if (!copy) continue
      spans.push(spanOf(copy, true))
      if (note(typed, copy, mayLiveHere(typed)) || copy.length > telling) this.#keep(seen, copy, true)
    }

    for (const typed of candidates.toSorted((a, b) => Number(livesOn(b, line)) - Number(livesOn(a, line)))) {
      const count = spans.length
      for (const copy of seen.copies(typed.text)) {
        const verdict = judge(typed, seen, copy, taken.has(keyOf(typed, copy)))
        if (!verdict) continue
        spans.push(...verdict.spans)
        if (verdict.editing && line.end === undefined) this.#edited.set(line.id, typed.prompt)
        if (copy.length === typed.text.length && copy.length > telling)
          this.#keep(seen, copy, verdict.spans[0]?.sure === true)
        if (note(typed, copy, verdict.home) && verdict.typedAhead) typed.echoer = "program"
      }
      const excerpt = spans.length === count && mayLiveHere(typed) && seen.excerpt(typed.text)
      if (!excerpt) continue
      spans.push(spanOf(excerpt, false))
      note(typed, excerpt, true)
    }

    this.#unfinished.set(line.id, complete ? [] : unfinished.filter(({ typed }) => !owned || mayLiveHere(typed)))
    return spans
  }

  #keep(seen: Squashed, { start, length }: Copy, sure: boolean): void {
    const range = { after: seen.offset(start) - 1, until: seen.offset(start + length - 1), sure }
    for (const row of seen.line.rows) {
      const others = (this.#kept.get(row) ?? []).filter(({ after }) => after !== range.after)
      this.#kept.set(row, [...others.slice(-3), range])
    }
  }

  #settle(typed: Typed, line: Line, offset: number): void {
    typed.home = { line, offset }
    this.#latest = typed
    this.#residents.set(line.id, (this.#residents.get(line.id) ?? new Set<Typed>()).add(typed))
  }

  /** The typed lines that this line could echo. A paste can have too many to try them all. */
  #candidates(line: Line): Set<Typed> {
    const candidates = new Set([...(this.#residents.get(line.id) ?? []), ...this.#inputs])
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
