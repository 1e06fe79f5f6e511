import type { Core, XtermBuffer } from "./internals.ts"

/** 128 KiB: large enough for malloc to map it by itself, and so to return it to the system when it is freed. */
const slabWords = 32 * 1024

/**
 * Gives a function that copies small arrays into large shared ones. A thousand rows that are each allocated alone
 * leave holes in the C heap, and the process never shrinks again.
 */
const makeSlabs = (): ((words: Uint32Array) => Uint32Array) => {
  let slab = new Uint32Array(0)
  let used = 0
  return (words) => {
    if (used + words.length > slab.length) {
      slab = new Uint32Array(slabWords)
      used = 0
    }
    slab.set(words, used)
    used += words.length
    return slab.subarray(used - words.length, used)
  }
}

/**
 * Keeps the scrollback's cells in slabs. xterm's resize assumes that a row owns its whole buffer, so rows are copied
 * out of the slabs before a resize.
 */
export const packScrollback = (core: Core) => {
  const intoSlab = makeSlabs()
  let packed: XtermBuffer["lines"] | undefined
  let resizing = false
  return {
    /** Hooks into the list of rows. A reset replaces that list, so call this before each write. */
    attach() {
      const { lines } = core.buffers.normal
      if (lines === packed) return
      packed = lines
      const push = lines.push.bind(lines)
      lines.push = (line) => {
        if (!resizing && lines.length >= 64) line._data = intoSlab(line._data)
        push(line)
      }
    },
    unpackedFor(resize: () => void) {
      const { lines } = core.buffers.normal
      for (let y = 0; y < lines.length; y++) lines.get(y)._data = lines.get(y)._data.slice()
      resizing = true
      resize()
      resizing = false
    },
  }
}
