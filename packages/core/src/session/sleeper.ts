/** A screen that nobody has written or read for this long is packed away. */
const sleepAfterMs = 5000

/** With more screens awake than this, the idle ones go sooner: the allocator never returns what their peak took. */
const crowd = 16

/** Packing and unpacking cost some 20 ms, so a screen that was needed again soon is given longer the next time. */
const patience = { firstMs: 50, mostMs: 60_000, factor: 4, soonMs: 15_000 }

const awake = new Set<{ isIdle(now: number): boolean; sleep(): void }>()

/** Decides when a screen sleeps. `touch` must precede each use of it. */
export const makeSleeper = (pack: () => void) => {
  let patienceMs = patience.firstMs
  let touchedAt = 0
  let sleptAt = -Infinity
  let timer: NodeJS.Timeout | undefined

  const cancel = () => {
    clearTimeout(timer)
    timer = undefined
    awake.delete(self)
  }
  const self = {
    isIdle: (now: number) => now - touchedAt > patienceMs,
    sleep: () => {
      cancel()
      sleptAt = performance.now()
      pack()
    },
  }

  const touch = () => {
    touchedAt = performance.now()
    if (timer) return void timer.refresh()
    const soon = touchedAt - sleptAt < patience.soonMs
    patienceMs = soon ? Math.min(patienceMs * patience.factor, patience.mostMs) : patience.firstMs
    // Two for each that wakes, so that a crowd thins out without one long pause.
    const idle = awake.size < crowd ? [] : Array.from(awake).filter((other) => other.isIdle(touchedAt))
    for (const other of idle.slice(0, 2)) other.sleep()
    awake.add(self)
    timer = setTimeout(self.sleep, Math.max(sleepAfterMs, patienceMs)).unref()
  }

  return { touch, cancel }
}
