import { Buffer } from "node:buffer"

/** Bytes, one to a character, so that a regex can read them and none is lost. */
export type Bytes = string

/** A key. `name` is the character it types, or a name such as `Up` or `C-c`, or empty if we know of none. */
interface Key {
  readonly kind: "key"
  readonly name: string
  readonly raw: Bytes
}

/** A mouse report. `code` is xterm's: the button, plus 4, 8 and 16 for modifiers, 32 for motion and 64 for the wheel. */
export interface Mouse {
  readonly kind: "mouse"
  readonly action: "press" | "release" | "move" | "wheel-up" | "wheel-down" | "other"
  readonly code: number
  readonly x: number
  readonly y: number
  /** The second press of a double click. */
  readonly isSecond?: boolean
}

/** A paste comes in pieces, so that one of any size costs linear time. */
type Paste =
  | { readonly kind: "paste-start" | "paste-end"; readonly raw: Bytes }
  | { readonly kind: "paste"; readonly text: string; readonly raw: Bytes }

export type Input = Key | Mouse | Paste

const pasteStart = "\x1b[200~"
const pasteEnd = "\x1b[201~"

const named: Record<string, string> = {
  "\r": "Enter",
  "\n": "Enter",
  "\t": "Tab",
  "\x7f": "Backspace",
  "\b": "Backspace",
  "\x1b": "Esc",
  "\x1bb": "M-b",
  "\x1bf": "M-f",
  "\x1b\x7f": "M-Backspace",
  "\x1b[1;5C": "M-f",
  "\x1b[1;5D": "M-b",
  "\x1b[1;2A": "S-Up",
  "\x1b[1;2B": "S-Down",
  "\x1b[1;2C": "S-Right",
  "\x1b[1;2D": "S-Left",
  "\x1b[Z": "S-Tab",
  "\x1b[1~": "Home",
  "\x1b[3~": "Delete",
  "\x1b[4~": "End",
  "\x1b[5~": "PgUp",
  "\x1b[6~": "PgDn",
  "\x1b[7~": "Home",
  "\x1b[8~": "End",
}
const cursorKeys: Record<string, string> = { A: "Up", B: "Down", C: "Right", D: "Left", H: "Home", F: "End" }

const textOf = (raw: Bytes) => Buffer.from(raw, "latin1").toString()

const nameOf = (raw: Bytes): string => {
  const known = named[raw] ?? cursorKeys[/^\x1b[[O]([A-H])$/.exec(raw)?.[1] ?? ""]
  if (known !== undefined) return known
  if (raw.startsWith("\x1b")) return ""
  return raw < " " ? `C-${String.fromCharCode(raw.charCodeAt(0) + 64).toLowerCase()}` : textOf(raw)
}

const mouse = (code: number, column: number, row: number, released: boolean): Mouse => {
  const kinds: Record<number, Mouse["action"]> = { 0: "press", 32: "move", 64: "wheel-up", 65: "wheel-down" }
  const action = released ? "release" : (kinds[code & ~28] ?? "other")
  return { kind: "mouse", action, code, x: column - 1, y: row - 1 }
}

const character = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/.source
const halfCharacter = /[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2}/.source
// Escape before any other key is two keys: a quick Esc then q must not be lost as an Alt-q that nothing handles.
const completeInput = new RegExp(`^(?:\x1b\\[M[^]{3}|\x1b\\[[ -?]{0,64}[@-~]|\x1bO[@-~]|\x1b[bf\x7f]|${character}|[^])`)
const unfinishedInput = new RegExp(`^(?:\x1b(?:\\[M[^]{0,2}|\\[[ -?]{0,64}|O)?|${halfCharacter})$`)
const unfinishedPaste = new RegExp(`(?:\x1b(?:\\[(?:2(?:01?)?)?)?|${halfCharacter})$`)

/** One input, and how many bytes it took. */
type Decoded = readonly [input: Input, length: number]

const decodePaste = (bytes: Bytes, waited: boolean): Decoded | undefined => {
  const end = bytes.indexOf(pasteEnd)
  if (end === 0) return [{ kind: "paste-end", raw: pasteEnd }, pasteEnd.length]
  const held = waited ? 0 : (unfinishedPaste.exec(bytes.slice(-pasteEnd.length))?.[0].length ?? 0)
  const raw = bytes.slice(0, end > 0 ? end : bytes.length - held)
  return raw === "" ? undefined : [{ kind: "paste", text: textOf(raw), raw }, raw.length]
}

/**
 * Reads the first input in `bytes`. It gives nothing while that may be unfinished, unless the caller has `waited`
 * for the rest: only time tells the Escape key from the start of a sequence.
 */
export const decode = (bytes: Bytes, state: { pasting: boolean; waited: boolean }): Decoded | undefined => {
  if (state.pasting) return decodePaste(bytes, state.waited)
  const [raw] = completeInput.exec(bytes) ?? []
  if (raw === undefined || (!state.waited && unfinishedInput.test(bytes))) return undefined
  if (raw === pasteStart) return [{ kind: "paste-start", raw }, raw.length]
  const [, code, column, row, final] = /^\x1b\[<(\d+);(\d+);(\d+)([Mm])$/.exec(raw) ?? []
  if (final !== undefined) return [mouse(Number(code), Number(column), Number(row), final === "m"), raw.length]
  if (raw.length === 6 && raw.startsWith("\x1b[M")) {
    const field = (at: number) => raw.charCodeAt(at) - 32
    const released = (field(3) & ~28) === 3
    return [mouse(released ? field(3) & 28 : field(3), field(4), field(5), released), raw.length]
  }
  return [{ kind: "key", name: nameOf(raw), raw }, raw.length]
}
