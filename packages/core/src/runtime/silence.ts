/**
 * Calls `onSilence` after `millis` of real time, unless the returned function is called first. Input that has arrived by
 * then is handled before, so a stall of this process does not pass for the silence of another.
 */
export const afterSilence = (millis: number, onSilence: () => void): (() => void) => {
  let lastLook: NodeJS.Immediate | undefined
  const timer = setTimeout(() => {
    lastLook = setImmediate(onSilence)
  }, millis)
  return () => {
    clearTimeout(timer)
    clearImmediate(lastLook)
  }
}
