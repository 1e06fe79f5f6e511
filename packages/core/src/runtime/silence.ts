/**
 * Calls `onSilence` after `millis` of real time, unless the returned function is called first. Input that has arrived by
 * then is handled first, so that a stall of this process is not mistaken for the silence of another process.
 */
export const afterSilence = (millis: number, onSilence: () => void): (() => void) => {
  let afterPendingInput: NodeJS.Immediate | undefined
  const timer = setTimeout(() => {
    afterPendingInput = setImmediate(onSilence)
  }, millis)
  return () => {
    clearTimeout(timer)
    clearImmediate(afterPendingInput)
  }
}
