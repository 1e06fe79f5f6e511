import type { Modes } from "@ptyard/core"

/** The key modes of a terminal that no program has changed. */
export const plainKeys = { applicationCursor: false, kittyKeyboard: 0, modifyOtherKeys: 0 }

const flag = (mode: number, on: boolean) => `\x1b[?${mode}${on ? "h" : "l"}`

/**
 * The sequences that make the real terminal send keys as a program with `modes` expects them, given that it is now set
 * up for `before`. Undefined stands for the dashboard itself. Pastes stay bracketed and the mouse stays in SGR, because
 * the dashboard translates both.
 */
export const mirror = (before: Modes | undefined, modes: Modes | undefined): string => {
  const change = <A>(read: (each: Modes) => A, off: A, write: (value: A) => string) => {
    const value = modes === undefined ? off : read(modes)
    return value === (before === undefined ? off : read(before)) ? "" : write(value)
  }
  return [
    change(
      (each) => each.applicationCursor,
      false,
      (on) => flag(1, on),
    ),
    change(
      (each) => each.applicationKeypad,
      false,
      (on) => (on ? "\x1b=" : "\x1b>"),
    ),
    change(
      (each) => each.focusEvents,
      false,
      (on) => flag(1004, on),
    ),
    change(
      (each) => each.mouse === "any",
      false,
      (on) => (on ? flag(1003, true) : flag(1003, false) + flag(1002, true)),
    ),
    change(
      (each) => each.modifyOtherKeys,
      0,
      (level) => (level === 0 ? "\x1b[>4m" : `\x1b[>4;${level}m`),
    ),
    change(
      (each) => each.kittyKeyboard,
      0,
      (flags) => (before?.kittyKeyboard ? "\x1b[<u" : "") + (flags ? `\x1b[>${flags}u` : ""),
    ),
  ].join("")
}

/**
 * Sets the terminal up for the dashboard: the alternate screen, no autowrap, bracketed paste, and the mouse with drags,
 * in SGR.
 */
export const setupSequence = "\x1b[?1049h\x1b[?7l\x1b[?25l\x1b[?2004h\x1b[?1002h\x1b[?1006h"

/** Undoes `setupSequence`, and the colours and cursor shape that drawing has left. */
export const restoreSequence = "\x1b[?1006l\x1b[?1002l\x1b[?2004l\x1b[m\x1b[0 q\x1b[?7h\x1b[?1049l\x1b[?25h"
