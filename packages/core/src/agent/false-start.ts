/** How much of a reply's opening must come again, and how many attempts an agent makes at most. */
const [openingLength, maxAttempts] = [40, 6]

/**
 * Whether a reply breaks off in mid-sentence, and then says the same again and goes on. An agent that retries a cut
 * stream without a word leaves that behind. A retry that the model words differently cannot be told from a reply.
 */
export const hasFalseStart = (reply: string): boolean => {
  const text = reply.replace(/\s/g, "")
  const broken = text.slice(0, Math.max(0, text.indexOf(text.slice(0, openingLength), openingLength)))
  if (!/[\p{L}\p{N},-]$/u.test(broken)) return false
  let attempts = 1
  while (text.startsWith(broken, attempts * broken.length)) attempts++
  return attempts > 1 && attempts <= maxAttempts && text.length > attempts * broken.length
}
