import type { Activity } from "../domain/info.ts"
import { find } from "./blocks.ts"
import type { Inspection } from "./inspect.ts"
import type { Profile } from "./profile.ts"

/** One observation of a session that may show an agent. */
export interface AgentObservation {
  readonly agent: string
  readonly activity: Activity
  /** The end of the transcript, whatever the width that it is wrapped to. */
  readonly tail: string
  /** The transcript ends in something that the agent said, and nothing waits in the input box. */
  readonly hasAnswered: boolean
  readonly isInterrupted: boolean
}

/** What a window title says of an agent's state, if anything. */
export const titleState = ({ titles }: Profile, title: string) =>
  (["blocked", "working", "idle"] as const).find((state) => find(titles?.[state], title))

/** The profile that knows a window title, for an agent whose screen is not recognised. */
export const profileOfTitle = (profiles: ReadonlyArray<Profile>, title: string): Profile | undefined =>
  profiles.find((profile) => titleState(profile, title))

/** What an agent's title and screen say. A title can say that all is well while a dialog or an error shows. */
export const agentObservationOf = (profile: Profile, title: string, seen: Inspection): AgentObservation | undefined => {
  const { dialog, failure } = seen
  const titled = titleState(profile, title)
  const shown = dialog ? "blocked" : seen.state === "working" || seen.state === "idle" ? seen.state : undefined
  const either = (["blocked", "working", "idle"] as const).find((state) => state === titled || state === shown)
  if (!either) return undefined
  const error = either === "idle" && failure?.kind === "error" ? failure.message : undefined
  const state = error === undefined ? either : "error"
  return {
    agent: profile.name,
    activity: {
      state,
      kind: state === "blocked" ? (dialog?.kind ?? "question") : null,
      message: dialog?.question ?? error ?? null,
      progress: null,
      source: state === titled ? "title" : "screen",
    },
    tail: seen.tail.replace(/\s/g, "").slice(-200),
    hasAnswered: seen.showsEnd && !seen.draft && (seen.prompt === undefined || seen.reply !== ""),
    isInterrupted: failure?.kind === "interrupted",
  }
}

/** A follower's state as JSON. */
export type SavedFollower = ReturnType<AgentFollower["save"]>

/** Follows an agent that reports nothing. Its screen looks the same when it is done as when it is idle. */
export class AgentFollower {
  #last: AgentObservation | undefined
  /** The transcript's end when Enter was pressed at the input box, until the agent is seen to work or to finish. */
  #submittedAt: string | undefined
  /**
   * The transcript's end when Enter was pressed at a dialog. It tells that dialog from an identical one that follows.
   */
  #answeredAt: string | undefined
  #isInTurn = false
  #wasHidden = false

  /** Whether a turn may be under way, whose end the next observation would find. */
  get isBusy(): boolean {
    return this.#isInTurn || this.#submittedAt !== undefined
  }

  save() {
    return { last: this.#last, submittedAt: this.#submittedAt, answeredAt: this.#answeredAt, isInTurn: this.#isInTurn }
  }

  restore(saved: SavedFollower): void {
    this.#last = saved.last
    this.#submittedAt = saved.submittedAt
    this.#answeredAt = saved.answeredAt
    this.#isInTurn = saved.isInTurn
  }

  submitted(): void {
    if (this.#last?.activity.state === "blocked") this.#answeredAt = this.#last.tail
    else this.#submittedAt = this.#last?.tail
  }

  /** Records that the agent is not on screen: it has quit, or it is between two frames. */
  hidden(): void {
    this.#wasHidden = true
  }

  /**
   * Takes in an observation, and gives the agent's activity. That is the same object for as long as nothing has
   * happened.
   */
  see(now: AgentObservation): Activity {
    const last = this.#last?.agent === now.agent ? this.#last : undefined
    const { state } = now.activity
    // A short turn can begin and end between two observations.
    const hasMoved = this.#submittedAt !== undefined && this.#submittedAt !== now.tail
    const hasEnded = last !== undefined && !now.isInterrupted && (this.#isInTurn || (hasMoved && now.hasAnswered))
    const staysDone = last?.activity.state === "done" && !hasMoved && (!this.#wasHidden || last.tail === now.tail)
    const next: Activity =
      state === "idle" && (hasEnded || staysDone) ? { ...now.activity, state: "done" } : now.activity
    const isAgain = state === "blocked" ? (this.#answeredAt ?? now.tail) !== now.tail : hasMoved
    const isSame = !isAgain && last?.activity.state === next.state && last.activity.message === next.message
    if (!isSame) this.#answeredAt = undefined
    if (state === "working" || (!isSame && next.state !== "idle" && state !== "blocked")) this.#submittedAt = undefined
    this.#isInTurn = state === "working" || (state === "blocked" && this.#isInTurn)
    this.#wasHidden = false
    this.#last = { ...now, activity: isSame ? last.activity : next }
    return this.#last.activity
  }
}
