import { changePen } from "../parser/sgr.ts"
import { makeInterpreter } from "./interpreter.ts"
import { Row } from "./row.ts"
import { TextScreen } from "./text-screen.ts"

export interface LineReaderOptions {
  /** Keep colours and styles. Each line then sets its own, and ends with the default pen. */
  readonly color?: boolean | undefined
}

/** A longer line is cut into lines of this many UTF-16 units. */
export const maxLineLength = 16_384

/** A log does not know where a line feed leaves the cursor, so it goes on from a row that no program would name. */
const unknownRow = 1_000_000

const textOf = (row: Row): string => {
  let text = ""
  let pen = ""
  for (const segment of row.filled()) {
    text += changePen(pen, segment.pen) + segment.text
    pen = segment.pen
  }
  return text + changePen(pen, "")
}

/**
 * The screen of a log, which cannot take back a line that it has given out. So it keeps only the cursor's row, as wide
 * as the longest line, and ends the line whenever that row is left. Each UTF-16 unit is a column, a tab too.
 */
class LogScreen extends TextScreen {
  readonly lines: Array<string> = []

  constructor() {
    super({ cols: maxLineLength, rows: 1 }, (code) => (code > 0xffff ? 2 : 1))
    this.y = unknownRow
  }

  #endLine(keep = this.row.segments.some(({ text }) => /\S/.test(text))): void {
    if (keep) this.lines.push(textOf(this.row))
    this.rows[0] = new Row()
    this.x = 0
  }

  protected override nextRow(): void {
    this.#endLine(true)
    this.y = Math.max(this.y + 1, unknownRow)
  }

  override moveToRow(y: number): void {
    if (y !== this.y) this.#endLine()
    this.y = y
  }

  override moveToColumn = (x: number) => super.moveToColumn(Math.min(x, this.row.width + this.maxAdded))
  override moveDown = (count: number) => this.moveToRow(this.y + count)
  override tab = () => this.print("\t", 0, 1)
  override scroll = () => this.#endLine()
  override deleteRows = () => this.#endLine()
  override useAlternateScreen = () => this.#endLine()
  override eraseScreen = (part: string) => (part === "below" ? this.erase(this.x, Infinity) : this.#endLine())
  protected override rowAt = () => this.rows[0]!
  override readonly maxAdded = 256
  protected override readonly alwaysWraps = true
}

/** Turns output into lines with no control character but tab. */
export const makeLineReader = ({ color }: LineReaderOptions = {}) => {
  let screen = new LogScreen()
  let write = makeInterpreter(screen, color)
  return {
    /** The lines that this output completes. */
    push(data: Uint8Array): Array<string> {
      write(data)
      return screen.lines.splice(0)
    },
    /** The unfinished line so far. */
    partial: (): string => textOf(screen.row),
    /** Ends the unfinished line, if there is one, and forgets a half-received sequence, modes and colours. */
    flush(): string | undefined {
      const line = textOf(screen.row)
      screen = new LogScreen()
      write = makeInterpreter(screen, color)
      return line || undefined
    },
  }
}
