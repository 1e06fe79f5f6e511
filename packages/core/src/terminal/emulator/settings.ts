import { commandOf, paramsOf, type Sequence } from "../parser/tokenizer.ts"

/** What a program has changed in its terminal beside the grid, as far as the grid's emulator does not keep it. */
export interface Settings {
  alternateScreen: boolean
  /** The stacks of kitty keyboard flags, of the main and of the alternate screen. The first entry was never pushed. */
  readonly kitty: readonly [Array<number>, Array<number>]
  modifyOtherKeys: number
  /** The members of `passedModes` that are on. */
  readonly modes: Set<number>
  /** Colour specifications by what they set: `4;N` for the palette, `10` to `19` for text, background and so on. */
  readonly colors: Map<string, string>
  title: string
  readonly titleStack: Array<string>
}

export const makeSettings = (): Settings => ({
  alternateScreen: false,
  kitty: [[0], [0]],
  modifyOtherKeys: 0,
  modes: new Set(),
  colors: new Map(),
  title: "",
  titleStack: [],
})

/** Titles and notifications are cut to this many characters. */
const maxTitleLength = 1024
const maxStackDepth = 16

export const alternateScreenModes: ReadonlySet<number> = new Set([47, 1047, 1049])

/** Modes that only matter to a viewer's terminal: reverse video, the backspace key, and two older mouse encodings. */
const passedModes = [5, 67, 1005, 1015]

export const kittyStack = (settings: Settings): Array<number> => settings.kitty[settings.alternateScreen ? 1 : 0]

/**
 * Text from an escape string, shortened and without controls. The result is a copy, so it does not keep a huge string
 * alive.
 */
export const shortText = (text: string): string =>
  Array.from(text.slice(0, maxTitleLength * 2).replace(/\p{Cc}/gu, ""))
    .slice(0, maxTitleLength)
    .join("")

/** The colours that an OSC string sets or asks for, as pairs of key and specification. */
export const colorsOf = (code: number, text: string): Array<readonly [string, string]> => {
  if (code !== 4 && !(code >= 10 && code <= 19)) return []
  const parts = text.split(";", code === 4 ? 512 : 20 - code)
  if (code !== 4) return parts.map((spec, index) => [`${code + index}`, spec])
  return parts.flatMap((slot, index) =>
    index % 2 === 0 && /^\d+$/.test(slot) && Number(slot) < 256 ? [[`4;${Number(slot)}`, parts[index + 1] ?? ""]] : [],
  )
}

const applyOsc = (settings: Settings, sequence: Sequence) => {
  const { code, text } = commandOf(sequence)
  if (code === 0 || code === 2) settings.title = shortText(text)
  else if (code >= 110 && code <= 119) settings.colors.delete(`${code - 100}`)
  else if (code === 104) {
    const slots = text === "" ? [...settings.colors.keys()] : text.split(";", 256).map((slot) => `4;${Number(slot)}`)
    for (const key of slots) if (key.startsWith("4;")) settings.colors.delete(key)
  } else {
    for (const [key, spec] of colorsOf(code, text)) {
      if (/^[\w#:/. ]{1,64}$/.test(spec)) settings.colors.set(key, shortText(spec))
    }
  }
}

const applyCsi = (settings: Settings, sequence: Sequence) => {
  const params = paramsOf(sequence)
  const [first, second = 0] = params
  const stack = kittyStack(settings)
  switch (sequence.id) {
    case "?h":
    case "?l":
      if (params.some((mode) => alternateScreenModes.has(mode))) settings.alternateScreen = sequence.id === "?h"
      for (const mode of passedModes)
        if (params.includes(mode)) settings.modes[sequence.id === "?h" ? "add" : "delete"](mode)
      return
    case ">u":
      stack.push(first & 31)
      if (stack.length > maxStackDepth) stack.splice(1, 1)
      return
    case "<u":
      if ((first || 1) >= stack.length) stack[0] = 0
      stack.length = Math.max(1, stack.length - (first || 1))
      return
    case "=u": {
      const flags = stack.pop() ?? 0
      stack.push((second === 2 ? flags | first : second === 3 ? flags & ~first : first) & 31)
      return
    }
    case ">m":
    case ">n":
      if (first === 4 || sequence.end - sequence.start === 4) settings.modifyOtherKeys = Math.min(second, 3)
      return
    case "t":
      if (second === 1) return
      if (first === 22) {
        settings.titleStack.push(settings.title)
        if (settings.titleStack.length > maxStackDepth) settings.titleStack.shift()
      }
      if (first === 23) settings.title = settings.titleStack.pop() ?? settings.title
  }
}

const settingIds = new Set(["?h", "?l", ">u", "<u", "=u", ">m", ">n", "t"])

/** Follows one sequence of the output. */
export const applySetting = (settings: Settings, sequence: Sequence): void => {
  if (sequence.kind === "osc") applyOsc(settings, sequence)
  else if (sequence.kind === "csi" && settingIds.has(sequence.id)) applyCsi(settings, sequence)
  else if (sequence.kind === "esc" && sequence.id === "c") {
    settings.alternateScreen = false
    settings.modifyOtherKeys = 0
    settings.modes.clear()
    for (const stack of settings.kitty) stack.splice(0, stack.length, 0)
  }
}

/** The bytes that build a stack of kitty flags on a terminal whose stack is empty. */
export const pushKitty = ([base, ...pushed]: ReadonlyArray<number>): string =>
  (base ? `\x1b[=${base}u` : "") + pushed.map((flags) => `\x1b[>${flags}u`).join("")

/** The bytes that undo a stack of kitty flags, and leave alone what the terminal had on it before. */
export const popKitty = ([base, ...pushed]: ReadonlyArray<number>): string =>
  (pushed.length > 0 ? `\x1b[<${pushed.length}u` : "") + (base ? "\x1b[=0u" : "")

/** The bytes that undo the colours. */
export const resetColors = ({ colors }: Settings): string =>
  [...colors.keys()].map((key) => `\x1b]${key.startsWith("4;") ? `10${key}` : `1${key}`}\x1b\\`).join("")
