// Decides whether a run can take some input whole, and which part of it is new.
import { InvalidRequest, SessionExited, Unreachable } from "../../domain/errors.ts"
import type { Info } from "../../domain/info.ts"
import type { Terminal } from "../../pty/host.ts"
import type { Input } from "./messages.ts"

/** While a terminal reads lines, the kernel silently drops what a line has beyond this. */
export const maxLineBytes = process.platform === "darwin" ? 1023 : 4095

/** A shorter line is counted whatever the terminal's mode is, since asking for that would delay each key's echo. */
const shortLineBytes = 64

/** Line feed, Enter, and the keys that send or wipe a line: Ctrl-C, Ctrl-D, Ctrl-U, Ctrl-Z and Ctrl-\. */
const lineEnds = new Set([0x0a, 0x0d, 0x03, 0x04, 0x15, 0x1a, 0x1c])
const backspace = 0x7f

/** For input that follows `begun` bytes of an unfinished line: its longest line, and the length of the line left open. */
const measureLines = (begun: number, data: Uint8Array) => {
  let [open, longest] = [begun, 0]
  for (const byte of data) {
    if (byte < 0x20 && lineEnds.has(byte)) open = 0
    else if (byte === backspace) open = Math.max(0, open - 1)
    else longest = Math.max(longest, ++open)
  }
  return { open, longest }
}

export const exitedError = ({ id, name, status, exitCode }: Info): SessionExited => {
  const ending = exitCode === null ? "has ended" : `has exited with code ${exitCode}`
  const what = status === "pending" ? "has not started yet" : ending
  return new SessionExited({ id, message: `session "${name}" ${what}` })
}

export const restartedError = ({ id, name }: Info): SessionExited =>
  new SessionExited({ id, message: `session "${name}" was restarted before all the keys were pressed` })

/** The part of some input that is to be typed, and the length of the line that it leaves open. */
interface Admitted extends Pick<Input, "data" | "origin"> {
  readonly lineBytes: number
}

export const admit = (
  input: Input,
  info: Info,
  terminal: Pick<Terminal, "typedBy" | "lineModeNow">,
  lineBytes: number,
): Admitted | SessionExited | InvalidRequest | Unreachable => {
  if (input.run !== info.run) return restartedError(info)

  const { typist, offset = 0 } = input.origin ?? {}
  const received = typist === undefined ? 0 : terminal.typedBy(typist)
  if (Number.isNaN(received)) {
    const message = `the daemon died while it typed into "${info.name}", so some keys may have arrived all the same`
    return new InvalidRequest({ message })
  }
  // The typist then sends its keys again, from the first that was not acknowledged.
  if (offset > received) return new Unreachable({ message: `earlier keys for "${info.name}" are missing` })
  const data = input.data.subarray(received - offset)
  const origin = typist === undefined ? undefined : { typist, offset: received }

  const { open, longest } = measureLines(lineBytes, data)
  const tooLong = Math.max(longest, input.longestLine ?? 0)
  const isLineMode = input.isLineMode ?? (tooLong < shortLineBytes || terminal.lineModeNow()?.canonical)
  if (!isLineMode) return { data, origin, lineBytes: 0 }
  if (tooLong <= maxLineBytes) return { data, origin, lineBytes: open }
  const limit = `while its terminal reads lines, a line has at most ${maxLineBytes} bytes`
  return new InvalidRequest({ message: `cannot type a line of ${tooLong} bytes into "${info.name}": ${limit}` })
}
