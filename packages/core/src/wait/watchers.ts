// One watcher for each kind of condition. Watchers are synchronous: `wait` calls them, and sleeps in between.
import * as Duration from "effect/Duration"
import type { Condition, Match } from "../domain/wait.ts"
import type { TextSnapshot } from "../terminal/lines/text-screen.ts"
import { toPatternMatch, literal, regex, withinBudget } from "./pattern.ts"
import { Scanner, type Target } from "./scanner.ts"
import { unwrap } from "./screen-text.ts"
import { countScrolledRows } from "./scrolls.ts"
import { type Ignored, makeChangeDetector, screenContent } from "./settled.ts"
import type { SessionView, Subject } from "./subject.ts"
import type { Transcript } from "./transcript.ts"

/** A condition that has been met. `wait` fills in the missing fields of the `Match`. */
export type ConditionMatch = Partial<Match> & Pick<Match, "index" | "kind">

/** What a watcher is told at each call. */
interface WatchContext {
  /** True while a slow reader of `output` keeps the program from printing, whose silence then means nothing. */
  readonly isHeldBack: boolean
  readonly now: number
  /** When output last came; the start of the wait, if none has. */
  readonly outputAt: number
  /**
   * When the terminal was last polled for output. Silence is certain only up to then, since this process may have
   * stalled afterwards.
   */
  readonly polledAt: number | undefined
  /** The offset past which no output counts, once the run has ended, another condition is met or time is up. */
  readonly end: number | undefined
}

/**
 * Returns the match; or the time at which to be called again even if nothing happens, which may be now or `Infinity`;
 * or "poll", to have the terminal polled for output first.
 */
type Watcher = (context: WatchContext) => ConditionMatch | number | "poll"

/** Met once nothing has happened for `millis` after `since`. */
const whenQuiet = (
  found: ConditionMatch,
  since: number,
  millis: number,
  context: WatchContext,
): ReturnType<Watcher> => {
  const { now, polledAt, isHeldBack } = context
  if (now < since + millis) return since + millis
  if (isHeldBack && millis > 0) return now + millis
  return polledAt !== undefined && (millis === 0 || polledAt >= since + millis) ? found : "poll"
}

/** A pattern, and the condition that it stands for. */
interface PatternCondition extends Target, Pick<Match, "index" | "kind"> {}

/** How much of the latest output is replayed to detect whether a screen has scrolled. */
const scrollBytes = 64 * 1024

/** How long a match at the very end of the output waits for more, as `\d+` must for the rest of a number. */
const openMatchMs = 50

/** How much longer a match at the very end waits while the watcher is still reading output that has come already. */
const openMatchCatchUpMs = 1000

/** How often a changing screen is read. */
const screenSampleMs = 20
const settledSampleMs = 50

/**
 * Follows the output from `since`. Until `release` is called, the program is held back if the watcher falls a whole
 * buffer behind.
 */
const watchOutput = (
  { view, sentInputs, isOutputWhole }: Subject,
  sought: ReadonlyArray<PatternCondition>,
  since: number,
  transcript: Transcript | undefined,
) => {
  const { buffer } = view
  const oldest = Math.max(buffer.runStart, buffer.oldest)
  const known = new WeakSet(sentInputs())
  const scanner = new Scanner({
    targets: sought,
    inputs: sentInputs(),
    echoRegions: view.shell.echoRegions,
    since,
    oldest,
    size: view.info,
    transcript,
  })
  const reader = buffer.reader(scanner.offset, { lossless: true })
  let taken: ReturnType<typeof reader.take> = []
  /** Set while the match is open, which means that more output could still make it longer. */
  let openUntil: number | undefined

  const watcher: Watcher = ({ now, end = Infinity }) => {
    for (const input of sentInputs()) {
      if (!known.has(input)) scanner.addInput(input)
      known.add(input)
    }
    if (taken.length === 0) taken = reader.take()
    const item = scanner.offset < end ? taken.shift() : undefined
    if (item && "data" in item) {
      const before = scanner.offset
      scanner.feed(item.data)
      const rest = item.data.subarray(scanner.offset - before)
      if (rest.length > 0) taken.unshift({ offset: scanner.offset, data: rest })
    } else if (item && item.record._tag !== "Exit") scanner.resize(item.record)

    const behind = scanner.offset < Math.min(end, buffer.end)
    const { finding } = scanner
    const condition = finding && sought[finding.target]
    openUntil = finding?.open ? (openUntil ?? now + openMatchMs) : undefined
    if (!condition) return behind ? now : Infinity
    if (openUntil !== undefined) {
      if (behind && now < openUntil + openMatchCatchUpMs) return now
      if (!behind && now < openUntil && end === Infinity && !isOutputWhole()) return openUntil
    }
    const { offset, text, groups, named } = finding
    return { index: condition.index, kind: condition.kind, offset, text, groups, named }
  }
  return { watcher, release: reader.release }
}

/**
 * Makes a function that calls `readScreen` if the screen may have changed, but at most once an interval. That function
 * returns the time at which to call it next.
 */
const throttleReads = (view: SessionView, intervalMs: number, readScreen: (now: number) => void) => {
  let seen = ""
  let next = -Infinity
  return (now: number, force: boolean): number => {
    const version = `${view.buffer.end} ${view.info.cols} ${view.info.rows}`
    if (version === seen) return Infinity
    if (now < next && !force) return next
    seen = version
    next = now + intervalMs
    readScreen(now)
    return Infinity
  }
}

const watchScreen = (view: SessionView, { pattern, untrusted, index, kind }: PatternCondition): Watcher => {
  let found: ConditionMatch | undefined
  const sample = throttleReads(view, screenSampleMs, () => {
    const text = unwrap(view.screen.read())
    const job = () => text.matchAll(pattern).next().value
    const match = untrusted ? withinBudget([pattern], job) : job()
    if (match) found = { index, kind, ...toPatternMatch(match) }
  })
  return ({ now, end }) => {
    const next = sample(now, end !== undefined)
    return found ?? next
  }
}

const watchIdle =
  (index: number, millis: number): Watcher =>
  (context) =>
    context.end === undefined ? whenQuiet({ index, kind: "idle" }, context.outputAt, millis, context) : Infinity

const watchSettled = (view: SessionView, index: number, millis: number, ignored: Ignored): Watcher => {
  const { buffer } = view
  const hasChanged = makeChangeDetector()
  let changedAt = 0
  let last: (TextSnapshot & { readonly offset: number }) | undefined

  function* outputSince(offset: number) {
    let at = Math.max(offset, buffer.end - scrollBytes)
    for (let data = buffer.read(at); data.length > 0; data = buffer.read(at)) {
      yield data
      at += data.length
    }
  }

  const sample = throttleReads(view, settledSampleMs, (now) => {
    const snapshot = {
      cols: view.info.cols,
      lines: view.screen.lines(),
      cursor: view.screen.cursor(),
      offset: buffer.end,
    }
    const job = () => screenContent(snapshot.lines, ignored)
    const content = ignored.patterns.length > 0 ? withinBudget(ignored.patterns, job) : job()
    // On a screen full of lines that are all alike, only the scrolling shows that more are coming.
    const scrolled = () =>
      last && content.at(snapshot.cursor.y - 1) !== "" && countScrolledRows(last, outputSince(last.offset)) > 0
    if (hasChanged(content) || scrolled()) changedAt = now
    last = snapshot
  })

  return (context) => {
    if (context.end !== undefined) return Infinity
    const next = sample(context.now, context.now >= changedAt + millis)
    const result = whenQuiet({ index, kind: "settled" }, changedAt, millis, context)
    return typeof result === "number" ? Math.min(next, result) : result
  }
}

/** The watchers for the conditions on output past `since`. It throws a `PatternError` for a pattern that is broken. */
export const makeWatchers = (
  subject: Subject,
  conditions: ReadonlyArray<Condition>,
  since: number,
  transcript?: Transcript,
) => {
  const { view } = subject
  const watchers: Array<Watcher> = []
  const inOutput: Array<PatternCondition> = []
  conditions.forEach((condition, index) => {
    if ("idle" in condition) watchers.push(watchIdle(index, Duration.toMillis(condition.idle)))
    if ("settled" in condition) {
      const ignored = { patterns: (condition.ignore ?? []).map(regex), rows: condition.ignoreRows ?? [] }
      watchers.push(watchSettled(view, index, Duration.toMillis(condition.settled), ignored))
    }
    if (!("text" in condition || "regex" in condition)) return
    const sought: PatternCondition =
      "text" in condition
        ? { index, kind: "text", pattern: literal(condition.text), untrusted: false }
        : { index, kind: "regex", pattern: regex(condition.regex), untrusted: true }
    if (condition.screen) watchers.push(watchScreen(view, sought))
    else inOutput.push(sought)
  })
  if (inOutput.length === 0 && !transcript) return { watchers, release: () => {} }
  const { watcher, release } = watchOutput(subject, inOutput, Math.max(since, view.buffer.runStart), transcript)
  return { watchers: [watcher, ...watchers], release }
}
