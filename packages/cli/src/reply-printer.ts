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
