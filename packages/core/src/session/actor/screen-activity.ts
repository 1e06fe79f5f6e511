// What a program's title and screen say that it is doing.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import {
  AgentFollower,
  profileOfTitle,
  type SavedFollower,
  type AgentObservation,
  agentObservationOf,
} from "../../agent/follow.ts"
import { inspect, withinProfileBudget } from "../../agent/inspect.ts"
import { pageOf } from "../../agent/page.ts"
import type { Profile } from "../../agent/profile.ts"
import { profiles as builtIn } from "../../agent/profiles.ts"
import type { Activity } from "../../domain/info.ts"
import { PatternError } from "../../wait/pattern.ts"
import { findQuestion, isAboutSecret } from "../../wait/question.ts"
import type { SessionView } from "../../wait/subject.ts"

/** The profiles by which coding agents are recognised on a screen. */
export interface ProfileSource {
  current(): ReadonlyArray<Profile>
  /** The current profiles have run out of time, and must not be given again. */
  giveUp(why: string): void
}

/** The profiles by which sessions know coding agents. The daemon adds the user's. */
export const AgentProfiles = Context.Reference<ProfileSource>("@ptyard/core/AgentProfiles", {
  defaultValue: () => ({ current: () => builtIn, giveUp: () => {} }),
})

/** A screen counts once the output has paused for this long. */
const pauseMs = 250

/** Output that never pauses may be a spinner beside a question: the screen is then read once in this many `pauseMs`. */
const pausesPerLook = 4

/** More output than this between two looks is a flood, which is not searched for a question. */
const floodBytes = 256 * 1024

/**
 * Calls `look` whenever the screen is worth a look, that is, a search for an agent or a question. `since` is where the
 * output ended a pause ago. A quiet session has no timer.
 */
export const scheduleLooks = Effect.fnUntraced(function* (view: SessionView, look: (since: number) => void) {
  for (let seen = view.buffer.runStart; ;) {
    yield* view.until(() => view.buffer.end > seen)
    for (let pauses = 1; view.buffer.end > seen; pauses++) {
      seen = view.buffer.end
      yield* Effect.sleep(pauseMs)
      if (view.buffer.end === seen || pauses % pausesPerLook === 0) look(seen)
    }
  }
})

/** What a look found: a coding agent, or else a question. */
export interface ScreenFinding {
  readonly activity: Activity
  readonly agent?: string
}

/** What cannot be found again by a look at the screen. */
export interface SavedScreenActivity {
  readonly follower: SavedFollower
  readonly answeredAt: number
}

const keyOf = (found: ScreenFinding | undefined) => found && `${found.activity.state} ${found.activity.message}`

export const makeScreenActivity = (view: SessionView, profiles: ProfileSource) => {
  const follower = new AgentFollower()
  let finding: ScreenFinding | undefined
  let lastLook: { readonly offset: number; readonly key?: string | undefined } = { offset: 0 }
  /** Output before this offset is older than the last input, or is its echo. */
  let answeredAt = 0
  /** The question that the last input has left open. */
  let answering: ScreenFinding | undefined

  const question = (lines: ReadonlyArray<string>): ScreenFinding | undefined => {
    const { screen, info, buffer } = view
    const printed = buffer.end - Math.max(answeredAt, buffer.runStart)
    const { alternateScreen } = screen.modes()
    const open = answering === finding ? (answering?.activity.message ?? undefined) : undefined
    const cursor = screen.cursor()
    const message = findQuestion({ lines, cols: info.cols, cursor, alternateScreen, printed, answering: open })
    if (message === undefined) return undefined
    const kind = isAboutSecret(message) ? "auth" : "question"
    return { activity: { state: "blocked", kind, message, progress: null, source: "screen" } }
  }

  const findWith = (known: ReadonlyArray<Profile>): AgentObservation | ScreenFinding | undefined => {
    const { screen } = view
    const [lines, title] = [screen.lines(), screen.title()]
    // Colours are slow to read, and matter only on an agent's screen.
    const plain = inspect(pageOf(lines.join("\n")), known)
    const seen = plain.profile ? inspect(pageOf(screen.read()), known) : plain
    const observation = withinProfileBudget(known, () => {
      if (seen.profile) return agentObservationOf(seen.profile, title, seen)
      const profile = profileOfTitle(known, title)
      // A tall dialog can push all of an agent's signs off the screen, while its title says that it is ready.
      const dialog = profile && inspect(pageOf(lines.join("\n")), [profile]).dialog
      return profile && agentObservationOf(profile, title, { ...seen, dialog })
    })
    // What an agent says may end in a question mark, but an agent waits only at a dialog.
    const mayAsk = !seen.profile || (seen.state === "unknown" && observation?.activity.state !== "working")
    return mayAsk ? (question(lines) ?? observation) : observation
  }

  const find = () => {
    try {
      return findWith(profiles.current())
    } catch (error) {
      if (!(error instanceof PatternError)) throw error
      profiles.giveUp(error.message)
      return findWith(builtIn)
    }
  }

  const accept = (found: AgentObservation | ScreenFinding | undefined) => {
    if (found && "tail" in found) {
      finding = { agent: found.agent, activity: follower.see(found) }
      return
    }
    follower.hidden()
    if (keyOf(found) !== keyOf(finding)) finding = found
  }

  return {
    finding: (): ScreenFinding | undefined => finding,

    save: (): SavedScreenActivity => ({ follower: follower.save(), answeredAt }),

    restore: (saved: SavedScreenActivity): void => {
      follower.restore(saved.follower)
      answeredAt = saved.answeredAt
    },

    /** While the output goes on, a frame may be half drawn, so most findings count only if the look before agrees. */
    look: (since: number): void => {
      const { end } = view.buffer
      const paused = end === since
      const found = paused || end - lastLook.offset <= floodBytes || finding?.agent ? find() : undefined
      const isSure = found ? found.activity.state === "working" : finding?.agent === undefined
      if (paused || isSure || keyOf(found) === lastLook.key) accept(found)
      lastLook = { offset: end, key: paused ? "" : keyOf(found) }
    },

    /** Looks at once if an agent's turn may have ended since the last look, so that its end is not taken for the next turn's. */
    catchUp: (): void => {
      if (!follower.isBusy || lastLook.offset === view.buffer.end) return
      const found = find()
      if (found) accept(found)
      lastLook = { offset: view.buffer.end, key: "" }
    },

    /** Input has come that cannot have answered a question, though its echo may follow the question. */
    leftOpen: (): void => {
      answering = finding?.activity.state === "blocked" && finding.agent === undefined ? finding : undefined
    },

    typed: (length: number, submits: boolean): void => {
      answering = undefined
      answeredAt = view.buffer.end + (submits ? 0 : length)
      if (submits) follower.submitted()
      if (submits && finding?.agent === undefined) finding = undefined
    },

    /** The program that was on the screen has ended. */
    forget: (): void => accept(undefined),

    /** The program has said something newer than the last look. If it is still blocked, the next look will tell. */
    outdated: (): void => {
      if (finding?.activity.state === "blocked") finding = undefined
    },
  }
}
