import { type Core, EXTENDED, type Handler, WIDTH_SHIFT } from "./internals.ts"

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
  if (bytes[start + 1] === 0x5d) {
    const end = bytes.indexOf(0x1b, start + 1) + 2
    handler.parse(bytes.subarray(start, end))
    return end
  }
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
    if (bytes[at] === 0x41 && handler.cursorUp(params)) return at + 1
    if (bytes[at] === 0x4a && handler.eraseInDisplay(params, false)) return at + 1
    if (bytes[at] === 0x4b && handler.eraseInLine(params, false)) return at + 1
  }
  while (bytes[at]! < (isCsi ? 0x40 : 0x30)) at++
  handler.parse(bytes.subarray(start, at + 1))
  return at + 1
}

/** Does what xterm's decoder and parser would, but faster, because the bytes are known to be whole, valid tokens. */
export const writeTokens = (core: Core, bytes: Uint8Array) => {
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
