import { alternateScreenModes, applySetting, makeSettings, popKitty, resetColors } from "../emulator/settings.ts"
import { linkTo } from "../parser/links.ts"
import { commandOf, makeTokenizer, paramsOf, type Sequence } from "../parser/tokenizer.ts"

export interface ModeTracker {
  /** Follows bytes that were written to the terminal. */
  push(data: Uint8Array): void
  /**
   * The bytes that undo what the pushed bytes changed. The tracker then starts afresh, as if the result had been
   * written.
   */
  restore(): string
  /** Whether the bytes so far end between characters and sequences, so that other output can be inserted. */
  isBetween(): boolean
  title(): string
}

/** Private modes that a terminal has off at a shell's prompt. */
const offByDefault = new Set(
  [
    [1, 5, 45, 66, 67, 69], // cursor keys, reverse video, reverse wrap, keypad, backspace key, side margins
    [9, 1000, 1001, 1002, 1003, 1005, 1006, 1015, 1016], // the mouse
    [12, 1004, 2004, 2026, 2031, 2048, 9001], // blinking, focus, paste, synchronized update, reports, win32 keys
  ].flat(),
)
/** Wrapping, key repeat and the cursor. */
const onByDefault = new Set([7, 8, 25])
/** Keyboard lock, insert and new-line mode. */
const ansiModes = new Set([2, 4, 20])

const ORIGIN = 6
const SO = 0x0e
const SI = 0x0f

/** Watches what is written to a real terminal, to hand it back as it was: nothing is cleared, and the cursor stays. */
export const makeModeTracker = (): ModeTracker => {
  let settings = makeSettings()
  /** The sequences that undo each change. */
  const undo = new Set<string>()
  /** The same as `undo`, for changes whose undoing sends the cursor home. */
  const undoHoming = new Set<string>()
  let enteredBy = 1049
  /** The cursor was saved in origin mode, so restoring the cursor may bring that mode back. */
  let wasOriginSaved = false
  const noteSave = () => {
    wasOriginSaved ||= undoHoming.has("\x1b[?6l")
  }

  const note = (bytes: string, changed: boolean, list = undo) => {
    if (changed) list.add(bytes)
    else list.delete(bytes)
  }

  const privateMode = (mode: number, on: boolean) => {
    if (on && (mode === 1048 || mode === 1049)) noteSave()
    if (offByDefault.has(mode)) note(`\x1b[?${mode}l`, on)
    else if (onByDefault.has(mode)) note(`\x1b[?${mode}h`, !on)
    else if (mode === ORIGIN) note("\x1b[?6l", on, undoHoming)
    else if (on && alternateScreenModes.has(mode) && !settings.alternateScreen) enteredBy = mode
  }

  const csi = (sequence: Sequence) => {
    const { id } = sequence
    if (id === "m") return note("\x1b[0m", true)
    const params = paramsOf(sequence)
    if (id === "?h" || id === "?l") for (const mode of params) privateMode(mode, id === "?h")
    else if (id === "h" || id === "l")
      for (const mode of params) note(`\x1b[${mode}l`, id === "h" && ansiModes.has(mode))
    else if (id === "r") note("\x1b[r", params.some(Boolean), undoHoming)
    else if (id === " q") note("\x1b[0 q", params[0] !== 0)
    else if (id === '"q') note('\x1b[0"q', params[0] === 1)
    else if (id === "s") noteSave()
    else if (id === "g") note(defaultTabs, true, undoHoming)
  }

  const esc = (id: string) => {
    if (id === "=" || id === ">") note("\x1b>", id === "=")
    else if (id === "n" || id === "o") note("\x0f", true)
    else if (id === "7") noteSave()
    else if (id === "H") note(defaultTabs, true, undoHoming)
    // Restoring the cursor can bring back a character set, so one that was ever chosen is always undone.
    else if (/^[()*+][^B]/.test(id)) note(`\x1b${id[0]}B`, true)
  }

  const tokenizer = makeTokenizer({
    text() {},
    control(code) {
      if (code === SO) note(String.fromCharCode(SI), true)
    },
    sequence(sequence) {
      if (sequence.kind === "csi") csi(sequence)
      else if (sequence.kind === "esc") esc(sequence.id)
      else if (sequence.kind === "osc") {
        const { code, text } = commandOf(sequence)
        // Restoring the cursor can bring a link back too.
        if (code === 8) note(linkTo(""), true)
        else if (code === 22) note("\x1b]22;\x1b\\", text !== "")
        else if (code === 9 && text.startsWith("4;")) note("\x1b]9;4;0\x1b\\", !text.startsWith("4;0"))
      }
      applySetting(settings, sequence)
    },
  })

  const restore = () => {
    const [mainFlags, alternateFlags] = settings.kitty
    const popAlternate = popKitty(alternateFlags)
    const bytes = [
      tokenizer.idle() ? "" : "\x18",
      // Each screen has its own kitty flags, which can only be popped while it shows.
      settings.alternateScreen ? `${popAlternate}\x1b[?${enteredBy}l` : "",
      !settings.alternateScreen && popAlternate ? `\x1b[?1049h${popAlternate}\x1b[?1049l` : "",
      popKitty(mainFlags),
      // Restoring the cursor brings back origin mode too, so that is switched off last, at the price of the position.
      [...undoHoming].some((bytes) => bytes !== "\x1b[?6l") ? `\x1b7${[...undoHoming].join("")}\x1b8` : "",
      wasOriginSaved || undoHoming.has("\x1b[?6l") ? "\x1b[?6l\x1b[9999H" : "",
      ...undo,
      settings.modifyOtherKeys ? "\x1b[>4m" : "",
      resetColors(settings),
      "\x1b[23;0t".repeat(settings.titleStack.length),
    ]
    tokenizer.cancel()
    settings = makeSettings()
    undo.clear()
    undoHoming.clear()
    wasOriginSaved = false
    return bytes.join("")
  }

  return { push: tokenizer.push, restore, isBetween: tokenizer.idle, title: () => settings.title }
}

/** The bytes that set a tab stop every eight columns, on a terminal of up to 320 columns. */
const defaultTabs = `\x1b[3g\r${"\x1b[8C\x1bH".repeat(40)}\x1b[0g`
