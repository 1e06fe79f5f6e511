import { type Chord, controlOf, CTRL, encodeChord, parseChord, SHIFT } from "./keys.ts"

/** A key that ends an attachment. */
export interface DetachKey extends Chord {
  /** As the user wrote it. */
  readonly name: string
}

const defaultDetachKey = "C-\\"

const legacyModes = { applicationCursor: false, kittyKeyboard: 0, modifyOtherKeys: 0 }

/** Reads a key's name, as `encodeKey` does; `undefined` if there is no such key. */
export const parseDetachKey = (name: string = defaultDetachKey): DetachKey | undefined => {
  const chord = parseChord(name)
  return chord && { ...chord, name }
}

export interface DetachScanner {
  /** `before` is what to pass on: all of `data`, or what precedes the key. `after` is what follows the key. */
  push(data: Uint8Array): { readonly before: Uint8Array; readonly after: Uint8Array; readonly detached: boolean }
  /** Whether the scanner is outside any paste or sequence, so that another scanner can take over. */
  isIdle(): boolean
}

/** Caps Lock and Num Lock, which kitty reports as modifiers. */
const locks = 64 | 128
const RELEASE = 3

/** One key press, or the start of one at the end of the input. */
const press = /\x1b\[[0-?]{0,64}(?:[@-~]|$)|\x1bO[A-Z]|\x1b?(?:[\xc2-\xf4][\x80-\xbf]{1,3}|[^\x1b])|\x1b/g
const unfinished = /^\x1b(?:\[[0-?]*)?$/

const matcher = (key: DetachKey): ((typed: string) => boolean) => {
  const spellings = new Set(
    [legacyModes, { ...legacyModes, applicationCursor: true }, { ...legacyModes, kittyKeyboard: 1 }]
      .map((modes) => encodeChord(key, modes))
      // A chord that a plain terminal cannot tell from the bare key must not make that key detach.
      .filter((bytes) => key.modifiers === 0 || bytes !== key.key)
      .map((bytes) => Buffer.from(bytes).toString("latin1")),
  )
  const control = key.modifiers === CTRL ? controlOf(key.key) : undefined
  const isKey = (code: string | undefined, modifiers: number) => {
    if (!code || Number(code) > 0x10ffff) return false
    const character = String.fromCodePoint(Number(code)).toLowerCase()
    if (character === key.key && modifiers === key.modifiers) return true
    // Ctrl with another key that gives the same control character, or with Shift where the layout needs it.
    const needsShift = modifiers === (CTRL | SHIFT) && !/[a-z]/.test(character)
    return control !== undefined && (modifiers === CTRL || needsShift) && controlOf(character) === control
  }
  return (typed) => {
    if (spellings.has(typed)) return true
    const other = /^\x1b\[27;(\d+);(\d+)~$/.exec(typed)
    if (other) return isKey(other[2], Number(other[1]) - 1)
    const kitty = /^\x1b\[([\d:]+)(?:;(\d*)(?::(\d+))?(?:;[\d:]*)?)?([u~A-S])$/.exec(typed)
    if (!kitty || Number(kitty[3]) === RELEASE) return false
    const [, codes = "", held, , final] = kitty
    const modifiers = (Number(held || 1) - 1) & ~locks
    if (final === "u") return codes.split(":").some((code) => isKey(code, modifiers))
    return spellings.has(`\x1b[${modifiers ? `${codes};${modifiers + 1}` : final === "~" ? codes : ""}${final}`)
  }
}

/**
 * Finds the key in what a terminal sends, in its plain, kitty and modifyOtherKeys spellings, but not inside a
 * bracketed paste. Nothing is held back, since a lone Escape must arrive at once: if a read ends inside the key's
 * sequence, the key is still found, but its first bytes have been passed on. One of the `others` detaches too, but is
 * left at the start of `after`, for the terminal's next reader to act on.
 */
export const makeDetachScanner = (key: DetachKey, others: ReadonlyArray<DetachKey> = []): DetachScanner => {
  const isDetach = matcher(key)
  const otherMatchers = others.map(matcher)
  let pasting = false
  let carried = ""
  return {
    isIdle: () => !pasting && carried === "",
    push(data) {
      // After a lone Escape, anything but `[` is a key of its own.
      const head = carried === "\x1b" && data.length > 0 && data[0] !== 0x5b ? "" : carried
      const input = head + Buffer.from(data.buffer, data.byteOffset, data.length).toString("latin1")
      carried = ""
      for (const { 0: typed, index } of input.matchAll(press)) {
        if (typed === "\x1b[200~" || typed === "\x1b[201~") pasting = typed === "\x1b[200~"
        else if (!pasting && (isDetach(typed) || (typed.length === 2 && typed[1]! < " " && isDetach(typed[1]!)))) {
          const at = isDetach(typed) ? index : index + 1
          const after = data.subarray(index + typed.length - head.length)
          return { before: data.subarray(0, Math.max(0, at - head.length)), after, detached: true }
        } else if (!pasting && index >= head.length && otherMatchers.some((matches) => matches(typed))) {
          const at = index - head.length
          return { before: data.subarray(0, at), after: data.subarray(at), detached: true }
        } else if (index + typed.length === input.length && unfinished.test(typed)) carried = typed
      }
      return { before: data, after: data.subarray(data.length), detached: false }
    },
  }
}
