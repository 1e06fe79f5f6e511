import type { EchoRegion } from "../shell/echo-regions.ts"
import { type Interpreter, makeInterpreter } from "../terminal/lines/interpreter.ts"
import { LineTracker } from "../terminal/lines/line-tracker.ts"
import { TextScreen } from "../terminal/lines/text-screen.ts"
import type { Size } from "../terminal/types.ts"
import { widthOf } from "../terminal/width.ts"
import { EchoFinder, type InputRecord } from "./echo/index.ts"
import { makeEchoCorrector } from "./known-echo.ts"
import { withinBudget } from "./pattern.ts"
import { endsInPrompt } from "./prompt.ts"
import { type OutputMatch, type LineWithEcho, noTail, search, type Tail } from "./search.ts"
import { skim } from "./skim.ts"
import type { Transcript } from "./transcript.ts"

/** A pattern to look for. A caller's regular expression is `untrusted`: it may run for ever. */
export interface Target {
  readonly pattern: RegExp
  readonly untrusted: boolean
}

/** A match of the target with this index. */
interface TargetMatch extends OutputMatch {
  readonly target: number
}

interface ScanOptions {
  readonly targets: ReadonlyArray<Target>
  /** The inputs of this run, oldest first. */
  readonly inputs: ReadonlyArray<InputRecord>
  /** Which output is echo, according to a shell's marks. The list grows as the output does. */
  readonly echoRegions?: ReadonlyArray<EchoRegion>
  /** Only what is printed past this offset can match. */
  readonly since: number
  /** The first offset of the run that is still in the buffer. */
  readonly oldest: number
  readonly size: Size
  /** Collects every line that is searched, for the match's `before`. */
  readonly transcript?: Transcript | undefined
}

/** How far before `since` earlier inputs are followed, to learn whether their echo has come. */
const replayBytes = 64 * 1024

/**
 * Whether an input was typed at an empty prompt that appeared after the previous input was submitted. After two such
 * inputs in a row, no earlier echo is still to come. Replaying the earlier inputs would cost a quick dialogue most of
 * its time.
 */
const isInStep = (inputs: ReadonlyArray<InputRecord>, at: number) => {
  const [before, input] = [inputs[at - 1], inputs[at]]
  if (!before?.typing?.submits || !input?.typing) return false
  const isOneLine = before.typing.lines.filter((line) => line !== "").length <= 1
  return isOneLine && input.offset > before.offset && endsInPrompt(input.typing.prompt.padEnd(input.cursor.x))
}

/** How much output is searched at once, which bounds the cost of a quadratic pattern. */
const sliceBytes = 8192

/** Finds the first match in a program's output, leaving out what is older than the wait and the echo of input. */
export class Scanner {
  /** The offset of the next byte that the scanner needs. It starts at or before `since`. */
  offset: number
  /** The match so far. While the match is `open`, more output can replace or undo it. */
  finding: TargetMatch | undefined
  readonly #targets: ReadonlyArray<Target>
  /** Every target is literal text within one line, so lines without that text need not be drawn. */
  readonly #canSkipLines: boolean
  readonly #since: number
  readonly #transcript: Transcript | undefined
  readonly #echoes = new EchoFinder()
  readonly #screen: TextScreen
  readonly #write: Interpreter
  readonly #inputs: Array<InputRecord> = []
  #tails: ReadonlyArray<Tail> = []
  #lines: Array<LineWithEcho> = []
  /** Drawing has reached `since`. */
  #begun = false
  /** The input at `since` was typed at a program that echoes for itself. */
  #editing = false

  constructor({ targets, inputs, echoRegions = [], since, oldest, size, transcript }: ScanOptions) {
    const usable = inputs.filter(({ offset }) => offset >= oldest && offset <= since)
    const inStep = usable.findLastIndex((_, at) => isInStep(usable, at) && isInStep(usable, at + 1))
    const first = usable.find(({ offset }, at) => at >= inStep && offset >= since - replayBytes)
    this.offset = first?.offset ?? Math.max(oldest, since - replayBytes)
    this.#targets = targets
    this.#transcript = transcript
    this.#canSkipLines =
      !transcript && targets.every(({ pattern, untrusted }) => !untrusted && !pattern.source.includes("\\n"))
    this.#since = since
    this.#screen = new TextScreen(size, widthOf)
    this.#write = makeInterpreter(this.#screen)
    const correctEcho = makeEchoCorrector(echoRegions, this.offset)
    this.#screen.tracker = new LineTracker(this.#screen, (line) => {
      const echo = correctEcho(line, this.#echoes.spans(line))
      if (this.#begun) this.#lines.push({ line, echo })
    })
    for (const input of inputs) this.addInput(input)
  }

  /** Registers an input. An input that is sent during the wait does not move `since`. */
  addInput(input: InputRecord): void {
    if (input.offset >= this.offset) this.#inputs.push(input)
    else if (input.typing) this.#echoes.expect(input.typing, true)
  }

  #applyDueInputs(): void {
    for (let input; (input = this.#inputs[0]) && input.offset <= this.offset; this.#inputs.shift()) {
      this.#screen.adopt(input)
      // The editor may have started before the first byte that was read.
      if (input.editor) this.#screen.editingSince ??= input.offset
      if (input.typing) this.#echoes.expect(input.typing)
      this.#editing = input.typing?.echoer === "program" && input.offset === this.#since
    }
  }

  resize(size: Size): void {
    this.#applyDueInputs()
    this.#screen.resize(size)
  }

  /** Consumes some or all of `data`, which must begin at `this.offset`, and advances that offset. */
  feed(data: Uint8Array): void {
    const screen = this.#screen
    const maySkip = this.#canSkipLines && this.#begun && this.#inputs.length === 0
    const lines = maySkip ? skim(data, screen.rows.length) : undefined
    if (!lines || this.#targets.some(({ pattern }) => lines.text.search(pattern) >= 0)) {
      return this.#draw(data.subarray(0, sliceBytes))
    }
    const { scrolled } = screen
    this.#draw(data.subarray(0, lines.from))
    // Lines can be skipped only if drawing would not change them: on blank rows, as after a scroll, and in plain modes.
    const flows = screen.scrolled > scrolled && screen.modes.autowrap && !screen.modes.lineDrawing
    if (!flows || !this.#echoes.canSkip(lines.text, this.offset, screen.editingSince)) {
      return this.#draw(data.subarray(lines.from, sliceBytes))
    }
    this.offset += lines.to - lines.from
    this.#draw(data.subarray(lines.to, lines.end))
  }

  #draw(data: Uint8Array): void {
    for (let rest = data; rest.length > 0;) {
      this.#applyDueInputs()
      if (!this.#begun && this.offset >= this.#since) {
        // A line editor paints its prompt again as it echoes, which must not count as a new prompt.
        this.#screen.treatAsOld(this.#editing)
        this.#begun = true
      }
      const stop = Math.min(this.#inputs[0]?.offset ?? Infinity, this.#begun ? Infinity : this.#since)
      const length = Math.min(rest.length, stop - this.offset)
      this.#write(rest.subarray(0, length), this.offset)
      this.offset += length
      rest = rest.subarray(length)
    }
    this.#screen.tracker?.flush()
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
      if (!grown) {
        this.finding = { ...held, open: undefined }
        return
      }
    }

    if (!held) this.#transcript?.settle()
    for (const line of lines) this.#transcript?.add(line)
    const job = () =>
      this.#targets.map(({ pattern }, index) => search(pattern, this.#tails[index] ?? noTail, lines, this.#since))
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
