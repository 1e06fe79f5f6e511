import { setImmediate as nextTurn } from "node:timers/promises"

/** How long the event loop is kept from keys and output at a time. */
const sliceMs = 2

/** Collects what a generator gives, and lets the event loop turn between short slices of its work. */
export const inSlices = async <A>(items: Iterable<A>): Promise<Array<A>> => {
  const all: Array<A> = []
  let sliceEnd = performance.now() + sliceMs
  for (const item of items) {
    all.push(item)
    if (performance.now() < sliceEnd) continue
    await nextTurn()
    sliceEnd = performance.now() + sliceMs
  }
  return all
}
