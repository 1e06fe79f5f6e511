// Decides what a run is doing, as a record and pure steps. The sources rank in this order: the supervisor's diagnosis that
// the run is broken, the program's own reports, its title and screen, and its shell's marks.
import type { Activity, ActivityState } from "../../domain/info.ts"
import type { ScreenFinding } from "./screen-activity.ts"

/** A new state is announced at once, this many times a second. Further states wait for the next look at the screen. */
const statesPerSecond = 8

/** A new message or progress figure is announced no sooner than this after the last announcement. */
const detailMs = 250

/** A change of activity, for the session's info and attention. */
export interface Announcement {
  readonly activity: Activity | null
  /** The program has just entered this state. A state that only comes back into view, as a menu closes, is not new. */
  readonly isNew: boolean
}

/** The part of the record that is saved for the next daemon. These names are keys in a keeper's note. */
export interface SavedFacts {
  /** The agent on the screen after the last report, which is taken to have sent it; `undefined` before that look. */
  readonly reporter: string | null | undefined
  /** Enter has been pressed since the last report. */
  readonly submittedSinceReport: boolean
  /** Enter has been pressed since the last state was entered. */
  readonly submittedSinceEntry: boolean
  /** The shell's command has shown an activity of its own, so a moment with no activity does not count as working. */
  readonly commandSpeaks: boolean
  /** The supervisor's diagnosis, while it finds the run broken. */
  readonly problem: Activity | undefined
}

/** All that is remembered about the activity of one run. Times are monotonic, in milliseconds. */
interface ActivityRecord extends SavedFacts {
  /** What the shell's marks say. */
  readonly shell: Activity | undefined
  readonly hasEnded: boolean
  /** The activity that has been chosen among the sources. */
  readonly current: Activity | null
  /** The state of `current` has been entered, and that has not been announced yet. */
  readonly isNew: boolean
  /** The states that were entered in the output that is being drawn, whose offset is not known yet. The latest is last. */
  readonly entering: ReadonlyArray<ActivityState>
  readonly announced: Activity | null
  readonly announcedAt: number
  /** The second in which new states are being counted, for `statesPerSecond`. */
  readonly burst: { readonly startedAt: number; readonly count: number }
}

/** What the sources that keep their own state say, just after an event. */
interface Observation {
  /** The summary of the program's reports. */
  readonly reported: Activity | undefined
  readonly isOnlyProgressBar: boolean
  readonly onScreen: ScreenFinding | undefined
  /** Whether this very object has been `current` before. A source gives a new object for each new occurrence. */
  readonly wasCurrent: (activity: Activity) => boolean
}

export type ActivityEvent =
  /** The program has reported a status. */
  | { readonly _tag: "StatusReported" }
  /** A source may have changed in a way that only the observation shows. */
  | { readonly _tag: "SourcesChanged" }
  | { readonly _tag: "ShellChanged"; readonly shell: Activity | undefined }
  /** The supervisor has found the run broken, with this evidence, or with `null` sound again. */
  | { readonly _tag: "Diagnosed"; readonly message: string | null }
  | { readonly _tag: "ScreenRead" }
  /** Enter has been pressed. */
  | { readonly _tag: "Submitted" }
  /** The run's log has been replayed under a new daemon. The last daemon had announced `before`. */
  | {
      readonly _tag: "Resumed"
      readonly shell: Activity | undefined
      readonly saved: SavedFacts | undefined
      readonly before: Activity | null
    }
  | { readonly _tag: "Ended" }

export const initialActivity: ActivityRecord = {
  reporter: undefined,
  submittedSinceReport: false,
  submittedSinceEntry: false,
  commandSpeaks: false,
  problem: undefined,
  shell: undefined,
  hasEnded: false,
  current: null,
  isNew: false,
  entering: [],
  announced: null,
  announcedAt: -Infinity,
  burst: { startedAt: -Infinity, count: 0 },
}

/** Picks the saved facts, with `undefined` for each key that JSON has left out. */
export const savedFactsOf = (from: SavedFacts): SavedFacts => {
  const { reporter, submittedSinceReport, submittedSinceEntry, commandSpeaks, problem } = from
  return { reporter, submittedSinceReport, submittedSinceEntry, commandSpeaks, problem }
}

const isSameState = (a: Activity | null, b: Activity | null) =>
  a?.state === b?.state && a?.kind === b?.kind && (a?.state === "working" || a?.message === b?.message)

/** Records what an event itself says. */
const applyEvent = (record: ActivityRecord, event: ActivityEvent, { onScreen }: Observation): ActivityRecord => {
  switch (event._tag) {
    case "StatusReported":
      return { ...record, reporter: undefined, submittedSinceReport: false }
    case "SourcesChanged":
      return record
    case "ShellChanged":
      return { ...record, shell: event.shell, commandSpeaks: false, submittedSinceEntry: false }
    case "Diagnosed": {
      const { message } = event
      if (message === null) return { ...record, problem: undefined }
      return { ...record, problem: { state: "error", kind: null, message, progress: null, source: "rules" } }
    }
    case "ScreenRead":
      return record.submittedSinceReport ? record : { ...record, reporter: onScreen?.agent ?? record.reporter ?? null }
    case "Submitted": {
      const reporter = record.reporter === undefined ? onScreen?.agent : record.reporter
      return { ...record, reporter, submittedSinceReport: true, submittedSinceEntry: true }
    }
    case "Resumed":
      return { ...record, ...(event.saved && savedFactsOf(event.saved)), shell: event.shell }
    case "Ended":
      return { ...record, hasEnded: true }
  }
}

/** What the program itself says, by its reports or by its screen. */
const programActivity = (record: ActivityRecord, observation: Observation): Activity | null => {
  const { shell, reporter } = record
  const { reported, isOnlyProgressBar } = observation
  // What the screen shows at a shell's prompt is left over from the shell's last command.
  const isAtPrompt = shell !== undefined && shell.state !== "working" && !record.submittedSinceEntry
  const onScreen = record.hasEnded || isAtPrompt ? undefined : observation.onScreen
  if (!reported || !onScreen) return reported ?? onScreen?.activity ?? null
  const { agent, activity: shown } = onScreen
  // In a shell, a report can outlive its program, and must not hide the next program.
  if (record.submittedSinceReport && (agent === undefined || agent !== reporter)) return shown
  if (shown.state !== "blocked" || reported.state === "blocked") return reported
  // A progress bar cannot say that its program waits, and agents report nothing of their own menus.
  const isUnreported = isOnlyProgressBar || (agent !== undefined && reported.state !== "working")
  return isUnreported ? shown : reported
}

/** Makes `next` the current activity, and decides whether that counts as entering its state. */
const makeCurrent = (record: ActivityRecord, next: Activity | null, { wasCurrent }: Observation): ActivityRecord => {
  if (next === record.current) return record
  const differs = !isSameState(next, record.current)
  const isEntry = next !== null && (wasCurrent(next) ? next.state === "idle" : differs || record.submittedSinceEntry)
  if (!isEntry) return { ...record, current: next, isNew: record.isNew && !differs }
  const entering = [...record.entering.filter((state) => state !== next.state), next.state]
  return { ...record, current: next, isNew: true, entering, submittedSinceEntry: false }
}

const chooseActivity = (record: ActivityRecord, observation: Observation): ActivityRecord => {
  const { problem, shell, hasEnded } = record
  const own = programActivity(record, observation)
  if (problem && !hasEnded && own?.state !== "blocked") return makeCurrent(record, problem, observation)
  if (own) {
    const beginsToSpeak = !record.commandSpeaks && own.state !== "blocked"
    return makeCurrent(beginsToSpeak ? { ...record, commandSpeaks: true } : record, own, observation)
  }
  const ignoresShell = hasEnded || (record.commandSpeaks && shell?.state === "working")
  return makeCurrent(record, ignoresShell ? null : (shell ?? null), observation)
}

export const stepActivity = (
  record: ActivityRecord,
  event: ActivityEvent,
  observation: Observation,
): ActivityRecord => {
  const next = chooseActivity(applyEvent(record, event, observation), observation)
  if (event._tag !== "Resumed") return next
  // A replay enters old states again. Only a state that the last daemon had not announced is new.
  const { current } = next
  const isNew = current !== null && current.state !== event.before?.state
  return { ...next, isNew, entering: isNew ? [current.state] : [] }
}

/** Whether `takeAnnouncement` has anything to do. */
export const hasNews = ({ entering, current, announced }: ActivityRecord): boolean =>
  entering.length > 0 || current !== announced

/**
 * Gives the announcement that is due at `now`, if any, and the record after it. `force` lifts the rate limits. The new
 * record's `entering` is empty, so the caller must store the offsets of those states.
 */
export const takeAnnouncement = (
  before: ActivityRecord,
  now: number,
  force: boolean,
): { readonly record: ActivityRecord; readonly announcement?: Announcement } => {
  const { current, announced, isNew } = before
  let record: ActivityRecord = { ...before, entering: [] }
  if (current === announced) return { record }
  if (!force) {
    if (isSameState(current, announced) && !isNew) {
      if (now - record.announcedAt < detailMs) return { record }
    } else {
      const { startedAt, count } = now - record.burst.startedAt >= 1000 ? { startedAt: now, count: 0 } : record.burst
      record = { ...record, burst: { startedAt, count: count + 1 } }
      if (count >= statesPerSecond) return { record }
    }
  }
  return {
    record: { ...record, announced: current, announcedAt: now, isNew: false },
    announcement: { activity: current, isNew },
  }
}
