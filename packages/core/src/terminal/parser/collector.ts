/**
 * Joins the tokens that a filter keeps from one chunk. Nothing is copied while those tokens are consecutive bytes of
 * the chunk.
 */
export interface Collector {
  /** Starts on a chunk. */
  open(chunk: Uint8Array): void
  add(data: Uint8Array, start: number, end: number): void
  addControl(code: number): void
  addText(text: string): void
  /** What was added since the last call. It may share memory with the chunk. */
  take(): Uint8Array
}

const nothing = new Uint8Array(0)

export const makeCollector = (): Collector => {
  let chunk: Uint8Array = nothing
  let from = 0
  let to = 0
  let copy = nothing
  let length = 0

  const append = (data: Uint8Array, start: number, end: number) => {
    if (length + end - start > copy.length) {
      const larger = new Uint8Array((length + end - start) * 2)
      larger.set(copy)
      copy = larger
    }
    if (end - start > 32) copy.set(data.subarray(start, end), length)
    else for (let at = start; at < end; at++) copy[length + at - start] = data[at]!
    length += end - start
  }

  const settle = () => {
    append(chunk, from, to)
    from = to
  }

  const add = (data: Uint8Array, start: number, end: number) => {
    if (data === chunk && start === to) to = end
    else {
      settle()
      if (data !== chunk) return append(data, start, end)
      from = start
      to = end
    }
  }

  return {
    open(data) {
      chunk = data
      from = to = 0
    },
    add,
    addControl(code) {
      if (chunk[to] === code) to++
      else add(Uint8Array.of(code), 0, 1)
    },
    addText(text) {
      const bytes = Buffer.from(text)
      add(bytes, 0, bytes.length)
    },
    take() {
      if (length > 0) settle()
      const taken = length > 0 ? copy.subarray(0, length) : chunk.subarray(from, to)
      from = to
      copy = nothing
      length = 0
      return taken
    },
  }
}
