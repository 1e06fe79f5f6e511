// Detects silent retries. An agent that retries a broken stream without saying so leaves the broken half before its
// reply.
import type { Inspection } from "./inspect.ts"

/** How much of a reply's opening must come again, and how many attempts an agent makes at most. */
const [openingLength, maxAttempts] = [40, 6]

/** Whether a reply breaks off in mid-sentence, and then says the same again and goes on. */
export const hasFalseStart = (reply: string): boolean => {
  const text = reply.replace(/\s/g, "")
  const broken = text.slice(0, Math.max(0, text.indexOf(text.slice(0, openingLength), openingLength)))
  if (!/[\p{L}\p{N},-]$/u.test(broken)) return false
  let attempts = 1
  while (text.startsWith(broken, attempts * broken.length)) attempts++
  return attempts > 1 && attempts <= maxAttempts && text.length > attempts * broken.length
}

/** An agent may draw the text before a pause late, so a pause on the screen counts from this share of the real one. */
const shownShare = 0.8

/**
 * Matches text that continues a sentence, and hardly ever opens a reply: a lower-case letter, or closing punctuation.
 */
const midSentence = /^[\p{Ll}\p{Terminal_Punctuation}\p{Pe}\p{Pf}]/u

/**
 * Watches a reply as it is written. A retry shows as a pause, followed within the same message by text that could be
 * the start of a new reply.
 */
export class RetryDetector {
  /** The last words before such a pause, once there has been one. */
  brokenAt: string | undefined
  /** The last reading, its time, and the earliest time since which its reply can have stood still. */
  #last: { readonly reading: Inspection; readonly time: number; readonly stillSince: number } | undefined

  /** A pause counts as the longest that it can have been, so that late polls on a busy machine do not hide it. */
  see(reading: Inspection, time: number): void {
    if (reading.state === "unknown") return
    const last = this.#last
    const stillSince = last?.reading.reply === reading.reply ? last.stillSince : (last?.time ?? time)
    this.#last = { reading, time, stillSince }
    const pauseMs = reading.profile?.silentRetryMs
    if (!last || pauseMs === undefined || time - last.stillSince < shownShare * pauseMs) return
    const { state, reply, messages } = last.reading
    const [before, now] = [reply.replace(/\s/g, ""), reading.reply.replace(/\s/g, "")]
    const goesOn = state === "working" && before !== "" && messages === reading.messages && now.startsWith(before)
    const added = now.slice(before.length)
    if (goesOn && added !== "" && !midSentence.test(added)) this.brokenAt ??= reply.slice(-40).replace(/\s+/g, " ")
  }
}
