// When a screen is saved. That takes up to 10 ms, so it is done seldom. Its timer is real, like the output that it follows.

/** The most of a log that the next daemon is to draw, also as a share of the log's cap, which keeps seven eighths. */
const most = { bytes: 12 * 1024 * 1024, share: 0.7 }

/** A flood into a small log is not slowed by more than one save in this time. */
const leastGapMs = 50

/** Past this much, a save is worth a while's wait, since it makes the next daemon's work short. */
const ample = { bytes: 256 * 1024, waitMs: 5000 }

/** Without a log, the screen is all that the next daemon gets. */
const unloggedWaitMs = 1000

export const makeCheckpointPace = (save: () => void, logLimit: () => number | undefined) => {
  let unsaved = 0
  let savedAt = -Infinity
  let timer: { readonly handle: NodeJS.Timeout; readonly dueAt: number } | undefined

  const cancel = (): void => {
    clearTimeout(timer?.handle)
    timer = undefined
  }

  const saveNow = (): void => {
    cancel()
    if (unsaved === 0) return
    unsaved = 0
    save()
    savedAt = performance.now()
  }

  const saveWithin = (millis: number) => {
    const dueAt = performance.now() + millis
    if (millis <= 0) return saveNow()
    if (timer && timer.dueAt <= dueAt + 1) return
    cancel()
    timer = { handle: setTimeout(saveNow, millis).unref(), dueAt }
  }

  return {
    cancel,
    /** Before a hand-over, which many small saves would slow more than they spare the next daemon. */
    saveIfWorthwhile: (): void => void (timer && saveNow()),
    /** The log has grown by so many bytes, and the screen shows them. */
    grew: (bytes: number): void => {
      unsaved += bytes
      const limit = logLimit()
      if (limit === undefined) saveWithin(unloggedWaitMs)
      else if (unsaved >= Math.min(most.bytes, most.share * limit)) saveWithin(savedAt + leastGapMs - performance.now())
      else if (unsaved >= ample.bytes) saveWithin(ample.waitMs)
    },
  }
}
