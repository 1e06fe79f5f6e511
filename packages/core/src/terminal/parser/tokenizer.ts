/** A complete escape sequence. Its bytes are `data[start..end)`, which stay valid only during the callback. */
export interface Sequence {
  /** `apc` stands for APC, PM and SOS strings alike. */
  readonly kind: "esc" | "csi" | "osc" | "dcs" | "apc"
  /** For `esc` and `csi`, the sequence without its introducer and parameters: `7`, `(0`, `m`, `?h`, ` q`. */
  readonly id: string
  readonly data: Uint8Array
  readonly start: number
  readonly end: number
}

/**
 * Receives tokens, which are the same however the stream was split, except that text may come in more pieces.
 * `offset` counts the stream's bytes up to the end of the token.
 */
export interface TokenHandler {
  /** Whole, valid UTF-8 characters without controls. Bytes that are not UTF-8 come as U+FFFD. */
  text(data: Uint8Array, start: number, end: number, offset: number): void
  /** A C0 control other than ESC, CAN and SUB. A control inside a sequence is delivered before that sequence. */
  control(code: number, offset: number): void
  sequence(sequence: Sequence, offset: number): void
}

export interface Tokenizer {
  push(data: Uint8Array): void
  /** The half-received sequence or character: bytes that bring a fresh tokenizer to this state. */
  pending(): Uint8Array
  /** Whether nothing is half received. */
  idle(): boolean
  /** Drops what is half received. */
  cancel(): void
}

/**
 * Longer escape strings are dropped. The limit leaves room for a clipboard or an image, and bounds the memory that one
 * stream can hold.
 */
export const maxStringBytes = 1024 * 1024
/** Longer sequences of any other kind are dropped. */
const maxSequenceBytes = 256

const BEL = 0x07
const CAN = 0x18
const SUB = 0x1a
const ESC = 0x1b
const DEL = 0x7f

const GROUND = 0
const CHARACTER = 1
const ESCAPE = 2
const INTERMEDIATE = 3
const CSI = 4
const STRING = 5
const STRING_ESCAPE = 6

const nothing = Buffer.alloc(0)
const replacement = Buffer.from("\ufffd")
const escape = Buffer.of(ESC)

/**
 * The length of the non-ASCII character at `at`; 0 if `end` cuts it short; or minus the number of bytes to skip if
 * it is not UTF-8.
 */
export const characterLength = (data: Uint8Array, at: number, end: number): number => {
  const lead = data[at]!
  if (lead < 0xc2 || lead > 0xf4) return -1
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4
  let low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80
  let high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf
  for (let n = 1; n < length; n++) {
    if (at + n >= end) return 0
    const byte = data[at + n]!
    if (byte < low || byte > high) return -n
    low = 0x80
    high = 0xbf
  }
  return length
}

/** Terminals disagree on whether U+0080 to U+009F are controls. Dropped, they mean the same to all of them. */
export const isC1 = (data: Uint8Array, at: number): boolean => data[at] === 0xc2 && data[at + 1]! < 0xa0

/** The id of a well-formed sequence: an optional prefix, parameters, intermediates and a final byte. */
const csiId = (data: Uint8Array, start: number, end: number): string | undefined => {
  let at = start + 2
  let id = data[at]! >= 0x3c && data[at]! <= 0x3f ? String.fromCharCode(data[at++]!) : ""
  while (data[at]! >= 0x30 && data[at]! <= 0x3b) at++
  while (data[at]! < 0x30) id += String.fromCharCode(data[at++]!)
  return at === end - 1 ? id + String.fromCharCode(data[at]!) : undefined
}

/**
 * Splits a terminal's output into text, controls and escape sequences, in bounded memory. What is malformed,
 * cancelled or too long is dropped, so the tokens' bytes can be joined in any selection without forming new ones.
 */
export const makeTokenizer = (handler: TokenHandler): Tokenizer => {
  let state = GROUND
  let kind: Sequence["kind"] = "esc"
  let base = 0
  let held = nothing
  let heldLength = 0

  const limit = () => (state >= STRING ? maxStringBytes : maxSequenceBytes)

  /**
   * Stores part of a half-received token. At most one byte more than the limit is kept, which shows that the sequence
   * is too long.
   */
  const hold = (data: Uint8Array, start: number, end: number) => {
    const length = Math.min(heldLength + end - start, limit() + 1)
    if (length > held.length) held = Buffer.concat([held], Math.max(32, length * 2))
    held.set(data.subarray(start, start + length - heldLength), heldLength)
    heldLength = length
  }

  const cancel = () => {
    state = GROUND
    heldLength = 0
    if (held.length > maxSequenceBytes) held = nothing
  }

  const finish = (data: Uint8Array, start: number, end: number) => {
    const offset = base + end
    if (heldLength > 0) {
      hold(data, start, end)
      data = held
      start = 0
      end = heldLength
    }
    const fits = end - start <= limit()
    cancel()
    if (!fits) return
    const id = kind === "csi" ? csiId(data, start, end) : kind === "esc" ? decode(data, start + 1, end) : ""
    if (id !== undefined) handler.sequence({ kind, id, data, start, end }, offset)
  }

  /** Reads from the ground state up to the next sequence, and returns where that starts. */
  const ground = (data: Uint8Array, at: number): number => {
    const end = data.length
    while (at < end) {
      const start = at
      let length = 0
      while (at < end) {
        const byte = data[at]!
        if (byte >= 0x20 && byte < DEL) at++
        else if (byte > DEL && (length = characterLength(data, at, end)) > 0 && !isC1(data, at)) at += length
        else break
      }
      if (at > start) handler.text(data, start, at, base + at)
      if (at === end) break
      const byte = data[at]!
      if (byte === ESC) break
      if (byte <= DEL) {
        at++
        if (byte !== DEL && byte !== CAN && byte !== SUB) handler.control(byte, base + at)
      } else if (length === 0) {
        state = CHARACTER
        hold(data, at, end)
        return end
      } else {
        at += Math.abs(length)
        if (length < 0) handler.text(replacement, 0, replacement.length, base + at)
      }
    }
    return at
  }

  /** Adds the byte at `at` to a character that an earlier chunk began, and returns where to go on. */
  const character = (data: Uint8Array, at: number): number => {
    hold(data, at, at + 1)
    const length = characterLength(held, 0, heldLength)
    if (length === 0) return at + 1
    cancel()
    if (length < 0) handler.text(replacement, 0, replacement.length, base + at)
    else if (!isC1(held, 0)) handler.text(held, 0, length, base + at + 1)
    return length < 0 ? at : at + 1
  }

  const push = (data: Uint8Array) => {
    const end = data.length
    /** Where the part of the current sequence starts that is not held yet. */
    let from = 0
    let at = 0
    while (at < end && state === CHARACTER) at = character(data, at)
    while (at < end) {
      if (state === GROUND) {
        from = at = ground(data, at)
        if (at === end) break
        state = ESCAPE
        at++
        continue
      }
      if (state === CSI) while (at < end - 1 && data[at]! >= 0x20 && data[at]! < 0x40) at++
      else if (state === STRING) while (at < end - 1 && data[at]! >= 0x20) at++
      const byte = data[at++]!
      if (state === STRING_ESCAPE) {
        if (byte === 0x5c) finish(data, from, at)
        else {
          // The string is broken off, and its last ESC starts a sequence.
          cancel()
          state = ESCAPE
          hold(escape, 0, 1)
          from = --at
        }
      } else if (byte === CAN || byte === SUB) cancel()
      else if (state === STRING) {
        if (byte === ESC) state = STRING_ESCAPE
        else if (byte === BEL && kind === "osc") finish(data, from, at)
      } else if (byte === ESC || byte > DEL) {
        cancel()
        at--
      } else if (byte < 0x20 || byte === DEL) {
        hold(data, from, at - 1)
        from = at
        if (byte !== DEL) handler.control(byte, base + at)
      } else if (state === CSI) {
        if (byte >= 0x40) finish(data, from, at)
      } else if (byte < 0x30) state = INTERMEDIATE
      else {
        kind = state === ESCAPE ? kindAfterEscape(byte) : "esc"
        if (kind === "esc") finish(data, from, at)
        else state = kind === "csi" ? CSI : STRING
      }
    }
    if (state > CHARACTER) hold(data, from, end)
    base += end
  }

  const pending = () => {
    const bytes = held.subarray(0, heldLength)
    return Buffer.concat(state === STRING_ESCAPE && bytes.at(-1) !== ESC ? [bytes, escape] : [bytes])
  }

  return { push, pending, idle: () => state === GROUND, cancel }
}

const kindAfterEscape = (byte: number): Sequence["kind"] => {
  if (byte === 0x5b) return "csi"
  if (byte === 0x5d) return "osc"
  if (byte === 0x50) return "dcs"
  return byte === 0x5f || byte === 0x5e || byte === 0x58 ? "apc" : "esc"
}

const decoder = new TextDecoder("utf-8", { ignoreBOM: true })

/** The bytes of a token as a string. */
export const decode = (data: Uint8Array, start: number, end: number): string =>
  decoder.decode(data.subarray(start, end))

/** What stands between a sequence's introducer and its final byte or terminator. */
export const bodyOf = ({ data, start, end, kind }: Sequence): string =>
  decode(data, start + 2, end - (kind === "csi" || data[end - 1] === BEL ? 1 : 2))

/** A CSI sequence's parameters, without sub-parameters. There is at least one, and a missing one is 0. */
export const paramsOf = ({ data, start, end }: Sequence): [number, ...Array<number>] => {
  const params: [number, ...Array<number>] = [0]
  let sub = false
  for (let at = start + 2, last = 0; at < end; at++) {
    const byte = data[at]!
    if (byte === 0x3b) {
      params[++last] = 0
      sub = false
    } else if (byte === 0x3a) sub = true
    else if (byte >= 0x30 && byte <= 0x39 && !sub) params[last] = Math.min(params[last]! * 10 + byte - 0x30, 0x7fffffff)
  }
  return params
}

/** An OSC string's number (NaN if it has none), and the text after it. */
export const commandOf = (sequence: Sequence): { readonly code: number; readonly text: string } => {
  const body = bodyOf(sequence)
  const head = /^(\d+)(?:;|$)/.exec(body)
  return { code: Number(head?.[1]), text: body.slice(head?.[0].length) }
}
