import * as Effect from "effect/Effect"
import { WaitFailed } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { ScreenState } from "../domain/screen.ts"
import { Sessions } from "../domain/sessions.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { printable } from "../text/printable.ts"
import { shellWord } from "../text/shell.ts"
import { formatDuration } from "../text/units.ts"
import { withPatterns } from "../wait/pattern-errors.ts"
import { titleState } from "./follow.ts"
import { inspect, type Inspection } from "./inspect.ts"
import { pageOf } from "./page.ts"
import type { Profile } from "./profile.ts"

/** The time between two polls of the screen. */
export const pollMs = 100

/** What one poll of an agent's session found. */
export interface Observation {
  /** What the screen says. The `state` is overridden if the agent has reported that it is working or blocked. */
  readonly reading: Inspection
  readonly info: Info
  readonly screen: ScreenState
  /** For how many milliseconds the screen has read the same. */
  readonly steady: number
}

const withActivity = (reading: Inspection, { activity }: Info, { title }: ScreenState): Inspection => {
  if (reading.dialog || !activity || activity.source === "screen") return reading
  // The session looks at a title only after a pause, so what it has made of the title may be out of date.
  if (activity.source === "title" && reading.profile && titleState(reading.profile, title) === "idle") return reading
  if (activity.state === "working") return { ...reading, state: "working" }
  if (activity.state !== "blocked") return reading
  const dialog = { kind: activity.kind ?? "question", question: activity.message ?? "see its screen" }
  return { ...reading, state: "approval", dialog }
}

const dialogMessages = {
  permission: "is asking for an approval, which only you can give",
  question: "is waiting for a choice, which only you can make",
  auth: "needs you to sign in",
}

/** Watches the agent in a session for one exchange, which may take `timeout` milliseconds. */
export const makeObserver = Effect.fnUntraced(function* (
  target: string,
  known: ReadonlyArray<Profile>,
  timeout: number,
) {
  const sessions = yield* Sessions
  const { id, name, run } = yield* sessions.get({ id: target })
  const started = yield* monotonicNow
  let profiles = known
  let [last, since] = ["", started]

  const fail = Effect.fnUntraced(function* (
    reason: WaitFailed["reason"],
    what: string,
    exitCode: number | null = null,
  ) {
    const { text: screen } = yield* sessions.screen({ id })
    return yield* new WaitFailed({ id, reason, exitCode, screen, message: `"${name}" ${printable(what)}` })
  })

  const timedOut = (goal: string) => fail("timeout", `timed out after ${formatDuration(timeout)}, before ${goal}`)

  const poll = Effect.gen(function* () {
    const screen = yield* sessions.screen({ id, scrollback: true })
    const info = yield* sessions.get({ id })
    const reading = yield* withPatterns(() => withActivity(inspect(pageOf(screen), profiles), info, screen))
    const now = yield* monotonicNow
    const { state, turn, reply, draft, tail } = reading
    const current = [state, turn, reply, draft, state === "idle" && tail, info.cols, info.rows].join("\0")
    if (current !== last) {
      last = current
      since = now
    }
    return { reading, info, screen, steady: now - since } satisfies Observation
  })

  /** Fails if the agent has exited, or time has run out. */
  const checkAlive = Effect.fnUntraced(function* ({ info }: Observation, goal: string) {
    if (info.status === "exited" || info.run > Math.max(run, 1))
      yield* fail("exited", `exited before ${goal}`, info.exitCode)
    if ((yield* monotonicNow) - started >= timeout) yield* timedOut(goal)
  })

  return {
    sessions,
    id,
    /** The session's name, as a word for a shell. */
    quotedName: shellWord(name),
    poll,
    fail,
    timedOut,
    checkAlive,

    /** Polls until `isMet`, or for `maxWait` milliseconds, and gives the last observation. */
    pollUntil: Effect.fnUntraced(function* (goal: string, isMet: (seen: Observation) => boolean, maxWait = Infinity) {
      const deadline = (yield* monotonicNow) + maxWait
      for (;;) {
        const seen = yield* poll
        if (seen.info.status === "running" && isMet(seen)) return seen
        yield* checkAlive(seen, goal)
        if ((yield* monotonicNow) >= deadline) return seen
        yield* Effect.sleep(pollMs)
      }
    }),

    /** Fails at a dialog. `advice` says how to go on once it has been answered. */
    refuseDialog: ({ reading: { dialog } }: Observation, advice: string) =>
      dialog
        ? fail("failed", `${dialogMessages[dialog.kind]}: ${dialog.question} (answer it, then ${advice})`)
        : Effect.void,

    /** Reads with this profile only from now on, since a reply may well quote another agent's signs. */
    pinProfile: (profile: Profile | undefined): void => {
      if (profile) profiles = [profile]
    },

    /** Makes the next poll count `steady` from 0. */
    restartClock: (): void => {
      last = ""
    },
  }
})

export type Observer = Effect.Success<ReturnType<typeof makeObserver>>
