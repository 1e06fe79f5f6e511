// The only file that knows xterm's private API. The package is pinned, and xterm.test.ts covers what is mended.
import { Unicode11Addon } from "@xterm/addon-unicode11"
import headless from "@xterm/headless"
import {
  type Charsets,
  defaultPen,
  type Grid,
  type GridState,
  type Page,
  type Pen,
  type Row,
  type Run,
} from "./grid.ts"
import { type Place, scrollbackRows, type Style } from "./grid.ts"
import { makeSlabs } from "./slabs.ts"
import type { Color, Size } from "./types.ts"

interface Extended {
  readonly underlineStyle: number
  readonly underlineColor: number
}

interface Attributes {
  fg: number
  bg: number
  extended: Extended
  clone(): Attributes
}

interface Line {
  /** Three words a cell: content, foreground, background. */
  _data: Uint32Array
  readonly _extendedAttrs: Record<number, Extended | undefined>
  isWrapped: boolean
  resize(cols: number, fill: unknown): void
  getString(x: number): string
  getWidth(x: number): number
  addCodepointToCell(x: number, code: number, width: number): void
}

interface XBuffer {
  x: number
  y: number
  savedY: number
  readonly ybase: number
  readonly scrollTop: number
  readonly scrollBottom: number
  readonly tabs: Record<number, boolean | undefined>
  readonly lines: {
    readonly length: number
    get(index: number): Line
    set(index: number, line: Line): void
    push(line: Line): void
  }
  readonly _memoryCleanupQueue: { clear(): void }
  getNullCell(): unknown
}

interface Params {
  readonly params: Int32Array
  reset(): void
  addParam(value: number): void
}

type Counted = "insertLines" | "deleteLines" | "scrollUp" | "scrollDown"

interface Handler extends Record<Counted, (params: Params) => boolean> {
  _curAttrData: Attributes
  readonly _activeBuffer: XBuffer
  readonly _parser: {
    precedingJoinState: number
    readonly _params: Params
    readonly _executeHandlers: Record<number, (() => void) | undefined>
  }
  parse(data: Uint8Array): void
  print(data: Uint32Array, start: number, end: number): void
  charAttributes(params: Params): boolean
  cursorPosition(params: Params): boolean
  eraseInLine(params: Params, selective: boolean): boolean
  saveCursor(): boolean
  restoreCursor(): boolean
  softReset(params: Params): boolean
  selectCharset(designation: string): boolean
  eraseInDisplay(params: Params, selective: boolean): boolean
  _eraseInBufferLine(y: number, start: number, end: number, unwrap: boolean, selective: boolean): void
  _resetBufferLine(y: number, selective: boolean): void
  _restrictCursor(maxColumn?: number): void
}

interface Core {
  readonly _inputHandler: Handler
  readonly buffers: { readonly active: XBuffer; readonly normal: XBuffer; readonly alt: XBuffer }
  readonly _bufferService: Size
  readonly _charsetService: {
    readonly charset: object | undefined
    glevel: number
    _charsets: Array<object | undefined>
    setgLevel(level: number): void
  }
  readonly coreService: {
    isCursorHidden: boolean
    readonly modes: { readonly insertMode: boolean }
    readonly decPrivateModes: {
      readonly wraparound: boolean
      readonly cursorStyle?: "block" | "underline" | "bar"
      readonly cursorBlink?: boolean
    }
  }
  readonly coreMouseService: { readonly activeEncoding: "DEFAULT" | "SGR" | "SGR_PIXELS" }
  readonly unicodeService: { wcwidth(code: number): number }
}

const CODE = 0x1fffff
const COMBINED = 0x200000
const WIDTH_SHIFT = 22
const COLOR = 0x3ffffff
const EXTENDED = 0x10000000
const GUARDED = 0x20000000

/** Each style's name, SGR parameter, word and bit. */
const flags = [
  ["bold", 1, "fg", 0x8000000],
  ["dim", 2, "bg", 0x8000000],
  ["italic", 3, "bg", 0x4000000],
  ["underline", 4, "fg", 0x10000000],
  ["blink", 5, "fg", 0x20000000],
  ["inverse", 7, "fg", 0x4000000],
  ["invisible", 8, "fg", 0x40000000],
  ["strikethrough", 9, "fg", 0x80000000],
  ["overline", 53, "bg", 0x40000000],
] as const

/** `base` is 30 for text, 40 for the background and 50 for the underline. */
const unpackColor = (word: number, base: number): { readonly color: Color; readonly sgr: string } | undefined => {
  const mode = (word >>> 24) & 3
  const index = word & 0xff
  if (mode === 0) return undefined
  if (mode === 1) return { color: index, sgr: `${index < 8 ? base + index : base + 52 + index}` }
  if (mode === 2) return { color: index, sgr: `${base + 8};5;${index}` }
  const color = `#${(word & 0xffffff).toString(16).padStart(6, "0")}`
  return { color, sgr: `${base + 8};2;${(word >>> 16) & 0xff};${(word >>> 8) & 0xff};${index}` }
}

const unpackPen = (words: { fg: number; bg: number }, extended: Extended | undefined): Pen => {
  const style: { -readonly [K in keyof Style]: Style[K] } = {}
  const sgr: Array<string | number> = []
  for (const [name, parameter, word, bit] of flags) {
    if (!(words[word] & bit)) continue
    style[name] = true
    sgr.push(
      name === "underline" && extended && extended.underlineStyle > 1 ? `4:${extended.underlineStyle}` : parameter,
    )
  }
  const fg = unpackColor(words.fg, 30)
  const bg = unpackColor(words.bg, 40)
  // xterm writes "no colour" as all ones.
  const underline = extended && extended.underlineColor !== COLOR ? unpackColor(extended.underlineColor, 50) : undefined
  if (fg) style.fg = fg.color
  if (bg) style.bg = bg.color
  for (const color of [fg, bg, underline]) if (color) sgr.push(color.sgr)
  return { sgr: sgr.join(";"), style, guarded: (words.bg & GUARDED) !== 0 }
}

/** Pens by background and foreground word. It is emptied when full, since a picture can have a pen for each cell. */
const pens = new Map<number, Map<number, Pen>>()
let cachedPens = 0

const penOf = (fg: number, bg: number, extended?: Extended): Pen => {
  if (extended) return unpackPen({ fg, bg }, extended)
  if (fg === 0 && bg === 0) return defaultPen
  let pen = pens.get(bg)?.get(fg)
  if (pen) return pen
  if (cachedPens++ % 4096 === 0) pens.clear()
  pen = unpackPen({ fg, bg }, undefined)
  pens.set(bg, (pens.get(bg) ?? new Map<number, Pen>()).set(fg, pen))
  return pen
}

const readRow = (line: Line, cols: number): Row => {
  const data = line._data
  const runs: Array<Run> = []
  /** 0 for an empty cell, and for half of a wide character. */
  const widthAt = (x: number) => {
    const width = data[x * 3]! & (CODE | COMBINED) ? data[x * 3]! >>> WIDTH_SHIFT : 0
    return width === 2 && (x + 1 === cols || data[x * 3 + 3] !== 0) ? 0 : width
  }
  for (let x = 0; x < cols;) {
    const start = x
    const width = widthAt(x)
    const fg = data[x * 3 + 1]!
    const bg = data[x * 3 + 2]!
    if (width === 0) {
      while (x < cols && widthAt(x) === 0 && ((data[x * 3 + 2]! ^ bg) & COLOR) === 0) x++
      runs.push({ text: "", cells: x - start, cellWidth: 1, pen: penOf(0, bg & COLOR) })
      continue
    }
    const extended = bg & EXTENDED ? line._extendedAttrs[x] : undefined
    const codes: Array<number> = []
    while (x < cols && data[x * 3 + 1] === fg && data[x * 3 + 2] === bg && !(data[x * 3]! & COMBINED)) {
      if (widthAt(x) !== width || (extended && line._extendedAttrs[x] !== extended)) break
      codes.push(data[x * 3]! & CODE)
      x += width
    }
    if (x === start) x += width
    const text = codes.length === 0 ? line.getString(start) : String.fromCodePoint(...codes)
    runs.push({ text, cells: codes.length || 1, cellWidth: width, pen: penOf(fg, bg, extended) })
  }
  return { runs, wrapped: line.isWrapped }
}

/** A cell keeps this many UTF-16 units of a character and its combining marks. */
const maxCellLength = 32

const addMark = (buffer: XBuffer, cols: number, mark: number) => {
  const line = buffer.lines.get(buffer.ybase + buffer.y)
  const x = buffer.x > 1 && line.getWidth(buffer.x - 2) === 2 ? buffer.x - 2 : buffer.x - 1
  if (x < 0 || x >= cols) return
  if (line.getString(x) === "") line._data.set([0x20 | (1 << WIDTH_SHIFT), 0, line._data[x * 3 + 2]! & COLOR], x * 3)
  if (line.getString(x).length < maxCellLength) line.addCodepointToCell(x, mark, 0)
}

/** Joins a zero-width character to the one before the cursor. xterm lets them pile up, or gives them a column. */
const mendPrinting = (core: Core) => {
  const handler = core._inputHandler
  const size = core._bufferService
  const print = handler.print.bind(handler)
  const printRun: Handler["print"] = (data, start, end) => {
    if (core.coreService.decPrivateModes.wraparound) return print(data, start, end)
    // Without wrapping, a wide character that does not fit is dropped. xterm would also disturb its neighbour.
    for (let at = start; at < end; at++) {
      const buffer = handler._activeBuffer
      if (core.unicodeService.wcwidth(data[at]!) === 2 && buffer.x + 2 > size.cols) continue
      buffer.x = Math.min(buffer.x, size.cols - 1)
      print(data, at, at + 1)
    }
  }
  handler.print = (data, start, end) => {
    for (let at = start; at < end; at++) {
      if (data[at]! < 0x300 || core.unicodeService.wcwidth(data[at]!) !== 0) continue
      if (at > start) printRun(data, start, at)
      addMark(handler._activeBuffer, size.cols, data[at]!)
      start = at + 1
    }
    if (end > start) printRun(data, start, end)
  }
}

/** The cells of a blank row. Copying them is many times faster than xterm's way of filling one. */
let blankCells = new Uint32Array(0)

const blank = (line: Line, background: number) => {
  if (blankCells.length !== line._data.length || blankCells[2] !== background) {
    blankCells = new Uint32Array(line._data.length)
    for (let word = 0; word < blankCells.length; word += 3) {
      blankCells[word] = 1 << WIDTH_SHIFT
      blankCells[word + 2] = background
    }
  }
  line._data.set(blankCells)
  line.isWrapped = false
}

/** Moves the rows from `top` to the end of the scroll region up, or with a negative count down. */
const shiftRows = (handler: Handler, top: number, count: number): true => {
  const { lines, ybase, scrollBottom } = handler._activeBuffer
  const rows: Array<Line> = []
  for (let y = top; y <= scrollBottom; y++) rows.push(lines.get(ybase + y))
  const gone = count > 0 ? rows.splice(0, count) : rows.splice(count)
  for (const line of gone) blank(line, handler._curAttrData.bg & COLOR)
  const shifted = count > 0 ? rows.concat(gone) : gone.concat(rows)
  shifted.forEach((line, index) => lines.set(ybase + top + index, line))
  return true
}

/** xterm makes a new row for each of a count, and erasing upwards from the last column touches one that may not exist. */
const mendEditing = (handler: Handler, core: Core, size: Size) => {
  const shiftFromCursor = (count: number) => {
    handler._restrictCursor()
    const buffer = handler._activeBuffer
    if (buffer.y < buffer.scrollTop || buffer.y > buffer.scrollBottom) return true
    buffer.x = 0
    return shiftRows(handler, buffer.y, count)
  }
  handler.deleteLines = ({ params }) => shiftFromCursor(params[0] || 1)
  handler.insertLines = ({ params }) => shiftFromCursor(-(params[0] || 1))
  handler.scrollUp = ({ params }) => shiftRows(handler, handler._activeBuffer.scrollTop, params[0] || 1)
  handler.scrollDown = ({ params }) => shiftRows(handler, handler._activeBuffer.scrollTop, -(params[0] || 1))
  const resetLine = handler._resetBufferLine.bind(handler)
  handler._resetBufferLine = (y, selective) => {
    const { lines, ybase } = handler._activeBuffer
    if (selective) resetLine(y, true)
    else blank(lines.get(ybase + y), handler._curAttrData.bg & COLOR)
  }
  const erase = handler.eraseInDisplay.bind(handler)
  handler.eraseInDisplay = (params, selective) => {
    if (params.params[0] !== 1) return erase(params, selective)
    handler._restrictCursor(size.cols)
    const { x, y } = core.buffers.active
    handler._eraseInBufferLine(y, 0, x + 1, true, selective)
    for (let above = 0; above < y; above++) handler._resetBufferLine(above, selective)
    return true
  }
}

interface Saved {
  readonly x: number
  y: number
  readonly attributes: Attributes
  readonly charsets: ReadonlyArray<object | undefined>
  readonly level: number
}

/** xterm's saved cursor drifts as the scrollback fills, and leaves out part of the pen and the character sets. */
const mendSaving = (core: Core, saved: Map<XBuffer, Saved>) => {
  const handler = core._inputHandler
  const charsets = core._charsetService
  const plain = handler._curAttrData.clone()
  handler.saveCursor = () => {
    const { x, y } = core.buffers.active
    const attributes = handler._curAttrData.clone()
    saved.set(core.buffers.active, { x, y, attributes, charsets: [...charsets._charsets], level: charsets.glevel })
    return true
  }
  handler.restoreCursor = () => {
    const buffer = core.buffers.active
    const place = saved.get(buffer) ?? { x: 0, y: 0, attributes: plain, charsets: [], level: 0 }
    buffer.x = place.x
    buffer.y = place.y
    handler._curAttrData = place.attributes.clone()
    charsets._charsets = [...place.charsets]
    charsets.setgLevel(place.level)
    handler._restrictCursor()
    return true
  }
  const softReset = handler.softReset.bind(handler)
  handler.softReset = (params) => {
    saved.delete(core.buffers.active)
    return softReset(params)
  }
}

/** The designator of each of xterm's character sets, learnt as they are chosen. */
const designators = new Map<object | undefined, string>([[undefined, "B"]])

const charsetsOf = (slots: ReadonlyArray<object | undefined>, active: number): Charsets => ({
  slots: [0, 1, 2, 3].map((slot) => designators.get(slots[slot]) ?? "B"),
  active,
})

const mouseModes = { none: "none", x10: "x10", vt200: "click", drag: "drag", any: "any" } as const
const mouseEncodings = { DEFAULT: "default", SGR: "sgr", SGR_PIXELS: "sgr-pixels" } as const
const cursorStyles = { block: 2, underline: 4, bar: 6 }

/** What xterm remembers after a character of one column. */
const afterNarrow = 1 << 1
const codePoints = new Uint32Array(256)

/** Stores ASCII straight in the cells, as far as that is all there is to do, and returns where it stopped. */
const storeAscii = (core: Core, bytes: Uint8Array, start: number): number => {
  const handler = core._inputHandler
  const { fg, bg } = handler._curAttrData
  if (bg & EXTENDED || core._charsetService.charset || core.coreService.modes.insertMode) return start
  const buffer = handler._activeBuffer
  const cells = buffer.lines.get(buffer.ybase + buffer.y)._data
  const stop = Math.min(bytes.length, start + core._bufferService.cols - buffer.x)
  let word = buffer.x * 3
  let at = start
  // Wrapping, and overwriting half of a wide character, are left to xterm.
  if (word > 0 && cells[word - 3]! >>> WIDTH_SHIFT === 2) return start
  for (; at < stop && (bytes[at]! - 0x20) >>> 0 < 0x5f && cells[word]! >>> WIDTH_SHIFT === 1; at++, word += 3) {
    cells[word] = bytes[at]! | (1 << WIDTH_SHIFT)
    cells[word + 1] = fg
    cells[word + 2] = bg
  }
  buffer.x += at - start
  if (at > start) handler._parser.precedingJoinState = afterNarrow
  return at
}

/** Has xterm print one character and the non-ASCII ones after it, and returns where they end. */
const printCharacters = (handler: Handler, bytes: Uint8Array, at: number): number => {
  let count = 0
  do {
    const lead = bytes[at++]!
    let more = lead < 0x80 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3
    let code = more === 0 ? lead : lead & (0x3f >> more)
    while (more-- > 0) code = (code << 6) | (bytes[at++]! & 0x3f)
    codePoints[count++] = code
  } while (at < bytes.length && bytes[at]! >= 0x80 && count < codePoints.length)
  handler.print(codePoints, 0, count)
  return at
}

/** Runs the sequence at `start`, and returns where it ends. Those that redraws are made of skip xterm's parser. */
const runSequence = (handler: Handler, bytes: Uint8Array, start: number): number => {
  const isCsi = bytes[start + 1] === 0x5b
  let at = start + (isCsi ? 2 : 1)
  if (isCsi) {
    const params = handler._parser._params
    params.reset()
    let value = 0
    for (let byte = bytes[at]!; byte >= 0x30 && byte <= 0x3b && byte !== 0x3a && value < 1e6; byte = bytes[++at]!) {
      if (byte === 0x3b) params.addParam(value)
      value = byte === 0x3b ? 0 : value * 10 + byte - 0x30
    }
    params.addParam(value)
    if (bytes[at] === 0x6d && handler.charAttributes(params)) return at + 1
    if (bytes[at] === 0x48 && handler.cursorPosition(params)) return at + 1
    if (bytes[at] === 0x4b && handler.eraseInLine(params, false)) return at + 1
  }
  while (bytes[at]! < (isCsi ? 0x40 : 0x30)) at++
  handler.parse(bytes.subarray(start, at + 1))
  return at + 1
}

/** Does what xterm's decoder and parser would, but faster, because the bytes are known to be whole, valid tokens. */
const writeTokens = (core: Core, bytes: Uint8Array) => {
  const handler = core._inputHandler
  for (let at = 0; at < bytes.length;) {
    const byte = bytes[at]!
    if (byte >= 0x20) {
      const end = byte < 0x80 ? storeAscii(core, bytes, at) : at
      at = end > at ? end : printCharacters(handler, bytes, at)
      continue
    }
    if (byte === 0x1b) at = runSequence(handler, bytes, at)
    else handler._parser._executeHandlers[bytes[at++]!]?.()
    handler._parser.precedingJoinState = 0
  }
}

/** A grid on xterm. A `plain` one takes no fast path. */
/** Keeps the scrollback's cells in slabs. xterm's resize takes a row's buffer for its own, so it never meets one. */
const packScrollback = (core: Core) => {
  const intoSlab = makeSlabs()
  let packed: XBuffer["lines"] | undefined
  let resizing = false
  return {
    /** A reset replaces the list of rows, so this precedes each write. */
    attach() {
      const { lines } = core.buffers.normal
      if (lines === packed) return
      const push = (packed = lines).push.bind(lines)
      lines.push = (line) => {
        if (!resizing && lines.length >= 64) line._data = intoSlab(line._data)
        push(line)
      }
    },
    unpackedFor(resize: () => void) {
      const { lines } = core.buffers.normal
      for (let y = 0; y < lines.length; y++) lines.get(y)._data = lines.get(y)._data.slice()
      resizing = true
      resize()
      resizing = false
    },
  }
}

export const makeGrid = (size: Size, plain: boolean): Grid => {
  const terminal = new headless.Terminal({
    ...size,
    scrollback: scrollbackRows,
    allowProposedApi: true,
    logLevel: "off",
  })
  terminal.loadAddon(new Unicode11Addon())
  terminal.unicode.activeVersion = "11"
  // The typings leave out `_core`.
  const core = (terminal as unknown as { readonly _core: Core })._core
  const handler = core._inputHandler
  const charsets = core._charsetService
  const saved = new Map<XBuffer, Saved>()

  const scrollback = packScrollback(core)
  mendPrinting(core)
  mendEditing(handler, core, terminal)
  mendSaving(core, saved)
  const selectCharset = handler.selectCharset.bind(handler)
  handler.selectCharset = (designation) => {
    selectCharset(designation)
    for (const chosen of charsets._charsets) if (!designators.has(chosen)) designators.set(chosen, designation[1]!)
    return true
  }
  terminal.buffer.onBufferChange(() => {
    for (const buffer of saved.keys()) if (buffer !== core.buffers.normal) saved.delete(buffer)
  })
  terminal.parser.registerEscHandler({ final: "c" }, () => {
    core.coreService.isCursorHidden = false
    terminal.options.convertEol = terminal.options.cursorBlink = false
    return false
  })

  const placeOf = ({ x, y, attributes, charsets, level }: Saved): Place => ({
    x,
    y,
    pen: penOf(attributes.fg >>> 0, attributes.bg >>> 0, attributes.extended),
    charsets: charsetsOf(charsets, level),
  })

  const pageOf = (buffer: XBuffer): Page => {
    const place = saved.get(buffer)
    return {
      history: buffer.ybase,
      row: (y) => readRow(buffer.lines.get(buffer.ybase + y), terminal.cols),
      top: buffer.scrollTop,
      bottom: buffer.scrollBottom,
      get tabs() {
        return Array.from({ length: terminal.cols }, (_, x) => x).filter((x) => x > 0 && buffer.tabs[x])
      },
      saved: place && placeOf(place),
    }
  }

  const state = (): GridState => {
    const { cols, rows, modes, options } = terminal
    const { active, normal } = core.buffers
    const { cursorStyle: shape, cursorBlink } = core.coreService.decPrivateModes
    const { x, y } = active
    return {
      cols,
      rows,
      main: pageOf(normal),
      page: pageOf(active),
      place: placeOf({ x, y, attributes: handler._curAttrData, charsets: charsets._charsets, level: charsets.glevel }),
      cursor: {
        x: Math.min(x, cols - 1),
        y,
        visible: !core.coreService.isCursorHidden,
        shape: shape ?? "default",
        blinking: (shape ? cursorBlink : options.cursorBlink) === true,
      },
      cursorStyle: shape ? cursorStyles[shape] - (cursorBlink ? 1 : 0) : 0,
      modes: {
        alternateScreen: active !== normal,
        applicationCursor: modes.applicationCursorKeysMode,
        applicationKeypad: modes.applicationKeypadMode,
        bracketedPaste: modes.bracketedPasteMode,
        focusEvents: modes.sendFocusMode,
        mouse: mouseModes[modes.mouseTrackingMode],
        mouseEncoding: mouseEncodings[core.coreMouseService.activeEncoding],
        insert: modes.insertMode,
        newLine: options.convertEol === true,
        origin: modes.originMode,
        wrap: modes.wraparoundMode,
        reverseWrap: modes.reverseWraparoundMode,
        blink: options.cursorBlink === true,
        synchronized: modes.synchronizedOutputMode,
      },
      repeatable: handler._parser.precedingJoinState !== 0,
    }
  }

  return {
    state,
    write(data) {
      const bytes = typeof data === "string" ? Buffer.from(data) : data
      if (plain) return handler.parse(bytes)
      scrollback.attach()
      writeTokens(core, bytes)
    },
    resize({ cols, rows }) {
      // xterm moves its own saved row along with the text that it rewraps.
      for (const [buffer, place] of saved) buffer.savedY = buffer.ybase + place.y
      scrollback.unpackedFor(() => terminal.resize(cols, rows))
      for (const [buffer, place] of saved) place.y = Math.max(0, Math.min(rows - 1, buffer.savedY - buffer.ybase))
      // It does not cut the alternate screen's rows, whose hidden ends an edit would then pull in.
      const { alt, normal } = core.buffers
      for (let y = 0; y < alt.lines.length; y++) alt.lines.get(y).resize(cols, alt.getNullCell())
      // Its timer for shrinking rows warns on the console when the machine is busy. Sleeping frees that memory too.
      for (const buffer of [alt, normal]) buffer._memoryCleanupQueue.clear()
      handler._parser.precedingJoinState = 0
    },
  }
}
