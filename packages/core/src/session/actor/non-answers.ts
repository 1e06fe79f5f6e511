// Input that cannot be the answer to a program's question.
import type { Terminal } from "../../pty/host.ts"

/** Line feed, Enter, Ctrl-C, Ctrl-D, Ctrl-Z and Ctrl-\, by which a program that reads lines gets a line or a signal. */
const reachProgram = new Set([0x0a, 0x0d, 0x03, 0x04, 0x1a, 0x1c])

/** Whether input only says that a terminal's window has gained or lost the focus. */
export const isFocusReport = (data: Uint8Array): boolean =>
  data[0] === 0x1b && data.length <= 6 && /^(?:\x1b\[[IO])+$/.test(String.fromCharCode(...data))

/** Whether the kernel keeps input in an unfinished line, so that the program has not seen it. */
export const staysInLine = (data: Uint8Array, terminal: Pick<Terminal, "lineModeNow">): boolean =>
  !data.some((byte) => reachProgram.has(byte)) && terminal.lineModeNow()?.canonical === true
