// Decides when a screen is saved. A save takes up to 10 ms, so saves are rare. The timer here runs on real time, as a
// program's output does.

/**
 * The most of a log that the next daemon is to draw: in bytes, and as a share of the log's cap. A log that has reached its
 * cap keeps seven eighths of that.
 */
const maxUnsaved = { bytes: 12 * 1024 * 1024, share: 0.7 }

/** A flood into a small log is not slowed by more than one save in this time. */
const minGapMs = 50

/** With this many unsaved bytes, a save follows within `waitMs`, since it makes the next daemon's work short. */
const worthSaving = { bytes: 256 * 1024, waitMs: 5000 }

/** Without a log, the screen is all that the next daemon gets. */
const unloggedWaitMs = 1000

export const makeCheckpointSchedule = (save: () => void, logLimit: () => number | undefined) => {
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
    /** Saves now if a save is scheduled. Saving every small change would slow a hand-over more than it would help. */
    saveIfWorthwhile: (): void => {
      if (timer) saveNow()
    },
    /** The log has grown by so many bytes, and the screen shows them. */
    grew: (bytes: number): void => {
      unsaved += bytes
      const limit = logLimit()
      if (limit === undefined) saveWithin(unloggedWaitMs)
      else if (unsaved >= Math.min(maxUnsaved.bytes, maxUnsaved.share * limit))
        saveWithin(savedAt + minGapMs - performance.now())
      else if (unsaved >= worthSaving.bytes) saveWithin(worthSaving.waitMs)
    },
  }
}
