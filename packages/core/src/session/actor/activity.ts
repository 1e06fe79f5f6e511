// Decides what a run is doing: by its supervisor's word that it is broken, or else by what it reports, or else by its
// title and its screen, or else by its shell's marks.
import type { Activity, ActivityState } from "../../domain/info.ts"
import { makeShellActivity } from "../../shell/activity.ts"
import { type SavedRecords, StatusRecords } from "../../terminal/status/records.ts"
import type { Report } from "../../terminal/status/report.ts"
import type { SessionView } from "../../wait/subject.ts"
import { makeScreenActivity, type ProfileSource, type SavedScreenActivity } from "./screen-activity.ts"

/** A new state is announced at once, this many times a second. The rest of a storm waits for the next look. */
const statesPerSecond = 8

/** A new message or figure is announced no sooner than this after the last announcement. */
const detailMs = 250

/** A change of activity, for the session's info and attention. */
export interface Announcement {
  readonly activity: Activity | null
  /** The program has just entered this state. One that only comes back into view, as a menu closes, is not new. */
  readonly isNew: boolean
}

/** What the next daemon could not work out from the end of the log and the screen. */
export interface SavedActivity {
  readonly reports: SavedRecords
  readonly screen: SavedScreenActivity
  readonly reporter: string | null | undefined
  readonly submittedSinceReport: boolean
  readonly submittedSinceEntry: boolean
  readonly commandSpeaks: boolean
  readonly problem: Activity | undefined
}

const isSameState = (a: Activity | null, b: Activity | null) =>
  a?.state === b?.state && a?.kind === b?.kind && (a?.state === "working" || a?.message === b?.message)

/** The activity of one run. It keeps the run's `entries`; `now` is a monotonic time in milliseconds. */
export const makeActivity = (
  view: SessionView,
  entries: Map<ActivityState, number>,
  profiles: ProfileSource,
  now: () => number,
  saved?: SavedActivity,
) => {
  const records = new StatusRecords(saved?.reports)
  const screen = makeScreenActivity(view, profiles)
  const shellActivity = makeShellActivity()
  /** The agent on the screen after the last report, which is taken to have sent it; `undefined` before that look. */
  let reporter: string | null | undefined
  /** Whether Enter has been pressed since the last report, and since the last state was entered. */
  let submittedSinceReport = false
  let submittedSinceEntry = false
  let isOver = false

  let current: Activity | null = null
  const known = new WeakSet<Activity>()
  /** The states that were entered in the output that is being drawn, whose offset is not known yet. */
  const entering = new Set<ActivityState>()

  let announced: Activity | null = null
  let isNew = false
  let [announcedAt, burstAt, burst] = [-Infinity, -Infinity, 0]

  let shell: Activity | undefined
  /** The shell's command has had an activity of its own, so a moment without one does not mean that it works. */
  let commandSpeaks = false

  let problem: Activity | undefined

  const choose = (): Activity | null => {
    const own = chooseOwn()
    if (problem && !isOver && own?.state !== "blocked") return problem
    commandSpeaks ||= own !== null && own.state !== "blocked"
    return own ?? (isOver || (commandSpeaks && shell?.state === "working") ? null : (shell ?? null))
  }

  const chooseOwn = (): Activity | null => {
    const reported = records.summary()
    // What the screen shows at a shell's prompt is left over from its last command.
    const isAtPrompt = shell !== undefined && shell.state !== "working" && !submittedSinceEntry
    const shown = isOver || isAtPrompt ? undefined : screen.shown()
    if (!reported || !shown) return reported ?? shown?.activity ?? null
    // In a shell, a report can outlive its program, and must not hide the next one.
    if (submittedSinceReport && (shown.agent === undefined || shown.agent !== reporter)) return shown.activity
    if (shown.activity.state !== "blocked" || reported.state === "blocked") return reported
    // A progress bar cannot say that it waits, and agents report nothing of their own menus.
    const isUnsaid = records.isOnlyProgressBar() || (shown.agent !== undefined && reported.state !== "working")
    return isUnsaid ? shown.activity : reported
  }

  const decide = () => {
    const next = choose()
    if (next === current) return
    const differs = !isSameState(next, current)
    const isEntry = next !== null && (known.has(next) ? next.state === "idle" : differs || submittedSinceEntry)
    isNew = isEntry || (isNew && !differs)
    if (next) known.add(next)
    if (isEntry) {
      entering.delete(next.state)
      entering.add(next.state)
      submittedSinceEntry = false
    }
    current = next
  }

  const mayAnnounce = () => {
    const time = now()
    if (isSameState(current, announced) && !isNew) return time - announcedAt >= detailMs
    if (time - burstAt >= 1000) [burstAt, burst] = [time, 0]
    return ++burst <= statesPerSecond
  }

  /** Notes where states were entered, and gives what is to be announced, if anything is. */
  const settle = (force: boolean): Announcement | undefined => {
    for (const state of entering) {
      entries.delete(state)
      entries.set(state, view.buffer.end)
    }
    entering.clear()
    if (current === announced || !(force || mayAnnounce())) return undefined
    const announcement = { activity: current, isNew }
    ;[announced, announcedAt, isNew] = [current, now(), false]
    return announcement
  }

  return {
    /** A report in the output that is being drawn. Each one counts, however soon the next follows. */
    reported: (report: Report): void => {
      records.apply(report)
      if (report.type === "set") [reporter, submittedSinceReport] = [undefined, false]
      screen.outdated()
      decide()
    },

    /** A shell's mark in the output that is being drawn. */
    shellMarked: (): void => {
      const next = shellActivity(view.shell.prompt)
      if (next === shell) return
      shell = next
      commandSpeaks = submittedSinceEntry = false
      if (next?.state === "working") records.dropLeftOvers()
      screen.forget()
      decide()
    },

    /** The supervisor has found the run broken, with this evidence, or sound again. */
    diagnosed: (message: string | null): Announcement | undefined => {
      if (message === (problem?.message ?? null)) return undefined
      problem = message === null ? undefined : { state: "error", kind: null, message, progress: null, source: "rules" }
      decide()
      return settle(true)
    },

    save: (): SavedActivity => ({
      reports: records.save(),
      screen: screen.save(),
      reporter,
      submittedSinceReport,
      submittedSinceEntry,
      commandSpeaks,
      problem,
    }),

    /** After a replay. `before` is what the last daemon had announced, and where it had seen each state entered. */
    resumed: (before: Activity | null, earlier: Iterable<readonly [ActivityState, number]>): Announcement => {
      shell = shellActivity(view.shell.prompt)
      if (saved) {
        screen.restore(saved.screen)
        ;({ reporter, submittedSinceReport, submittedSinceEntry, commandSpeaks, problem } = saved)
      }
      screen.look(view.buffer.end)
      decide()
      for (const [state, offset] of earlier) entries.set(state, offset)
      entering.clear()
      isNew = current !== null && current.state !== before?.state
      if (current && isNew) entering.add(current.state)
      return settle(true) ?? { activity: null, isNew: false }
    },

    /** After each batch of output. */
    drawn: (): Announcement | undefined => (entering.size > 0 || current !== announced ? settle(false) : undefined),

    looked: (since: number): Announcement | undefined => {
      screen.look(since)
      if (!submittedSinceReport) reporter = screen.shown()?.agent ?? reporter ?? null
      decide()
      return settle(true)
    },

    typed: (length: number, submits: boolean): Announcement | undefined => {
      if (records.summary() === undefined) screen.catchUp()
      decide()
      screen.typed(length, submits)
      if (submits) {
        if (reporter === undefined) reporter = screen.shown()?.agent
        submittedSinceReport = submittedSinceEntry = true
        decide()
      }
      return settle(false)
    },

    /** The run has ended. Only a result that it reported is left. */
    ended: (): Activity | null => {
      records.endProgram()
      isOver = true
      decide()
      settle(true)
      return current
    },
  }
}

export type RunActivity = ReturnType<typeof makeActivity>
