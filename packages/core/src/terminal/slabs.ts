/** 128 KiB: large enough for malloc to map it by itself, and so to return it to the system when it is freed. */
const slabWords = 32 * 1024

/**
 * Gives a function that copies small arrays into large shared ones. A thousand rows that are each allocated alone
 * leave holes in the C heap, and the process never shrinks again.
 */
export const makeSlabs = (): ((words: Uint32Array) => Uint32Array) => {
  let slab = new Uint32Array(0)
  let used = 0
  return (words) => {
    if (used + words.length > slab.length) [slab, used] = [new Uint32Array(slabWords), 0]
    slab.set(words, used)
    return slab.subarray(used, (used += words.length))
  }
}
