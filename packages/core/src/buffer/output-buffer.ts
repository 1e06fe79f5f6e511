import * as Context from "effect/Context"
import type { ExitStatus } from "../domain/info.ts"
import type { LogRecord, OutputChunk } from "../domain/output.ts"
import { bufferBytes, ByteRing } from "./byte-ring.ts"

/** Something that happened between two bytes of output. */
export interface Milestone {
  readonly offset: number
  readonly record: Extract<LogRecord, { _tag: "Start" | "Resize" | "Exit" }>
  /** For the start of a later run: the bytes that draw the "restarted" rule on a viewer's terminal. */
  readonly restartBanner?: Uint8Array | undefined
  readonly status?: ExitStatus
}

/**
 * A cursor into the buffer that advances as it is read. Replay and live output are the same loop, so nothing is lost or
 * repeated between them.
 */
export interface Reader {
  /** The offset of the next byte, and the number of the next milestone. */
  readonly place: { readonly offset: number; readonly milestone: number }
  hasMore(): boolean
  /** The next chunks and milestones, in order. */
  take(): Array<OutputChunk | Milestone>
  /** Lets go of the output that a lossless reader holds. */
  release(): void
}

/**
 * Set by a reader in the same process that is done with each chunk before it pulls again. Such a reader gets views
 * instead of copies. Collecting the copies is the larger part of what it costs to follow a flood.
 */
export const BorrowsChunks = Context.Reference<boolean>("@ptyard/core/BorrowsChunks", { defaultValue: () => false })

/** The buffer without the methods that change its content. */
export type BufferView = Omit<OutputBuffer, "append" | "addMilestone">

/** A silent program that restarts or is resized for ever must not grow the list for ever. */
const maxMilestones = 4096

/** How many chunks a reader takes at once. Over a slow link each take costs a round trip. */
const chunksPerTake = 16

/**
 * The most output that is kept for a stalled lossless reader. A running program is held back long before this. Only the
 * last bytes of run after run, which cannot be refused, can add up to this much.
 */
const maxHeldBytes = 64 * 1024 * 1024

/**
 * A session's newest output, with the starts, resizes and exits among it. Each lossless reader has a hold: an offset
 * from which on the output is kept.
 */
export class OutputBuffer {
  readonly #ring: ByteRing
  readonly #milestones: Array<Milestone> = []
  #droppedMilestones = 0
  #runStart: number
  #hasRunStart: boolean
  readonly #holds = new Set<{ readonly offset: number }>()
  readonly #initialHold = { offset: 0 }
  readonly #onRoom: () => void

  /** `onRoom` is called when a hold has advanced or ended. With `hold`, nothing is dropped until `claim` is called. */
  constructor(onRoom: () => void, { offset = 0, hold = false } = {}) {
    this.#ring = new ByteRing(offset)
    this.#runStart = offset
    this.#hasRunStart = offset === 0
    this.#onRoom = onRoom
    if (hold) this.#holds.add(this.#initialHold)
  }

  /** The offset after the last byte. */
  get end(): number {
    return this.#ring.end
  }

  /** Where a new reader starts. */
  get start(): number {
    return this.#ring.start
  }

  /** The first byte that can still be read, which is before `start` while a reader holds on to it. */
  get oldest(): number {
    return this.#ring.oldest
  }

  /** The offset at which the current or last run began. */
  get runStart(): number {
    return this.#runStart
  }

  /** False for a buffer that was rebuilt from the middle of a run. Its `runStart` is then only where it begins. */
  get hasRunStart(): boolean {
    return this.#hasRunStart
  }

  get #milestoneCount(): number {
    return this.#droppedMilestones + this.#milestones.length
  }

  #slowest(): number {
    let offset = this.end
    for (const hold of this.#holds) offset = Math.min(offset, hold.offset)
    return offset
  }

  #dropMilestone(): void {
    this.#milestones.shift()
    this.#droppedMilestones++
  }

  /** False while a lossless reader is a whole buffer behind. */
  hasRoom(): boolean {
    return this.end - this.#slowest() < bufferBytes
  }

  append(data: Uint8Array): void {
    this.#ring.append(data)
    this.#ring.trim(Math.max(this.#slowest(), this.end - maxHeldBytes))
    while ((this.#milestones[0]?.offset ?? Infinity) < this.oldest) this.#dropMilestone()
  }

  addMilestone(milestone: Omit<Milestone, "offset">): void {
    if (milestone.record._tag === "Start") {
      this.#runStart = this.end
      this.#hasRunStart = true
    }
    this.#milestones.push({ ...milestone, offset: this.end })
    if (this.#milestones.length > maxMilestones) this.#dropMilestone()
  }

  /** A copy of up to 64 KiB from `offset`. */
  read(offset: number): Uint8Array {
    return this.#ring.read(offset)
  }

  /** A copy of the bytes between two offsets, as far as the buffer still has them. */
  slice(from: number, to: number): Uint8Array {
    const parts: Array<Uint8Array> = []
    for (let at = Math.max(from, this.oldest); at < Math.min(to, this.end); at += parts.at(-1)!.length)
      parts.push(this.#ring.read(at, to))
    return Buffer.concat(parts)
  }

  /** Ends the hold that the buffer was made with, and says from where the caller can read. */
  claim(): number {
    if (!this.#holds.delete(this.#initialHold)) return this.start
    this.#onRoom()
    return this.oldest
  }

  /**
   * A reader of the output and milestones from `offset` on; by default, of what is yet to come. A `lossless` reader
   * must be released. If it also `borrows`, it gets no copies: its chunks are valid until its next `take`.
   */
  reader(offset?: number, { lossless = false, borrows = false } = {}): Reader {
    const index = this.#milestones.findIndex((each) => each.offset >= (offset ?? Infinity))
    const place = {
      offset: offset ?? this.end,
      milestone: index < 0 ? this.#milestoneCount : this.#droppedMilestones + index,
    }
    const hold = borrows ? { offset: place.offset } : place
    if (lossless) this.#holds.add(hold)
    const hasMore = () => place.offset < this.end || place.milestone < this.#milestoneCount

    const take = () => {
      const taken: Array<OutputChunk | Milestone> = []
      hold.offset = place.offset = Math.max(place.offset, this.oldest)
      place.milestone = Math.max(place.milestone, this.#droppedMilestones)
      while (taken.length < chunksPerTake && hasMore()) {
        const next = this.#milestones[place.milestone - this.#droppedMilestones]
        if (next && next.offset <= place.offset) {
          taken.push(next)
          place.milestone++
        } else {
          const data = this.#ring[borrows ? "peek" : "read"](place.offset, next?.offset)
          taken.push({ offset: place.offset, data })
          place.offset += data.length
        }
      }
      if (lossless) this.#onRoom()
      return taken
    }
    const release = () => {
      if (this.#holds.delete(hold)) this.#onRoom()
    }
    return { place, hasMore, take, release }
  }
}
