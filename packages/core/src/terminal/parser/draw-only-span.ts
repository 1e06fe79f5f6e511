import { characterLength, isC1 } from "./tokenizer.ts"

/** Consecutive whole tokens that only draw: they ask nothing, change no mode, and can go to the grid as they are. */
export interface DrawOnlySpan {
  readonly end: number
  /** How many CR LF pairs the span has. */
  readonly lines: number
  /** Whether the span may move the cursor to another row in any way but by a line feed or by wrapping. */
  readonly jumps: boolean
}

const BS = 0x08
const LF = 0x0a
const CR = 0x0d
const ESC = 0x1b
const SGR = 0x6d
const maxParameterBytes = 128

const STAYS = 1
const JUMPS = 2
/** What the control sequences with each final byte do. 0 leaves them to the tokenizer. */
const finals = new Uint8Array(256)
for (const final of "mKGCDX") finals[final.charCodeAt(0)] = STAYS
for (const final of "HfJABEFd") finals[final.charCodeAt(0)] = JUMPS

/** Whether all four bytes are printable ASCII: no top bit is set, by taking 0x20 from each or by adding 1. */
const isPrintable = (word: number) => (((word - 0x20202020) | (word + 0x01010101) | word) & 0x80808080) === 0

/** The longest draw-only span at `start`, which must be between tokens. This loop sees every byte of a flood. */
export const drawOnlySpanAt = (data: Uint8Array, start: number): DrawOnlySpan => {
  const length = data.length
  const words = new DataView(data.buffer, data.byteOffset, length)
  let at = start
  let lines = 0
  let jumps = false
  while (at < length) {
    const byte = data[at]!
    if ((byte - 0x20) >>> 0 < 0x5f) {
      at++
      while (at + 4 <= length && isPrintable(words.getInt32(at, true))) at += 4
    } else if (byte === ESC) {
      if (at + 2 >= length || data[at + 1] !== 0x5b) break
      const limit = Math.min(length - 1, at + maxParameterBytes)
      let last = at + 2
      while (last < limit && (data[last]! - 0x30) >>> 0 < 12) last++
      const effect = finals[data[last]!]
      if (effect === 0) break
      if (effect === JUMPS) jumps = true
      at = last + 1
    } else if (byte === CR) {
      if (++at < length && data[at] === LF) lines++
    } else if (byte >= BS && byte <= LF) {
      // With reverse wrapping, a backspace can go up a row.
      if (byte === BS) jumps = true
      at++
    } else {
      const size = byte > 0x7f ? characterLength(data, at, length) : 0
      if (size <= 0 || isC1(data, at)) break
      at += size
    }
  }
  return { end: at, lines, jumps }
}

/**
 * Sequences that leave the pen as these draw-only spans would. Each SGR sequence sets some attributes to constants, so
 * of equal sequences only the last counts, and no sequence before a reset does.
 */
export const penAfter = (spans: Buffer): string => {
  const seen = new Set<number>()
  const kept: Array<string> = []
  for (let at = spans.lastIndexOf(ESC); at >= 0; at--) {
    if (spans[at] !== ESC) continue
    let last = at + 2
    let key = 0
    while (spans[last]! < 0x40) key = key * 13 + spans[last++]! - 0x2f
    // A longer key would lose digits.
    if (spans[last] !== SGR || (key <= Number.MAX_SAFE_INTEGER && seen.has(key))) continue
    seen.add(key)
    const sequence = spans.toString("latin1", at, last + 1)
    kept.push(sequence)
    if (/^\x1b\[0*[;m]/.test(sequence)) break
  }
  return kept.reverse().join("")
}
