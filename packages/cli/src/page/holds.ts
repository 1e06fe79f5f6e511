// After input may have been lost, or its program has been replaced, a session is sent no more until the person has
// looked. A hold lasts through a visit to another session, and through a reload.
const keyOf = (id: string) => `ptyard.hold.${id}`

let onChange = () => {}

export const onHoldChange = (listener: () => void): void => {
  onChange = listener
}

/** Why typing into a session is held, if it is. */
export const holdOf = (id: string): string | undefined => sessionStorage.getItem(keyOf(id)) ?? undefined

export const setHold = (id: string, reason: string | undefined): void => {
  if (reason === undefined) sessionStorage.removeItem(keyOf(id))
  else sessionStorage.setItem(keyOf(id), reason)
  // A hold may begin in the middle of a render.
  queueMicrotask(onChange)
}
