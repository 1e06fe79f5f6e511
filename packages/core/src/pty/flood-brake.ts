/** How long after a key someone is taken to be typing. */
const typingMs = 1000

/** What floods may print meanwhile, all together. Faster floods keep two cores busy, which delays each echo. */
const bytesPerMs = 16_000

/** A smaller batch is no flood. */
const floodBatchBytes = 2048

let typed: { readonly into: FloodBrake; readonly at: number } | undefined
/** When the floods will have used up what they were allowed. */
let paidUntil = 0

/** Slows the floods of other sessions while someone types into one. Each session has its own. */
export interface FloodBrake {
  onInput(now: number): void
  /** The time before which the session's next batch must wait, after one of this many bytes. */
  afterBatch(bytes: number, now: number): number
}

export const makeFloodBrake = (): FloodBrake => {
  const brake: FloodBrake = {
    onInput: (now) => void (typed = { into: brake, at: now }),
    afterBatch: (bytes, now) => {
      if (bytes < floodBatchBytes || !typed || typed.into === brake || now - typed.at > typingMs) return now
      return (paidUntil = Math.max(paidUntil, now) + bytes / bytesPerMs)
    },
  }
  return brake
}
