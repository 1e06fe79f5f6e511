import { textWidth } from "@ptyard/core/internal/width"

/**
 * The offset in `text` at which the prefix `start` ends, ignoring white space. Undefined if `text` does not begin with
 * `start`.
 */
const endOfPrefix = (start: string, text: string): number | undefined => {
  const characters = text.matchAll(/\S/gu)
  let end = 0
  for (const [character] of start.matchAll(/\S/gu)) {
    const { value } = characters.next()
    if (value?.[0] !== character) return undefined
    end = value.index + character.length
  }
  return end
}

/**
 * What to print of a growing reply, after `printed`. Printed text cannot be taken back: lines that were only broken
 * differently stay as they are, and text that was rewritten is printed again from the start of its line.
 */
export const continuationOf = (printed: string, reply: string): string => {
  const end = endOfPrefix(printed, reply)
  if (end !== undefined) return reply.slice(end)
  let shared = 0
  while (shared < printed.length && printed[shared] === reply[shared]) shared++
  return `\n${reply.slice(reply.slice(0, shared).lastIndexOf("\n") + 1)}`
}

/**
 * What to print to put the model's own text in the place of the preview that was `printed`. A preview that has partly
 * scrolled away cannot be erased, so the text then follows it. The model's control characters never reach the terminal.
 */
export const replacementOf = (printed: string, reply: string, size: { columns: number; rows: number }): string => {
  const text = reply.replace(/\r\n/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "\ufffd")
  if (text.startsWith(printed)) return text.slice(printed.length)
  const heights = printed.split("\n").map((line) => Math.max(1, Math.ceil(textWidth(line) / size.columns)))
  const rows = heights.reduce((sum, height) => sum + height)
  return rows <= size.rows ? `\r${"\x1b[A".repeat(rows - 1)}\x1b[J${text}` : `\n\n${text}`
}
