import type { Inspection, Reading } from "./read.ts"

/** A step in a reply. To follow it, drop `retract` characters from the end of what you have, then add `delta`. */
export interface Update extends Reading {
  readonly delta: string
  /** More than 0 only when the agent has redrawn text that was already given. */
  readonly retract: number
  /** Set in the last update, whose `reply` is whole. */
  readonly done: boolean
}

/** How many lines must agree for two views of a transcript to be laid over each other. */
const overlap = 40

/** Puts back the lines that have left the scrollback between one view of a transcript and the next. */
export const stitch = (earlier: ReadonlyArray<string>, later: ReadonlyArray<string>): ReadonlyArray<string> => {
  // The first line may be the end of one that wrapped.
  const head = later.slice(1, overlap + 1)
  if (head.length < overlap) return later
  const from = Math.max(0, earlier.length - later.length - overlap)
  const at = earlier.findIndex((_, y) => y > from && head.every((line, n) => earlier[y + n] === line))
  return at < 0 ? later : [...earlier.slice(0, at), ...later.slice(1)]
}

const sharedLength = (a: string, b: string) => {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return /[\ud800-\udbff]/.test(a.charAt(length - 1)) ? length - 1 : length
}

/** The last word may be half written, or be moved to the next line. Text without blanks is not held back for long. */
const withoutLastWord = (text: string) => text.slice(0, -40) + text.slice(-40).replace(/(?:^|\s+)\S{1,39}$/, "")

/** Follows one prompt and its reply, from the screen as it was before the prompt was sent. */
export class Turn {
  readonly #before: Inspection
  #given = ""
  #state: Reading["state"] | undefined
  /** The screen has moved on from the reply before. */
  #begun = false
  #worked = false

  constructor(before: Inspection) {
    this.#before = before
  }

  /** Whether the agent has shown that it took the prompt, given its latest reading. */
  isAnswered(reading: Inspection): boolean {
    return this.#worked || (this.#begun && reading.reply !== "")
  }

  #note({ state, turn, reply }: Inspection): void {
    this.#begun ||= state !== "unknown" && (turn !== this.#before.turn || reply !== this.#before.reply)
    this.#worked ||= state === "working"
  }

  #give({ agent, state }: Reading, reply: string, done: boolean): Update {
    const kept = sharedLength(this.#given, reply)
    const update = { agent, state, reply, delta: reply.slice(kept), retract: this.#given.length - kept, done }
    this.#given = reply
    this.#state = state
    return update
  }

  /** What is new in this reading, if anything is. */
  see(reading: Inspection): Update | undefined {
    this.#note(reading)
    const reply = this.#begun ? withoutLastWord(reading.reply).trimEnd() : ""
    // A frame that is half drawn shows less than the one before, and no input box.
    const isKnown = reading.state !== "unknown"
    const isNew = !this.#given.startsWith(reply) && (isKnown || reply.startsWith(this.#given))
    if (isNew || (isKnown && reading.state !== this.#state))
      return this.#give(reading, isNew ? reply : this.#given, false)
  }

  /** The last update. Unless it is `done`, the turn was cut short. */
  end(reading: Inspection, done: boolean): Update {
    this.#note(reading)
    const isOwn = this.#begun || (done && this.#worked)
    return this.#give(reading, isOwn && (done || reading.reply !== "") ? reading.reply : this.#given, done)
  }
}
