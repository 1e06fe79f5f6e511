import { applySgr, type Attributes } from "../parser/sgr.ts"
import { bodyOf, decode, makeTokenizer, paramsOf, type Sequence } from "../parser/tokenizer.ts"
import type { TextScreen } from "./text-screen.ts"

export interface Interpreter {
  /** Draws the next output. `offset` is that of its first byte. */
  (data: Uint8Array, offset?: number): void
  /** Whether no character or sequence is half received. */
  isBetween(): boolean
}

const [BS, TAB, LF, FF, CR] = [0x08, 0x09, 0x0a, 0x0c, 0x0d]
const alternateScreens = [47, 1047, 1049]
const bracketedPaste = 2004

/** Draws output on a screen, for logs and waits alike. It knows the sequences that place, move and erase text. */
export const makeInterpreter = (screen: TextScreen, color = false): Interpreter => {
  /** Added to the tokenizer's count of bytes, this gives an offset in the output. */
  let base = 0
  let written = 0
  let saved = { x: 0, y: 0 }
  let attributes: Attributes = {}
  let lastText = ""
  /**
   * The output being drawn, as bytes and as a string: slicing ASCII from the string is much faster than decoding each
   * token.
   */
  let chunk: Uint8Array | undefined
  let latin1 = ""
  /** The last sequence placed the cursor, and no text has followed it. */
  let placed = false

  const save = () => {
    saved = { x: screen.x, y: screen.y }
  }
  const restore = () => screen.moveTo(saved.x, saved.y)

  const control = (code: number, offset: number) => {
    // As in a terminal, a character can be repeated only until a control follows it.
    lastText = ""
    if (code === CR) screen.moveToColumn(0)
    else if (code >= LF && code <= FF) screen.lineFeed(offset)
    else if (code === BS) screen.moveToColumn(Math.min(screen.x, screen.cols - 1) - 1)
    else if (code === TAB) screen.tab()
  }

  const escape = (id: string, offset: number) => {
    if (id === "7") save()
    else if (id === "8") restore()
    else if (id === "D") control(LF, offset)
    else if (id === "E") for (const code of [CR, LF]) control(code, offset)
    else if (id === "M") screen.reverseLineFeed()
    else if (id === "c") screen.reset()
    else if (id.startsWith("(")) screen.modes.lineDrawing = id === "(0"
  }

  const setMode = (mode: number, on: boolean, offset: number) => {
    if (mode === 7) screen.modes.autowrap = on
    if (mode !== bracketedPaste && !alternateScreens.includes(mode)) return
    screen.tracker?.flush()
    screen.editingSince = on ? offset : undefined
    if (mode === 1049) escape(on ? "7" : "8", offset)
    if (mode !== bracketedPaste) screen.useAlternateScreen(on)
  }

  const csi = (sequence: Sequence, offset: number): void => {
    const { id } = sequence
    const params = paramsOf(sequence)
    const first = params[0]
    const n = first || 1
    const x = Math.min(screen.x, screen.cols - 1)
    const added = Math.min(n, screen.cols, screen.maxAdded)
    switch (id) {
      case "A":
      case "B":
      case "e":
        return screen.moveDown(id === "A" ? -n : n)
      case "C":
      case "D":
      case "a":
        return screen.moveToColumn(id === "D" ? x - n : x + n)
      case "E":
      case "F":
        screen.moveDown(id === "F" ? -n : n)
        return screen.moveToColumn(0)
      case "G":
      case "`":
        return screen.moveToColumn(n - 1)
      case "d":
        return screen.moveToRow(n - 1)
      case "H":
      case "f":
        return screen.moveTo((params[1] || 1) - 1, n - 1)
      case "J":
        // Many programs clear the screen by going home and erasing all below.
        if (first === 2 || (first === 0 && placed && x + screen.y === 0)) screen.eraseScreen("all")
        else if (first < 2) screen.eraseScreen(first === 0 ? "below" : "above")
        return
      case "K":
        return screen.erase(first === 0 ? screen.x : 0, first === 1 ? x + 1 : Infinity)
      case "X":
        return screen.erase(x, x + n)
      case "@":
      case "P":
        return screen.shift(id === "P" ? -n : added)
      case "L":
      case "M":
        return screen.deleteRows(id === "L" ? -n : n)
      case "S":
      case "T":
        return screen.scroll(id === "T" ? -n : n)
      case "b":
        return screen.print((/.$/su.exec(lastText.slice(-2))?.[0] ?? "").repeat(added), offset, 0)
      case "r":
        return screen.setRegion(n - 1, (params[1] || Infinity) - 1)
      case "s":
        return save()
      case "u":
        return restore()
      case "h":
      case "l":
        if (params.includes(4)) screen.modes.inserting = id === "h"
        return
      case "?h":
      case "?l":
        for (const mode of params) setMode(mode, id === "?h", offset)
    }
  }

  const tokenizer = makeTokenizer({
    text(data, start, end, count) {
      lastText = latin1.slice(start, end)
      if (data !== chunk || /[\x80-\xff]/.test(lastText)) lastText = decode(data, start, end)
      placed = false
      screen.print(lastText, base + count - (end - start), end - start)
    },
    control: (code, count) => control(code, base + count),
    sequence(sequence, count) {
      if (sequence.kind === "esc") escape(sequence.id, base + count)
      else if (sequence.kind === "csi" && sequence.id !== "m") csi(sequence, base + count)
      else if (color && sequence.id === "m") {
        attributes = applySgr(attributes, bodyOf(sequence))
        screen.pen = Object.values(attributes).join(";")
      }
      placed = sequence.id === "H"
    },
  })

  const draw = (data: Uint8Array, offset = written) => {
    base = offset - written
    written += data.length
    chunk = data
    latin1 = Buffer.from(data.buffer, data.byteOffset, data.length).toString("latin1")
    tokenizer.push(data)
  }
  return Object.assign(draw, { isBetween: tokenizer.idle })
}
