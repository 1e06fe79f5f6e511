import { decode } from "../parser/tokenizer.ts"
import { makeInterpreter } from "./interpreter.ts"
import { TextScreen } from "./text-screen.ts"

export interface LineReaderOptions {
  /** Keep colours and styles. Each line then sets its own, and ends with the default pen. */
  readonly color?: boolean | undefined
  /** End each line with `\n`, unless it was only cut for its length. Joined, the lines are then the whole text. */
  readonly keepEnds?: boolean | undefined
  /** With `keepEnds`, for a caller that only joins the lines: several may come as one string, which is faster. */
  readonly inBlocks?: boolean | undefined
}

/** A longer line is cut into lines of this many UTF-16 units. */
export const maxLineLength = 16_384

/**
 * A log does not know which row a line feed leaves the cursor on, so it uses a row number that no program would move
 * to.
 */
const unknownRow = 1_000_000

/** An insertion or deletion that would move more columns is ignored: it is costly, and no terminal is so wide. */
const maxShifted = 1024

const LF = 0x0a

/** A line that only prints and colours, as most lines of a log do. Its text can be had without drawing it. */
const plainLine = /[\t -~\xa0-\uffff]*(?:\x1b\[[\d;:]{0,64}m[\t -~\xa0-\uffff]*){0,256}\r*\n/y
const notPlainText = /[^\t -~\xa0-\uffff\r\n]|\r[^\n]/
const colourSequences = /\x1b\[[\d;:]*m/g

/**
 * After a line that is not plain, at least this many characters are drawn, because switching between copying and
 * drawing has a cost.
 */
const drawnAtOnce = 256

const surrogatePair = /[\ud800-\udbff]/

/**
 * The screen of a log, which cannot take back a line that it has given out. So it keeps only the cursor's row, as wide
 * as the longest line, and ends the line whenever that row is left. Each UTF-16 unit is a column, a tab too.
 */
class LogScreen extends TextScreen {
  readonly lines: Array<string> = []
  override readonly maxAdded = 256
  protected override readonly alwaysWraps = true

  readonly #ending: string

  constructor(keepEnds = false) {
    super({ cols: maxLineLength, rows: 1 }, (code) => (code > 0xffff ? 2 : 1))
    this.y = unknownRow
    this.#ending = keepEnds ? "\n" : ""
  }

  /** Ends the current line. A blank row becomes a line only at a line feed, or where a long line is cut. */
  #endLine(keep = this.row.segments.some(({ text }) => /\S/.test(text)), ending = this.#ending): void {
    if (keep) this.lines.push(this.row.text + ending)
    this.row.segments = []
    this.x = 0
  }

  /** Whether a plain line would now come out as it is. */
  get isAtLineStart(): boolean {
    return this.x === 0 && this.row.segments.length === 0 && !this.modes.lineDrawing
  }

  addPlainLine(text: string): void {
    this.lines.push(text + this.#ending)
    this.y = Math.max(this.y + 1, unknownRow)
  }

  protected override nextRow(wrapped: boolean): void {
    this.#endLine(true, wrapped ? "" : this.#ending)
    this.y = Math.max(this.y + 1, unknownRow)
  }

  override moveToRow(y: number): void {
    if (y !== this.y) this.#endLine()
    this.y = y
  }

  /** A log needs no offsets, so all but surrogate pairs can go the quick way, as ASCII does. */
  override print(text: string, _offset: number, bytes: number): void {
    if (bytes === text.length) return super.print(text, 0, bytes)
    for (let at; (at = text.search(surrogatePair)) >= 0; text = text.slice(at + 2)) {
      super.print(text.slice(0, at), 0, at)
      super.print(text.slice(at, at + 2), 0, 0)
    }
    super.print(text, 0, text.length)
  }

  override shift(count: number): void {
    if (this.row.width - this.x <= maxShifted) super.shift(count)
  }

  override moveToColumn = (x: number) => super.moveToColumn(Math.min(x, this.row.width + this.maxAdded))
  override moveDown = (count: number) => this.moveToRow(Math.max(0, this.y + count))
  override tab = () => this.print("\t", 0, 1)
  override scroll = () => this.#endLine()
  override deleteRows = () => this.#endLine()
  override useAlternateScreen = () => this.#endLine()
  override eraseScreen = (part: string) => (part === "below" ? this.erase(this.x, Infinity) : this.#endLine())
}

/** Turns output into lines with no control character but tab. */
export const makeLineReader = ({ color, keepEnds, inBlocks }: LineReaderOptions = {}) => {
  let screen = new LogScreen(keepEnds)
  let write = makeInterpreter(screen, color)

  const readWholeLines = (text: string) => {
    if (inBlocks && screen.isAtLineStart && write.isBetween() && text !== "" && !notPlainText.test(text))
      return screen.addPlainLine(text.slice(0, text.endsWith("\r\n") ? -2 : -1).replaceAll("\r\n", "\n"))
    for (let at = 0, end; at < text.length; at = end) {
      plainLine.lastIndex = at
      if (
        screen.isAtLineStart &&
        write.isBetween() &&
        plainLine.test(text) &&
        plainLine.lastIndex - at < maxLineLength
      ) {
        end = plainLine.lastIndex
        let last = end - 1
        while (text[last - 1] === "\r") last--
        const line = text.slice(at, last)
        screen.addPlainLine(line.includes("\x1b") ? line.replace(colourSequences, "") : line)
      } else {
        end = text.indexOf("\n", at + drawnAtOnce) + 1 || text.length
        write(Buffer.from(text.slice(at, end)))
      }
    }
  }

  return {
    /** The lines that this output completes. */
    push(data: Uint8Array): Array<string> {
      const [first, last] = color ? [0, 0] : [data.indexOf(LF) + 1, data.lastIndexOf(LF) + 1]
      write(data.subarray(0, first))
      readWholeLines(decode(data, first, last))
      write(data.subarray(last))
      return screen.lines.splice(0)
    },
    /** The unfinished line, up to the cursor. Only for a reader without `color`. */
    beforeCursor: (): string => screen.row.text.padEnd(screen.x).slice(0, screen.x),
    /** Ends the unfinished line, if there is one, and forgets a half-received sequence, modes and colours. */
    flush(): string | undefined {
      const line = screen.row.text
      screen = new LogScreen(keepEnds)
      write = makeInterpreter(screen, color)
      return line || undefined
    },
  }
}
