import type { Size } from "../terminal/types.ts"
import { Echoes } from "./echo/echo.ts"
import type { Mark } from "./echo/mark.ts"
import { withinBudget } from "./pattern.ts"
import { type Located, type Marked, type Passage, search } from "./search.ts"
import { skim } from "./skim.ts"
import { Typesetter } from "../terminal/lines/typesetter.ts"

/** Something to look for. A caller's own pattern is `untrusted`: it may take for ever. */
export interface Target {
  readonly pattern: RegExp
  readonly untrusted: boolean
}

/** A match of the target with this index. */
export interface Finding extends Located {
  readonly target: number
}

interface ScanOptions {
  readonly targets: ReadonlyArray<Target>
  /** The inputs of this run, oldest first. */
  readonly marks: ReadonlyArray<Mark>
  /** Only what is printed past this offset can match. */
  readonly since: number
  /** The first offset of the run that is still in the buffer. */
  readonly oldest: number
  readonly size: Size
}

/** How far before `since` earlier inputs are followed, to learn whether their echo has come. */
const replayBytes = 64 * 1024

/** How much output patterns get at once. It bounds what one that is quadratic can cost. */
const sliceBytes = 8192

/** Finds the first match in a program's output, leaving out what is older than the wait and the echo of input. */
export class Scanner {
  /** The offset of the next byte that it wants. It starts at or before `since`. */
  offset: number
  /** The match so far. While it is `open`, more output can replace or undo it. */
  finding: Finding | undefined
  readonly #targets: ReadonlyArray<Target>
  /** Every target is text within one line, so lines that lack it need not be drawn. */
  readonly #skips: boolean
  readonly #since: number
  readonly #echoes = new Echoes()
  readonly #typesetter: Typesetter
  readonly #marks: Array<Mark> = []
  #tails: ReadonlyArray<Passage> = []
  #lines: Array<Marked> = []
  #begun = false
  #editing = false

  constructor({ targets, marks, since, oldest, size }: ScanOptions) {
    const usable = marks.filter(({ offset }) => offset >= oldest && offset <= since)
    const first = usable.find(({ offset }) => offset >= since - replayBytes)
    this.offset = first?.offset ?? Math.max(oldest, since - replayBytes)
    this.#targets = targets
    this.#skips = targets.every(({ pattern, untrusted }) => !untrusted && !pattern.source.includes("\\n"))
    this.#since = since
    this.#typesetter = new Typesetter(size, this.offset, (line) => {
      const echo = this.#echoes.spans(line)
      if (this.#begun) this.#lines.push({ line, echo })
    })
    for (const mark of marks) this.mark(mark)
  }

  /** Tells of an input. One that is made while the wait goes on does not move `since`. */
  mark(mark: Mark): void {
    if (mark.offset >= this.offset) this.#marks.push(mark)
    else if (mark.typing) this.#echoes.expect(mark.typing, true)
  }

  #passMarks(): void {
    for (let mark; (mark = this.#marks[0]) && mark.offset <= this.offset; this.#marks.shift()) {
      this.#typesetter.adopt(mark)
      // It may have started before the first byte that was read.
      if (mark.editor) this.#typesetter.sheet.editingSince ??= mark.offset
      if (mark.typing) this.#echoes.expect(mark.typing)
      this.#editing = mark.typing?.echoer === "program" && mark.offset === this.#since
    }
  }

  resize(size: Size): void {
    this.#passMarks()
    this.#typesetter.sheet.resize(size)
  }

  /** Reads some of the bytes at `offset`, and moves that past them. */
  feed(data: Uint8Array): void {
    const { sheet } = this.#typesetter
    const maySkip = this.#skips && this.#begun && this.#marks.length === 0
    const lines = maySkip ? skim(data, sheet.rows.length) : undefined
    if (!lines || this.#targets.some(({ pattern }) => lines.text.search(pattern) >= 0)) {
      return this.#draw(data.subarray(0, sliceBytes))
    }
    const { scrolled } = sheet
    this.#draw(data.subarray(0, lines.from))
    // Once the whole screen has scrolled, each further line is drawn on a blank row.
    const flows = sheet.scrolled > scrolled && this.#typesetter.isPlain
    if (!flows || !this.#echoes.canMiss(lines.text, this.offset, sheet.editingSince)) {
      return this.#draw(data.subarray(lines.from, sliceBytes))
    }
    this.#typesetter.skip(lines.to - lines.from)
    this.offset += lines.to - lines.from
    this.#draw(data.subarray(lines.to, lines.end))
  }

  #draw(data: Uint8Array): void {
    const typesetter = this.#typesetter
    for (let rest = data; rest.length > 0;) {
      this.#passMarks()
      if (!this.#begun && this.offset >= this.#since) {
        // A line editor paints its prompt again as it echoes.
        typesetter.sheet.age(this.#editing)
        this.#begun = true
      }
      const stop = Math.min(this.#marks[0]?.offset ?? Infinity, this.#begun ? Infinity : this.#since)
      const length = Math.min(rest.length, stop - this.offset)
      typesetter.write(rest.subarray(0, length))
      this.offset += length
      rest = rest.subarray(length)
    }
    typesetter.sheet.flush()
    this.#search()
  }

  #search(): void {
    const lines = this.#lines
    this.#lines = []
    const held = this.finding
    if (lines.length === 0 || (held && !held.open)) return
    if (held?.open) {
      const { id, text } = held.open
      const grown = lines.some(({ line }) => line.id === id && line.text.startsWith(text))
      if (!grown) return void (this.finding = { ...held, open: undefined })
    }

    const job = () =>
      this.#targets.map(({ pattern }, index) => search(pattern, this.#tails[index] ?? [], lines, this.#since))
    const untrusted = this.#targets.filter((target) => target.untrusted).map(({ pattern }) => pattern)
    const results = untrusted.length > 0 ? withinBudget(untrusted, job) : job()
    this.#tails = results.map(({ tail }) => tail)
    this.finding = results
      .flatMap(({ found }, target) =>
        found ? [{ ...found, target, open: this.#targets[target]?.untrusted ? found.open : undefined }] : [],
      )
      .toSorted((a, b) => a.offset - b.offset)[0]
  }
}
