// Feeds a run's reports, screen and shell marks to the pure steps of activity.ts, which make every decision.
import type { Activity, ActivityState } from "../../domain/info.ts"
import { makeShellActivity } from "../../shell/activity.ts"
import { type SavedRecords, StatusRecords } from "../../terminal/status/records.ts"
import type { Report } from "../../terminal/status/report.ts"
import type { SessionView } from "../../wait/subject.ts"
import {
  type ActivityEvent,
  type Announcement,
  hasNews,
  initialActivity,
  type SavedFacts,
  savedFactsOf,
  stepActivity,
  takeAnnouncement,
} from "./activity.ts"
import { makeScreenActivity, type ProfileSource, type SavedScreenActivity } from "./screen-activity.ts"

/** What the next daemon could not work out from the end of the log and the screen. */
export interface SavedActivity extends SavedFacts {
  readonly reports: SavedRecords
  readonly screen: SavedScreenActivity
}

/** Tracks the activity of one run, and keeps the run's `entries` up to date. `now` is monotonic, in milliseconds. */
export const makeActivityTracker = (
  view: SessionView,
  entries: Map<ActivityState, number>,
  profiles: ProfileSource,
  now: () => number,
  saved?: SavedActivity,
) => {
  const reports = new StatusRecords(saved?.reports)
  const screen = makeScreenActivity(view, profiles)
  const shellActivity = makeShellActivity()
  const pastActivities = new WeakSet<Activity>()
  const wasCurrent = (activity: Activity) => pastActivities.has(activity)
  let record = initialActivity

  const step = (event: ActivityEvent) => {
    record = stepActivity(record, event, {
      reported: reports.summary(),
      isOnlyProgressBar: reports.isOnlyProgressBar(),
      onScreen: screen.finding(),
      wasCurrent,
    })
    if (record.current) pastActivities.add(record.current)
  }

  /** Stores where states were entered, and gives the announcement that is due, if any. */
  const flush = (force: boolean): Announcement | undefined => {
    if (!hasNews(record)) return undefined
    for (const state of record.entering) {
      entries.delete(state)
      entries.set(state, view.buffer.end)
    }
    const taken = takeAnnouncement(record, now(), force)
    record = taken.record
    return taken.announcement
  }

  return {
    /** A report in the output that is being drawn. Every report counts, however soon the next follows. */
    reported: (report: Report): void => {
      reports.apply(report)
      screen.outdated()
      step({ _tag: report.type === "set" ? "StatusReported" : "SourcesChanged" })
    },

    /** A shell's mark in the output that is being drawn. */
    shellMarked: (): void => {
      const shell = shellActivity(view.shell.prompt)
      if (shell === record.shell) return
      if (shell?.state === "working") reports.dropLeftOvers()
      screen.forget()
      step({ _tag: "ShellChanged", shell })
    },

    /** The supervisor has found the run broken, with this evidence, or with `null` sound again. */
    diagnosed: (message: string | null): Announcement | undefined => {
      if (message === (record.problem?.message ?? null)) return undefined
      step({ _tag: "Diagnosed", message })
      return flush(true)
    },

    /** What the last look at the screen found. */
    finding: screen.finding,

    save: (): SavedActivity => ({ reports: reports.save(), screen: screen.save(), ...savedFactsOf(record) }),

    /** After a replay. The last daemon had announced `before`, and had seen each state entered at `earlierEntries`. */
    resumed: (before: Activity | null, earlierEntries: Iterable<readonly [ActivityState, number]>): Announcement => {
      const shell = shellActivity(view.shell.prompt)
      if (saved) screen.restore(saved.screen)
      screen.look(view.buffer.end)
      step({ _tag: "Resumed", shell, saved, before })
      for (const [state, offset] of earlierEntries) entries.set(state, offset)
      return flush(true) ?? { activity: null, isNew: false }
    },

    /** After each batch of output. */
    drawn: (): Announcement | undefined => flush(false),

    /** Reads the screen. `since` is where the output ended a pause ago. */
    looked: (since: number): Announcement | undefined => {
      screen.look(since)
      step({ _tag: "ScreenRead" })
      return flush(true)
    },

    typed: (length: number, submits: boolean): Announcement | undefined => {
      if (reports.summary() === undefined) screen.catchUp()
      step({ _tag: "SourcesChanged" })
      screen.typed(length, submits)
      if (submits) step({ _tag: "Submitted" })
      return flush(false)
    },

    leftOpen: screen.leftOpen,

    /** The run has ended. Gives the result that it reported, if any; no other activity outlasts a run. */
    ended: (): Activity | null => {
      reports.endProgram()
      step({ _tag: "Ended" })
      flush(true)
      return record.current
    },
  }
}

export type ActivityTracker = ReturnType<typeof makeActivityTracker>
