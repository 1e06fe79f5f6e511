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

/** Polls are too far apart to measure all of a pause, so a pause counts once this share of it has been seen. */
const seenShare = 0.6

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
  #last: { readonly reading: Inspection; readonly steady: number } | undefined

  /** `steady` is for how many milliseconds the screen has read the same. */
  see(reading: Inspection, steady: number): void {
    if (reading.state === "unknown") return
    const last = this.#last
    this.#last = { reading, steady }
    const pauseMs = reading.profile?.silentRetryMs
    if (!last || pauseMs === undefined || last.steady < seenShare * pauseMs) return
    const { state, reply, messages } = last.reading
    const [before, now] = [reply.replace(/\s/g, ""), reading.reply.replace(/\s/g, "")]
    const goesOn = state === "working" && before !== "" && messages === reading.messages && now.startsWith(before)
    const added = now.slice(before.length)
    if (goesOn && added !== "" && !midSentence.test(added)) this.brokenAt ??= reply.slice(-40).replace(/\s+/g, " ")
  }
}
