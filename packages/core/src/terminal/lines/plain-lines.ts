import { applySgr, type Attributes, changePen } from "../parser/sgr.ts"
import { bodyOf, decode, makeTokenizer, paramsOf, type Sequence } from "../parser/tokenizer.ts"

export interface LineReader {
  /** The lines that this output completes. */
  push(data: Uint8Array): Array<string>
  /** The unfinished line so far. */
  partial(): string
  /** Ends the unfinished line, if there is one, and forgets a half-received sequence and the colours. */
  flush(): string | undefined
}

export interface LineReaderOptions {
  /** Keep colours and styles. Each line then sets its own, and ends with the default pen. */
  readonly color?: boolean | undefined
}

/** A longer line is cut into lines of this many UTF-16 units. */
export const maxLineLength = 16_384
/** The most columns that one sequence adds or blanks, so that a few bytes cannot make much work. */
const maxReach = 256

const BS = 0x08
const TAB = 0x09
const LF = 0x0a
const FF = 0x0c
const CR = 0x0d

/**
 * Turns output into lines with no control character but tab. Carriage return, backspace, erasing and movement along
 * the line edit it, each character counting as one column. Moving to another row ends it, so a full-screen program
 * gives its pieces of text in the order in which it drew them.
 */
export const makeLineReader = (options: LineReaderOptions = {}): LineReader => {
  let lines: Array<string> = []
  // While text is only appended, the line is the string `text`, with its colours in `spans`. The first edit
  // spreads it over `cells` and `pens`.
  let text = ""
  let spans: Array<{ readonly from: number; readonly pen: string }> = []
  let cells: Array<string> | undefined
  let pens: Array<string> = []
  /** `undefined` is the end of `text`. */
  let column: number | undefined
  let row: number | undefined
  let attributes: Attributes = {}
  let pen = ""

  const spread = (): Array<string> => {
    if (cells) return cells
    cells = []
    let index = 0
    let span = -1
    for (const character of text) {
      while ((spans[span + 1]?.from ?? Infinity) <= index) span++
      cells.push(character)
      pens.push(spans[span]?.pen ?? "")
      index += character.length
    }
    column ??= cells.length
    return cells
  }

  const partial = (): string => {
    if (!options.color) return cells ? cells.join("") : text
    const pieces = cells ?? spans.map((span, index) => text.slice(span.from, spans[index + 1]?.from))
    let line = ""
    let last = ""
    pieces.forEach((piece, index) => {
      const next = cells ? pens[index]! : spans[index]!.pen
      line += changePen(last, next) + piece
      last = next
    })
    return line + changePen(last, "")
  }

  const clear = () => {
    text = ""
    cells = undefined
    if (spans.length > 0) spans = []
    if (pens.length > 0) pens = []
  }

  const endLine = () => {
    lines.push(partial())
    clear()
    column = undefined
  }

  const isBlank = () => (cells ? cells.every((cell) => cell === " ") : text.trim() === "")

  /** Leaves the row other than by a line feed, which makes no line of an empty one. */
  const leaveRow = () => {
    if (!isBlank()) endLine()
    clear()
    column = undefined
  }

  const append = (piece: string) => {
    while (piece !== "") {
      let room = maxLineLength - text.length
      if (room < piece.length && (piece.codePointAt(room - 1) ?? 0) > 0xffff) room--
      if (options.color && room > 0 && spans.at(-1)?.pen !== pen) spans.push({ from: text.length, pen })
      text += piece.slice(0, room)
      piece = piece.slice(room)
      if (piece !== "") endLine()
    }
  }

  const print = (piece: string) => {
    if (column === 0 && !cells && text === "") column = undefined
    if (column === undefined) return append(piece)
    for (const character of piece) {
      if (column !== undefined && column >= maxLineLength) endLine()
      if (column === undefined) append(character)
      else put(column++, character, pen)
    }
  }

  const put = (at: number, character: string, withPen: string) => {
    const line = spread()
    while (line.length < at) pens[line.push(" ") - 1] = ""
    line[at] = character
    pens[at] = withPen
  }

  const here = (): number => {
    spread()
    return column ?? 0
  }

  const moveTo = (target: number) => {
    column = target <= 0 ? 0 : Math.min(target, spread().length + maxReach)
  }

  const erase = (from: number, to: number) => {
    if (from === 0 && to === Infinity) return clear()
    const line = spread()
    if (to >= line.length) line.length = pens.length = Math.min(from, line.length)
    else {
      line.fill(" ", from, to)
      pens.fill("", from, to)
    }
  }

  const eraseInLine = (mode: number) => {
    if (mode === 0 && column !== undefined) erase(column, Infinity)
    else if (mode === 1) erase(Math.max(0, here() - maxReach), here() + 1)
    else if (mode === 2) {
      column = Math.min(column ?? [...text].length, maxReach)
      clear()
    }
  }

  const csi = (sequence: Sequence) => {
    const [first, second] = paramsOf(sequence)
    const count = first || 1
    switch (sequence.id) {
      case "K":
        return eraseInLine(first)
      case "J":
        return first === 0 ? eraseInLine(0) : leaveRow()
      case "C":
      case "a":
        return moveTo(here() + count)
      case "D":
        return moveTo(here() - count)
      case "G":
      case "`":
        return moveTo(count - 1)
      case "X":
        return erase(here(), here() + Math.min(count, maxReach))
      case "P":
        spread().splice(here(), count)
        return void pens.splice(here(), count)
      case "@": {
        const blanks = here() < spread().length ? Math.min(count, maxReach, maxLineLength - spread().length) : 0
        spread().splice(here(), 0, ...Array<string>(Math.max(0, blanks)).fill(" "))
        return void pens.splice(here(), 0, ...Array<string>(Math.max(0, blanks)).fill(""))
      }
      case "b":
        return print((spread()[here() - 1] ?? "").repeat(Math.min(count, maxReach)))
      case "H":
      case "f":
        if (count !== row) leaveRow()
        row = count
        return moveTo((second || 1) - 1)
      case "A":
      case "B":
      case "E":
      case "F":
      case "d":
      case "e":
        row = undefined
        return leaveRow()
      case "?h":
      case "?l":
        if (first === 47 || first === 1047 || first === 1049) leaveRow()
    }
  }

  const tokenizer = makeTokenizer({
    text: (data, start, end) => print(decode(data, start, end)),
    control(code) {
      if (code >= LF && code <= FF) {
        row = undefined
        endLine()
      } else if (code === CR) column = 0
      else if (code === TAB) print("\t")
      else if (code === BS) moveTo(here() - 1)
    },
    sequence(sequence) {
      if (sequence.kind === "esc") {
        if (sequence.id === "E" || sequence.id === "D") endLine()
        else if (sequence.id === "M" || sequence.id === "c") leaveRow()
      } else if (sequence.id !== "m") {
        if (sequence.kind === "csi") csi(sequence)
      } else if (options.color) {
        attributes = applySgr(attributes, bodyOf(sequence))
        pen = Object.values(attributes).join(";")
      }
    },
  })

  return {
    push(data) {
      tokenizer.push(data)
      const done = lines
      lines = []
      return done
    },
    partial,
    flush() {
      const line = partial()
      tokenizer.cancel()
      clear()
      column = row = undefined
      attributes = {}
      pen = ""
      return line === "" ? undefined : line
    },
  }
}
