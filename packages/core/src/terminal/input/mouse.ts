import type { Modes } from "../types.ts"

/** The size of a cell in pixels. A session has no pixels, but programs divide by these numbers. */
export const cellPixels = { width: 8, height: 16 }

/** The parts of a mouse report's code. */
const buttonBits = 3
const noButton = 3
const motionBit = 32
const wheelBit = 64

/** What the mouse did. */
interface MouseEvent {
  /** Only `release` changes the report. `code` tells the other actions apart. */
  readonly action: string
  /** xterm's code: the button, plus 4, 8 and 16 for modifiers, 32 for motion and 64 for the wheel. */
  readonly code: number
}

/**
 * The report that a program with `modes` gets for the mouse at its own cell `x`, `y`, as one character for each byte. It
 * is empty if the program did not ask for such events, or if its encoding cannot name the cell.
 */
export const mouseReport = (modes: Modes, { action, code }: MouseEvent, x: number, y: number): string => {
  const released = action === "release"
  const moved = (code & motionBit) !== 0
  const wanted = {
    none: false,
    x10: !released && !moved && code < wheelBit,
    click: !moved,
    drag: !moved || (code & buttonBits) !== noButton,
    any: true,
  }
  if (!wanted[modes.mouse]) return ""
  const button = modes.mouse === "x10" ? code & buttonBits : code
  if (modes.mouseEncoding === "default") {
    const fields = [released ? button | noButton : button, x + 1, y + 1].map((field) => field + 32)
    return fields.some((field) => field > 255) ? "" : `\x1b[M${String.fromCharCode(...fields)}`
  }
  const scale = modes.mouseEncoding === "sgr" ? { width: 1, height: 1 } : cellPixels
  return `\x1b[<${button};${x * scale.width + 1};${y * scale.height + 1}${released ? "m" : "M"}`
}
