/** How much output a session keeps. */
export const bufferBytes = 2 * 1024 * 1024

/** The largest chunk that a reader is given, and the size of the ring's blocks. */
export const chunkBytes = 64 * 1024

/**
 * The newest output of a session, addressed by absolute offset. The ring is a list of blocks, so a quiet session holds
 * little memory. The oldest block is reused for the newest output, so a flood makes no garbage, whose collection would
 * delay keys.
 */
export class ByteRing {
  #blocks: Array<Uint8Array> = []
  #dropped: Array<Uint8Array> = []
  /** The offset of the first block, and of the byte after the last one written. */
  #base: number
  #end: number

  constructor(offset = 0) {
    this.#base = this.#end = offset
  }

  get end(): number {
    return this.#end
  }

  /** Where a new reader starts. */
  get start(): number {
    return Math.max(this.#base, this.#end - bufferBytes)
  }

  /** The first byte that can still be read, which is before `start` while a reader holds on to it. */
  get oldest(): number {
    return this.#base
  }

  append(data: Uint8Array): void {
    for (let done = 0; done < data.length;) {
      const used = (this.#end - this.#base) % chunkBytes
      const piece = data.subarray(done, done + chunkBytes - used)
      let block = used === 0 ? undefined : this.#blocks.pop()
      if (block === undefined || block.length < used + piece.length) {
        // The first block grows by doubling. A session that has filled its first block gets full-size blocks from then
        // on.
        const size = this.#blocks.length > 0 ? chunkBytes : Math.min(chunkBytes, 2 * (used + piece.length))
        const grown = this.#dropped.pop() ?? Buffer.allocUnsafeSlow(size)
        if (block) grown.set(block.subarray(0, used))
        block = grown
      }
      block.set(piece, used)
      this.#blocks.push(block)
      this.#end += piece.length
      done += piece.length
    }
  }

  /** Drops what is older than both `start` and `keepFrom`. */
  trim(keepFrom: number): void {
    while (this.#base + chunkBytes <= Math.min(keepFrom, this.#end - bufferBytes)) {
      const block = this.#blocks.shift()
      if (block && this.#dropped.length < 2) this.#dropped.push(block)
      this.#base += chunkBytes
    }
  }

  /** A copy of what `peek` gives. */
  read(offset: number, limit?: number): Uint8Array {
    return Buffer.from(this.peek(offset, limit))
  }

  /**
   * Up to `chunkBytes` from `offset`, stopping before `limit`. The result is empty only if that range is. It is a view
   * of the ring's own bytes, which are overwritten once they have been trimmed.
   */
  peek(offset: number, limit = this.#end): Uint8Array {
    const block = this.#blocks[Math.floor((offset - this.#base) / chunkBytes)]
    if (block === undefined) return new Uint8Array()
    const from = (offset - this.#base) % chunkBytes
    return block.subarray(from, from + Math.max(0, Math.min(limit, this.#end) - offset))
  }
}
