import type { Modes } from "../types.ts"

/** Modifier bits, as xterm and kitty number them. */
export const SHIFT = 1
const ALT = 2
export const CTRL = 4

/** A key with its modifiers. `key` is a character, or a name from `keyNames`. */
export interface Chord {
  readonly key: string
  readonly modifiers: number
}

const characterKeys = { Enter: "\r", Tab: "\t", Escape: "\x1b", Backspace: "\x7f", Space: " " }
const cursorKeys: Record<string, string> = { Up: "A", Down: "B", Right: "C", Left: "D", Home: "H", End: "F" }
const letterKeys: Record<string, string> = { ...cursorKeys, F1: "P", F2: "Q", F3: "R", F4: "S" }
const numberKeys: Record<string, number> = {
  Insert: 2,
  Delete: 3,
  PageUp: 5,
  PageDown: 6,
  F5: 15,
  F6: 17,
  F7: 18,
  F8: 19,
  F9: 20,
  F10: 21,
  F11: 23,
  F12: 24,
}

/** The keys that have a name. Any single character is a key too, and each takes `C-`, `M-` and `S-`. */
export const keyNames: ReadonlyArray<string> = Object.keys({ ...characterKeys, ...letterKeys, ...numberKeys })

const aliases = {
  "\r": ["return", "ret", "cr"],
  "\x1b": ["esc"],
  "\x7f": ["bspace", "bs"],
  Up: ["arrowup"],
  Down: ["arrowdown"],
  Left: ["arrowleft"],
  Right: ["arrowright"],
  Insert: ["ins", "ic"],
  Delete: ["del", "dc"],
  PageUp: ["pgup", "ppage"],
  PageDown: ["pgdn", "pgdown", "npage"],
}

const keysByName = new Map<string, string>([
  ...keyNames.map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries(characterKeys).map(([name, key]) => [name.toLowerCase(), key] as const),
  ...Object.entries(aliases).flatMap(([key, names]) => names.map((name) => [name, key] as const)),
])

const modifierPrefix = /^(?:(c|ctrl|control)|(m|a|alt|meta|option)|s|shift)[-+](?=.)/is

/** Reads `Enter`, `C-c`, `ctrl+shift+Left`, `^C` and the like. Names are not case-sensitive. */
export const parseChord = (name: string): Chord | undefined => {
  let rest = name.replace(/^\^(?=.$)/, "C-")
  let modifiers = 0
  for (let prefix; (prefix = modifierPrefix.exec(rest)); rest = rest.slice(prefix[0].length)) {
    const modifier = prefix[1] ? CTRL : prefix[2] ? ALT : SHIFT
    if (modifiers & modifier) return undefined
    modifiers |= modifier
  }
  if (/^(?:btab|backtab)$/i.test(rest)) return { key: "\t", modifiers: modifiers | SHIFT }
  if (/^[A-Z]$/.test(rest))
    return { key: rest.toLowerCase(), modifiers: modifiers & CTRL ? modifiers : modifiers | SHIFT }
  const key = /^\P{Cs}$/u.test(rest) ? rest : keysByName.get(rest.toLowerCase().replace(/(?<=page)[-_]/, ""))
  return key === undefined ? undefined : { key, modifiers }
}

const controlAliases: Record<string, number> = {
  " ": 0,
  "2": 0,
  "3": 27,
  "4": 28,
  "5": 29,
  "6": 30,
  "7": 31,
  "/": 31,
  "-": 31,
  "8": 127,
  "?": 127,
  "\x7f": 8,
}

/** The control character that Ctrl makes of a key, if it makes one. */
export const controlOf = (key: string): string | undefined => {
  const code = /^[a-z@[\\\]^_]$/.test(key) ? key.charCodeAt(0) & 0x1f : controlAliases[key]
  return code === undefined ? undefined : String.fromCharCode(code)
}

const shifted = ({ key, modifiers }: Chord) => (modifiers & SHIFT && /^\p{Ll}$/u.test(key) ? key.toUpperCase() : key)

const legacy = (chord: Chord): string => {
  const { key, modifiers } = chord
  const plain = key === "\t" && modifiers & SHIFT ? "\x1b[Z" : shifted(chord)
  return (modifiers & ALT ? "\x1b" : "") + (modifiers & CTRL ? (controlOf(key) ?? plain) : plain)
}

const KITTY_DISAMBIGUATE = 1
const KITTY_ALL_KEYS = 8
const KITTY_TEXT = 16

const isText = ({ key, modifiers }: Chord) => (modifiers & ~SHIFT) === 0 && !/\p{Cc}/u.test(key)

const kitty = (chord: Chord, flags: number): string => {
  const { key, modifiers } = chord
  const staysLegacy = isText(chord) || (modifiers === 0 && key !== "\x1b")
  if (staysLegacy && !(flags & KITTY_ALL_KEYS)) return legacy(chord)
  const text = flags & KITTY_TEXT && isText(chord) ? `;${shifted(chord).codePointAt(0)}` : ""
  return `\x1b[${key.codePointAt(0)}${modifiers || text ? `;${modifiers + 1}` : ""}${text}u`
}

/** At level 1 xterm leaves alone the chords that have a well-known meaning; at level 2, only text and Shift+Tab. */
const isOtherKey = (chord: Chord, level: number): boolean => {
  const { key, modifiers } = chord
  if (level === 0 || modifiers === 0 || isText(chord) || (key === "\t" && modifiers === SHIFT)) return false
  return level > 1 || (modifiers & CTRL ? controlOf(key) === undefined : key === "\r" && modifiers === SHIFT)
}

/** The modes that change what a key sends. */
export type KeyModes = Pick<Modes, "applicationCursor" | "kittyKeyboard" | "modifyOtherKeys">

/** What a terminal in these modes sends for a chord. */
export const encodeChord = (chord: Chord, modes: KeyModes): string => {
  const { key, modifiers } = chord
  const isKitty = (modes.kittyKeyboard & (KITTY_DISAMBIGUATE | KITTY_ALL_KEYS)) !== 0
  // In kitty's protocol F3 has a number, because its letter would read as a cursor report.
  const number = isKitty && key === "F3" ? 13 : numberKeys[key]
  if (number) return `\x1b[${number}${modifiers ? `;${modifiers + 1}` : ""}~`
  const letter = letterKeys[key]
  if (letter && modifiers) return `\x1b[1;${modifiers + 1}${letter}`
  if (letter) return (!isKitty && (modes.applicationCursor || !(key in cursorKeys)) ? "\x1bO" : "\x1b[") + letter
  if (isKitty) return kitty(chord, modes.kittyKeyboard)
  if (isOtherKey(chord, modes.modifyOtherKeys)) return `\x1b[27;${modifiers + 1};${shifted(chord).codePointAt(0)}~`
  return legacy(chord)
}

/** What a terminal in these modes sends for the named key, or `undefined` if there is no such key. */
export const encodeKey = (name: string, modes: KeyModes): string | undefined => {
  const chord = parseChord(name)
  return chord && encodeChord(chord, modes)
}

/**
 * What a terminal sends for pasted text: line ends become CR, and a program that asked for bracketed paste gets the
 * brackets. A bracket inside the text loses its ESC or CSI, so that the text cannot end the paste.
 */
export const encodePaste = (text: string, modes: Pick<Modes, "bracketedPaste">): string => {
  const typed = text.replace(/\r?\n/g, "\r")
  if (!modes.bracketedPaste) return typed
  const inert = typed.replace(/[\x1b\x9b[]+(20[01]~)?/g, (all, marker: string | undefined) =>
    marker ? all.replace(/[\x1b\x9b]/g, "") : all,
  )
  return `\x1b[200~${inert}\x1b[201~`
}
