/** The server sends a message every second. A link that is silent for this long is lost, whatever the browser thinks. */
export const silenceSeconds = 5

/**
 * Calls `onExpiry` when `seconds` have passed since `restart`. It counts ticks, so that time in which the page could hear
 * nothing, such as under a `confirm`, does not count.
 */
export const makeWatchdog = (seconds: number, onExpiry: () => void) => {
  let timer: ReturnType<typeof setInterval> | undefined
  const stop = () => {
    clearInterval(timer)
    timer = undefined
  }
  const restart = () => {
    stop()
    let left = seconds
    timer = setInterval(() => {
      if (--left > 0) return
      stop()
      onExpiry()
    }, 1000)
  }
  return { restart, stop, isRunning: () => timer !== undefined }
}
