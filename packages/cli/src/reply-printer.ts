/** The offset in `text` after as many characters that are not blank as `start` has, if those are the same. */
const endOf = (start: string, text: string): number | undefined => {
  const marks = text.matchAll(/\S/gu)
  let end = 0
  for (const [mark] of start.matchAll(/\S/gu)) {
    const { value } = marks.next()
    if (value?.[0] !== mark) return undefined
    end = value.index + mark.length
  }
  return end
}

/**
 * What to print of a growing reply, after `printed`. That cannot be taken back: lines that were only broken
 * differently stay as they are, and text that was rewritten is printed again from the start of its line.
 */
export const continuationOf = (printed: string, reply: string): string => {
  const end = endOf(printed, reply)
  if (end !== undefined) return reply.slice(end)
  let shared = 0
  while (shared < printed.length && printed[shared] === reply[shared]) shared++
  return `\n${reply.slice(reply.slice(0, shared).lastIndexOf("\n") + 1)}`
}
