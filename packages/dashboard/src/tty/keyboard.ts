import { Buffer } from "node:buffer"
import { type Bytes, decode, type Input } from "./input.ts"

/** How long to wait for the rest of an input. Escape must feel instant; a paste's text must never turn into commands. */
const timeouts = { escape: 20, sequence: 500, paste: 5000 }

/** Holds what the terminal sent until the model is ready for it. Times are in milliseconds. */
export const makeKeyboard = () => {
  let bytes: Bytes = ""
  let pasting = false
  let lastAt = 0

  /** When to stop waiting for the rest of an unfinished input. */
  const deadline = (): number | undefined => {
    if (pasting) return lastAt + timeouts.paste
    return bytes === "" ? undefined : lastAt + (bytes === "\x1b" ? timeouts.escape : timeouts.sequence)
  }

  const next = (now: number): Input | undefined => {
    const waited = now >= (deadline() ?? Infinity)
    if (pasting && waited && bytes === "") bytes = "\x1b[201~"
    const [input, length] = decode(bytes, { pasting, waited }) ?? []
    if (input === undefined) return undefined
    bytes = bytes.slice(length)
    pasting = input.kind === "paste-start" || input.kind === "paste"
    return input
  }

  return {
    deadline,
    push(data: Uint8Array, now: number): void {
      bytes += Buffer.from(data).toString("latin1")
      lastAt = now
    },
    next,
    /** Drops every whole input that waits. The rest of a paste is still read as a paste. */
    skip(now: number): void {
      while (next(now) !== undefined) continue
    },
    /**
     * Takes the next key if it passes `test`, which also sees Alt with a key as the one key that it is. A lone Escape is
     * seen only if `now` is past its deadline.
     */
    takeIf(test: (key: Uint8Array) => boolean, now = 0): boolean {
      const [input] = decode(bytes, { pasting, waited: now >= (deadline() ?? Infinity) }) ?? []
      if (input?.kind !== "key") return false
      const raw = input.name === "Esc" ? bytes.slice(0, 2) : input.raw
      if (!test(Buffer.from(raw, "latin1"))) return false
      bytes = bytes.slice(raw.length)
      return true
    },
    /** Whether a Ctrl-C is among the waiting bytes. */
    interrupted: (): boolean => bytes.includes("\x03"),
    /** Removes and returns all the bytes that are waiting. */
    drain(): Uint8Array {
      const rest = Buffer.from(bytes, "latin1")
      bytes = ""
      return rest
    },
  }
}
