import type { ExitStatus } from "../domain/info.ts"
import type { LogRecord, OutputChunk } from "../domain/output.ts"
import type { ByteRing } from "./byte-ring.ts"

/** Something that happened between two bytes of output. */
export interface Milestone {
  readonly offset: number
  readonly record: Extract<LogRecord, { _tag: "Start" | "Resize" | "Exit" }>
  /** For the start of a later run: the bytes that draw the restart mark on a viewer's terminal. */
  readonly mark?: Uint8Array | undefined
  readonly status?: ExitStatus
}

/** A reader's place: the next byte, and the number of the next milestone. */
export interface Cursor {
  offset: number
  milestone: number
}

/** A silent program that restarts or is resized for ever must not grow the list for ever. */
const maxMilestones = 4096

/** How many chunks a reader takes at once. Over a slow link each take costs a round trip. */
const chunksPerTake = 16

/** The starts, resizes and exits among the bytes that the ring still has. */
export class Timeline {
  #milestones: Array<Milestone> = []
  #dropped = 0

  /** The number that the next milestone will get. */
  get count(): number {
    return this.#dropped + this.#milestones.length
  }

  add(milestone: Milestone): void {
    if (this.#milestones.push(milestone) > maxMilestones) this.#drop()
  }

  trim(oldest: number): void {
    while ((this.#milestones[0]?.offset ?? Infinity) < oldest) this.#drop()
  }

  #drop() {
    this.#milestones.shift()
    this.#dropped++
  }

  /** A cursor at `offset`, before the milestones there. */
  cursorAt(offset: number): Cursor {
    const index = this.#milestones.findIndex((each) => each.offset >= offset)
    return { offset, milestone: index < 0 ? this.count : this.#dropped + index }
  }

  hasMore(ring: ByteRing, cursor: Cursor): boolean {
    return cursor.offset < ring.end || cursor.milestone < this.count
  }

  /** The next chunks and milestones, in order. Replay and live output are this one loop, so there is no seam. */
  take(ring: ByteRing, cursor: Cursor): Array<OutputChunk | Milestone> {
    const taken: Array<OutputChunk | Milestone> = []
    cursor.offset = Math.max(cursor.offset, ring.oldest)
    cursor.milestone = Math.max(cursor.milestone, this.#dropped)
    while (taken.length < chunksPerTake && this.hasMore(ring, cursor)) {
      const next = this.#milestones[cursor.milestone - this.#dropped]
      if (next && next.offset <= cursor.offset) {
        taken.push(next)
        cursor.milestone++
      } else {
        const data = ring.read(cursor.offset, next?.offset)
        taken.push({ offset: cursor.offset, data })
        cursor.offset += data.length
      }
    }
    return taken
  }
}
