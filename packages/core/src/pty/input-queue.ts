import type { InputOrigin } from "../domain/requests.ts"

/** Some input that the terminal has not taken. `position` counts all input to the run before it. */
export interface InputChunk {
  readonly data: Uint8Array
  readonly position: number
  readonly origin?: InputOrigin | undefined
}

/** Where input is accounted for outside this process, so that the next daemon goes on with exactly the next byte. */
export interface InputJournal {
  /** What an earlier daemon has left. `typists` has how many bytes of each typist were written, or NaN if that is not known. */
  readonly recovered: {
    readonly position: number
    readonly chunks: ReadonlyArray<InputChunk>
    readonly typists: ReadonlyMap<number, number>
  }
  /** Writes what the terminal takes of a chunk, and counts it. It throws as `writeSync` does. */
  write(fd: number, chunk: InputChunk): number
  /** Keeps a chunk that has to wait, until `forget` is given its position. */
  keep(chunk: InputChunk): void
  forget(position: number): void
  /** Resolves once all that was kept is out of this process. */
  confirm(): Promise<void>
}

/** Input on its way to a program that may be slow to read it. */
interface InputQueue {
  push(data: Uint8Array, origin?: InputOrigin): void
  /** The bytes that the terminal has not yet taken. */
  pending(): number
  /** How many bytes of a typist have been pushed. NaN if a crash has left that in doubt. */
  typedBy(typist: number): number
  /** Calls back once all that was pushed would outlive this process, as far as any input can. */
  whenSafe(callback: () => void): void
  /** Drops what is left, so that it can never reach a later owner of the descriptor. */
  close(): void
}

/** A full terminal gives no signal when it has room again, so we retry: soon at first, then at next to no cost. */
const firstRetryMs = 1
const lastRetryMs = 32

/** How many typists are remembered. A typist who has been forgotten is told that keys may be lost, and begins anew. */
const maxTypists = 1000

/** What is left of a chunk once `written` bytes of it have been written. */
const restOf = ({ data, position, origin }: InputChunk, written: number): InputChunk => ({
  data: data.subarray(written),
  position: position + written,
  origin: origin && { typist: origin.typist, offset: origin.offset + written },
})

/** `write` takes what it can and returns the count. `onProgress` follows each retry that moved something. */
export const makeInputQueue = (
  write: (chunk: InputChunk) => number,
  onProgress: () => void,
  journal?: InputJournal,
): InputQueue => {
  /** Each chunk as it was pushed, and what is left of it. */
  const waiting: Array<{ readonly position: number; rest: InputChunk }> = []
  const typists = new Map(journal?.recovered.typists)
  let written = journal?.recovered.position ?? 0
  let end = written
  let retryMs = firstRetryMs
  let timer: NodeJS.Timeout | undefined
  let closed = false

  const retryLater = () => {
    timer = waiting.length === 0 ? undefined : setTimeout(retry, retryMs)
  }

  const retry = () => {
    const before = written
    let done = 0
    for (const entry of waiting) {
      for (let taken = 1; taken > 0 && entry.rest.data.length > 0; written += taken) {
        taken = write(entry.rest)
        entry.rest = restOf(entry.rest, taken)
      }
      if (entry.rest.data.length > 0) break
      journal?.forget(entry.position)
      done++
    }
    waiting.splice(0, done)
    retryMs = written > before ? firstRetryMs : Math.min(2 * retryMs, lastRetryMs)
    retryLater()
    if (written > before) onProgress()
  }

  const count = ({ data, position, origin }: InputChunk) => {
    end = position + data.length
    if (!origin) return
    typists.delete(origin.typist)
    typists.set(origin.typist, origin.offset + data.length)
    if (typists.size > maxTypists) typists.delete(typists.keys().next().value!)
  }

  for (const chunk of journal?.recovered.chunks ?? []) {
    count(chunk)
    waiting.push({ position: chunk.position, rest: restOf(chunk, Math.max(0, written - chunk.position)) })
  }
  retryLater()

  return {
    push: (data, origin) => {
      if (closed || data.length === 0) return
      const chunk = { data, position: end, origin }
      count(chunk)
      const taken = waiting.length === 0 ? write(chunk) : 0
      written += taken
      if (taken === data.length) return
      const rest = restOf(chunk, taken)
      journal?.keep(rest)
      waiting.push({ position: rest.position, rest })
      if (timer !== undefined) return
      retryMs = firstRetryMs
      retryLater()
    },
    pending: () => end - written,
    typedBy: (typist) => typists.get(typist) ?? 0,
    whenSafe: (callback) => {
      if (journal && waiting.length > 0) journal.confirm().then(callback, callback)
      else callback()
    },
    close: () => {
      closed = true
      clearTimeout(timer)
      waiting.length = 0
      written = end
    },
  }
}
