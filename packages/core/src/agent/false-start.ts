// An agent that retries a cut stream without a word leaves the broken half before its reply. These are the signs.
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

/** Looks are too far apart to see all of a pause, so this share of it counts for the whole. */
const seenShare = 0.6

/** What goes on with a sentence, and hardly ever opens a reply: a small letter, or punctuation that ends something. */
const midSentence = /^[\p{Ll}\p{Terminal_Punctuation}\p{Pe}\p{Pf}]/u

/** Watches a reply form. A retry shows as a pause, after which the same message goes on as a new one could start. */
export class RetryWatch {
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
