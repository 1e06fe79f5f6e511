// Replaces the parts of xterm that are wrong or slow. patches.test.ts has a case for each.
import type { Size } from "../types.ts"
import { widthOf, ZERO_WIDTH_JOINER } from "../width.ts"
import {
  type Attributes,
  COLOR,
  type Core,
  type Handler,
  type Line,
  WIDTH_SHIFT,
  type XtermBuffer,
} from "./internals.ts"

/** A cell keeps this many UTF-16 units of a character and its combining marks. */
const maxCellLength = 32

const cellBeforeCursor = (buffer: XtermBuffer) => {
  const line = buffer.lines.get(buffer.ybase + buffer.y)
  return { line, x: buffer.x > 1 && line.getWidth(buffer.x - 2) === 2 ? buffer.x - 2 : buffer.x - 1 }
}

/** Whether the last thing written was a joiner. */
const isJoining = (handler: Handler) => {
  if (handler._parser.precedingJoinState === 0) return false
  const { line, x } = cellBeforeCursor(handler._activeBuffer)
  return x >= 0 && line.getString(x).endsWith("\u200d")
}

const addCombiningCharacter = (buffer: XtermBuffer, cols: number, code: number) => {
  const { line, x } = cellBeforeCursor(buffer)
  if (x < 0 || x >= cols) return
  if (line.getString(x) === "") line._data.set([0x20 | (1 << WIDTH_SHIFT), 0, line._data[x * 3 + 2]! & COLOR], x * 3)
  if (line.getString(x).length < maxCellLength) line.addCodepointToCell(x, code, 0)
}

/** Joins a zero-width character to the one before the cursor. xterm lets them pile up, or gives them a column. */
export const patchPrinting = (core: Core) => {
  const handler = core._inputHandler
  const size = core._bufferService
  const print = handler.print.bind(handler)
  const printRun: Handler["print"] = (data, start, end) => {
    if (core.coreService.decPrivateModes.wraparound) return print(data, start, end)
    // Without wrapping, a wide character that does not fit is dropped. xterm would also disturb its neighbour.
    for (let at = start; at < end; at++) {
      const buffer = handler._activeBuffer
      if (widthOf(data[at]!) === 2 && buffer.x + 2 > size.cols) continue
      buffer.x = Math.min(buffer.x, size.cols - 1)
      print(data, at, at + 1)
    }
  }
  handler.print = (data, start, end) => {
    for (let at = start; at < end; at++) {
      const code = data[at]!
      // A joiner has no width, so it has ended the run before.
      const previous = at === start && code >= 0x300 && isJoining(handler) ? ZERO_WIDTH_JOINER : 0
      if (widthOf(code, previous) !== 0) continue
      if (at > start) printRun(data, start, at)
      addCombiningCharacter(handler._activeBuffer, size.cols, code)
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

/**
 * Replaces scrolling and erasing. xterm allocates a new row for each row that it scrolls, and when it erases upwards
 * from the last column, it touches a row that may not exist.
 */
export const patchEditing = (handler: Handler, core: Core, size: Size) => {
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
  const eraseCells = handler._eraseInBufferLine.bind(handler)
  handler._eraseInBufferLine = (y, start, end, unwrap, selective) => {
    if (start === 0 && end >= size.cols && unwrap && !selective) handler._resetBufferLine(y, false)
    else eraseCells(y, start, end, unwrap, selective)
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

export interface SavedCursor {
  readonly x: number
  y: number
  readonly attributes: Attributes
  readonly charsets: ReadonlyArray<object | undefined>
  readonly level: number
  readonly origin: boolean
}

/** xterm's saved cursor drifts as the scrollback fills, and leaves out origin mode, and part of the pen and the character sets. */
export const patchSaving = (core: Core, saved: Map<XtermBuffer, SavedCursor>) => {
  const handler = core._inputHandler
  const charsets = core._charsetService
  const plain = handler._curAttrData.clone()
  handler.saveCursor = () => {
    const { x, y } = core.buffers.active
    const attributes = handler._curAttrData.clone()
    const { origin } = core.coreService.decPrivateModes
    saved.set(core.buffers.active, {
      x,
      y,
      origin,
      attributes,
      charsets: [...charsets._charsets],
      level: charsets.glevel,
    })
    return true
  }
  handler.restoreCursor = () => {
    const buffer = core.buffers.active
    const cursorState = saved.get(buffer) ?? { x: 0, y: 0, origin: false, attributes: plain, charsets: [], level: 0 }
    buffer.x = cursorState.x
    buffer.y = cursorState.y
    core.coreService.decPrivateModes.origin = cursorState.origin
    handler._curAttrData = cursorState.attributes.clone()
    charsets._charsets = [...cursorState.charsets]
    charsets.setgLevel(cursorState.level)
    handler._restrictCursor()
    return true
  }
  const softReset = handler.softReset.bind(handler)
  handler.softReset = (params) => {
    saved.delete(core.buffers.active)
    return softReset(params)
  }
}

/**
 * xterm keeps links in a table, with a marker for each row that costs time at every scroll. With this patch, each cell
 * holds its own link.
 */
export const patchLinks = (handler: Handler) => {
  handler.setHyperlink = (text) => {
    const attributes = handler._curAttrData
    attributes.extended = attributes.extended.clone()
    attributes.extended.urlId = text.slice(text.indexOf(";") + 1) || 0
    attributes.updateExtended()
    return true
  }
}
