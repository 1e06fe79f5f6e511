// Counts a run's input in memory that outlives this process, which may be killed between any two instructions. Input
// that has to wait is kept in the keeper's notes. docs/internals/keeper.md has the layout.
import { writeSync } from "node:fs"
import type { InputOrigin } from "../../domain/requests.ts"
import type { Terminal } from "../../pty/host.ts"
import type { InputChunk, InputJournal } from "../../pty/input-queue.ts"

/** The size of the shared counts. */
export const inputCountsBytes = 4096

/** The counts as doubles. The first eight bytes are the integer that counts all bytes written. */
const at = { isWriting: 1, nextSlot: 2, slots: 3 }

/** A slot has a typist, its offsets less their positions in the run, and the offset after its latest chunk. */
const slot = { typist: 0, shift: 1, end: 2, length: 3 }
const slotCount = Math.floor((inputCountsBytes / 8 - at.slots) / slot.length)

const notePrefix = "input.2."

interface ChunkNote {
  readonly base64: string
  readonly origin?: InputOrigin | undefined
}

/** Writes to a descriptor, and has the kernel itself add the count to `total[0]`. It throws as `writeSync` does. */
export type CountedWrite = (fd: number, data: Uint8Array, total: BigInt64Array) => number

interface Options {
  /** All zeros, or as an earlier daemon has left it. */
  readonly memory: Buffer
  /** The run's notes, if an earlier daemon has begun it. */
  readonly notes: ReadonlyMap<string, unknown> | undefined
  readonly note: Terminal["note"]
  readonly confirm: InputJournal["confirm"]
  /** Without `countedWrite`, a death during a write leaves in doubt how much was written. */
  readonly countedWrite: CountedWrite | undefined
}

const chunksIn = (notes: ReadonlyMap<string, unknown>): Array<InputChunk> =>
  [...notes]
    .filter(([key]) => key.startsWith(notePrefix))
    .map(([key, value]) => {
      const { base64, origin } = value as ChunkNote
      return { data: Buffer.from(base64, "base64"), position: Number(key.slice(notePrefix.length)), origin }
    })
    .sort((a, b) => a.position - b.position)

/** `hasLostInput` says that input which had been acknowledged was dropped, since it is not known where to go on. */
export const openInputJournal = (options: Options): InputJournal & { readonly hasLostInput: boolean } => {
  const { memory, notes, note, confirm, countedWrite } = options
  const total = new BigInt64Array(memory.buffer, memory.byteOffset, 1)
  const counts = new Float64Array(memory.buffer, memory.byteOffset, inputCountsBytes / 8)
  /** Where each typist's slot begins. */
  const slots = new Map<number, number>()
  const forget = (position: number) => note(`${notePrefix}${position}`)

  const recover = (kept: ReadonlyArray<InputChunk>) => {
    const position = Number(total[0])
    const isInDoubt = counts[at.isWriting] === 1
    const typists = new Map<number, number>()
    for (let index = 0; index < slotCount; index++) {
      const start = at.slots + index * slot.length
      const [typist = 0, shift = 0, end = 0] = counts.subarray(start)
      if (typist === 0) continue
      const written = isInDoubt && position + shift < end ? NaN : Math.min(end, position + shift)
      // Another typist's bytes may come next, which must not count as the rest of this chunk.
      counts[start + slot.end] = written
      slots.set(typist, start)
      typists.set(typist, written)
    }
    const unwritten = kept.filter((chunk) => chunk.position + chunk.data.length > position)
    const chunks = isInDoubt ? [] : unwritten
    for (const chunk of kept) if (!chunks.includes(chunk)) forget(chunk.position)
    counts[at.isWriting] = 0
    return { position, chunks, typists, hasLostInput: chunks.length < unwritten.length }
  }

  const takeSlot = (typist: number) => {
    const index = counts[at.nextSlot] ?? 0
    counts[at.nextSlot] = (index + 1) % slotCount
    const start = at.slots + index * slot.length
    slots.delete(counts[start + slot.typist] ?? 0)
    counts[start + slot.typist] = 0
    slots.set(typist, start)
    return start
  }

  /** After each store, the lesser of `end` and `total + shift` is still the count of the typist's bytes. */
  const expect = ({ data, position }: InputChunk, { typist, offset }: InputOrigin) => {
    const start = slots.get(typist) ?? takeSlot(typist)
    counts[start + slot.shift] = offset - position
    counts[start + slot.end] = offset + data.length
    counts[start + slot.typist] = typist
  }

  const writeThenCount: CountedWrite = (fd, data) => {
    counts[at.isWriting] = 1
    try {
      const written = writeSync(fd, data)
      total[0]! += BigInt(written)
      return written
    } finally {
      counts[at.isWriting] = 0
    }
  }

  const { hasLostInput, ...recovered } = notes
    ? recover(chunksIn(notes))
    : { position: 0, chunks: [], typists: new Map(), hasLostInput: false }

  return {
    recovered,
    hasLostInput,
    write: (fd, chunk) => {
      if (chunk.origin) expect(chunk, chunk.origin)
      return (countedWrite ?? writeThenCount)(fd, chunk.data, total)
    },
    keep: ({ data, position, origin }) =>
      note(`${notePrefix}${position}`, { base64: Buffer.from(data).toString("base64"), origin } satisfies ChunkNote),
    forget,
    confirm,
  }
}
