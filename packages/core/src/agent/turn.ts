import { knowsPrompts } from "./blocks.ts"
import type { Inspection, Reading } from "./inspect.ts"

/** An agent's reply, and where it was read. */
export interface Answer extends Reading {
  /** From the agent's `record`, the reply is the model's own text. From the `screen`, it is that text as drawn. */
  readonly source: "record" | "screen"
  /** The agent's own id for the conversation, if the record tells it. */
  readonly conversation: string | null
}

type Origin = Pick<Answer, "source" | "conversation">
const fromScreen: Origin = { source: "screen", conversation: null }

/** A step in a reply. To follow it, drop `retract` characters from the end of what you have, then add `delta`. */
export interface Update extends Answer {
  readonly delta: string
  /** More than 0 when the agent has redrawn text that was already given, or the record's text takes its place. */
  readonly retract: number
  /** Set in the last update, whose `reply` is whole. */
  readonly done: boolean
}

const sharedLength = (a: string, b: string) => {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return /[\ud800-\udbff]/.test(a.charAt(length - 1)) ? length - 1 : length
}

/** Holds back a last word of under 40 characters, which may be half written, or be moved to the next line. */
const withoutLastWord = (text: string) => text.slice(0, -40) + text.slice(-40).replace(/(?:^|\s+)\S{1,39}$/, "")

/** Turns the readings of one prompt's reply into updates. */
export class Turn {
  readonly #before: Inspection | undefined
  #given = ""
  /** The latest reading, with as much of this turn's reply as has been seen. */
  #seen: Reading = { agent: null, state: "unknown", reply: "" }
  /** The screen has moved on from the previous turn's reply. */
  #begun: boolean
  #worked: boolean

  /** `before` is the screen as it was before the prompt was sent. Without it, the turn is under way already. */
  constructor(before?: Inspection) {
    this.#before = before
    this.#begun = before === undefined
    this.#worked = before === undefined
  }

  get hasWorked(): boolean {
    return this.#worked
  }

  /** Whether the agent has shown that it took the prompt, given its latest reading. */
  isAnswered({ reply, failure, draft }: Inspection): boolean {
    return this.#worked || (this.#begun && !draft && (reply !== "" || failure !== undefined))
  }

  showsOldReply({ reply }: Inspection): boolean {
    return reply === this.#before?.reply
  }

  /** Cuts off the earlier replies, which a profile with no rule for prompts reads as part of this reply. */
  #withoutEarlier(reply: string): string {
    const before = this.#before
    if (!before || knowsPrompts(before.profile)) return reply
    const earlier = `${before.reply}\n\n`
    return reply.startsWith(earlier) ? reply.slice(earlier.length) : reply
  }

  #give({ agent, state }: Reading, reply: string, done: boolean, origin = fromScreen): Update {
    const kept = sharedLength(this.#given, reply)
    const update = {
      agent,
      state,
      reply,
      ...origin,
      delta: reply.slice(kept),
      retract: this.#given.length - kept,
      done,
    }
    this.#given = reply
    return update
  }

  /**
   * The update for this reading, if anything is new. Unless `showsReply` says that the reply is in view from its start,
   * only the state is updated.
   */
  see(reading: Inspection, showsReply = true): Update | undefined {
    const { agent, state, turn } = reading
    // A frame that is half drawn shows less than the one before, and no input box.
    const isKnown = state !== "unknown"
    this.#begun ||= isKnown && (turn !== this.#before?.turn || reading.reply !== this.#before.reply)
    this.#worked ||= state === "working"
    const whole = this.#begun && showsReply ? this.#withoutEarlier(reading.reply) : ""
    const reply = withoutLastWord(whole).trimEnd()
    const isNew = !this.#given.startsWith(reply) && (isKnown || reply.startsWith(this.#given))
    const hasChanged = isKnown && state !== this.#seen.state
    const isMore = whole !== "" && (isKnown || whole.startsWith(this.#given))
    this.#seen = { agent, state: isKnown ? state : this.#seen.state, reply: isMore ? whole : this.#seen.reply }
    if (isNew || hasChanged) return this.#give(reading, isNew ? reply : this.#given, false)
  }

  /** The last update of a turn that failed, with the words that were held back. */
  cutShort(): Update {
    return this.#give(this.#seen, this.#seen.reply, false)
  }

  /** The last update, with the text that the agent has recorded. It is `done` unless the turn has failed. */
  endAs(agent: string, reply: string, conversation: string | null, done: boolean): Update {
    return this.#give({ agent, state: "idle", reply }, reply, done, { source: "record", conversation })
  }

  /** The last update, with the whole reply as it is drawn. */
  end(reading: Reading): Update {
    return this.#give(reading, this.#withoutEarlier(reading.reply), true)
  }
}
