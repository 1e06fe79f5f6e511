import type { AttachMessage } from "../domain/output.ts"

export const maxFrameBytes = 64 * 1024

/**
 * Abandons a sequence that the gap cut short, and makes the terminal as fresh as a snapshot needs it. The reset of
 * xterm.js leaves a hidden cursor hidden.
 */
const reset = "\x18\x1bc\x1b[?25h"

/** Cuts text into frames of valid UTF-8, between characters. */
export const framesOf = (text: string): Array<Buffer> => {
  const bytes = Buffer.from(text)
  const frames: Array<Buffer> = []
  for (let start = 0; start < bytes.length;) {
    let end = Math.min(start + maxFrameBytes, bytes.length)
    while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--
    frames.push(bytes.subarray(start, end))
    start = end
  }
  return frames
}

/** Turns a viewer's messages into text frames. Bytes that are not UTF-8 become U+FFFD. */
export const makeFramer = (): ((messages: ReadonlyArray<AttachMessage>) => Array<Buffer>) => {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true })
  const textOf = (message: AttachMessage) => {
    if (message._tag === "Exit") return decoder.decode()
    const before = message._tag === "Snapshot" && message.gap ? decoder.decode() + reset : ""
    return before + decoder.decode(message.data, { stream: true })
  }
  return (messages) => framesOf(messages.map(textOf).join(""))
}
