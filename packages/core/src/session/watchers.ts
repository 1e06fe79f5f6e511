// One watcher a kind of condition. They are synchronous: `wait` polls them, and sleeps in between.
import type { Match } from "../domain/wait.ts"
import type { Mark } from "../wait/echo/mark.ts"
import { hitOf, withinBudget } from "../wait/pattern.ts"
import { Scanner, type Target } from "../wait/scanner.ts"
import { unwrap } from "../wait/screen-text.ts"
import { type Ignored, makeChangeDetector, screenContent } from "../wait/settled.ts"
import { type Picture, scrollsOf } from "../terminal/lines/typesetter.ts"
import type { SessionState } from "./state.ts"
import type { Cursor } from "./timeline.ts"

export type Found = Partial<Match> & Pick<Match, "index" | "kind">

/** What a poll is told. */
interface Moment {
  readonly now: number
  /** When output last came; the start of the wait, if none has. */
  readonly outputAt: number
  /** The offset at which the run ended, once it has. */
  readonly end: number | undefined
}

/** Gives the match; or else the time at which to poll again though nothing happens, which may be now or never. */
export type Watcher = (moment: Moment) => Found | number

/** A pattern, and the condition that it stands for. */
export interface Sought extends Target, Pick<Match, "index" | "kind"> {}

/** How much of the latest output is drawn to learn whether a screen has scrolled. */
const scrollBytes = 64 * 1024

/** How long a match at the very end of the output waits for more, as `\d+` must for the rest of a number. */
const openMatchMs = 50

/** How often a changing screen is read. */
const screenMs = 20
const settledMs = 50

/** Follows the output from `since`. It moves `cursor`, which the caller holds in the ring. */
export const watchOutput = (
  state: SessionState,
  sought: ReadonlyArray<Sought>,
  since: number,
  marksOf: () => ReadonlyArray<Mark>,
  cursor: Cursor,
): Watcher => {
  const { ring, timeline } = state
  const oldest = Math.max(state.runStart, ring.oldest)
  const known = new WeakSet(marksOf())
  const scanner = new Scanner({ targets: sought, marks: marksOf(), since, oldest, size: state.info })
  Object.assign(cursor, timeline.cursorAt(scanner.offset))
  let taken: ReturnType<typeof timeline.take> = []
  let openUntil: number | undefined

  return ({ now, end = Infinity }) => {
    for (const mark of marksOf()) {
      if (!known.has(mark)) scanner.mark(mark)
      known.add(mark)
    }
    if (taken.length === 0) taken = timeline.take(ring, cursor)
    state.onRoom()
    const item = scanner.offset < end ? taken.shift() : undefined
    if (item && "data" in item) {
      const before = scanner.offset
      scanner.feed(item.data)
      const rest = item.data.subarray(scanner.offset - before)
      if (rest.length > 0) taken.unshift({ offset: scanner.offset, data: rest })
    } else if (item && item.record._tag !== "Exit") scanner.resize(item.record)

    const behind = scanner.offset < Math.min(end, ring.end)
    const { finding } = scanner
    const condition = finding && sought[finding.target]
    openUntil = finding?.open ? (openUntil ?? now + openMatchMs) : undefined
    if (!condition) return behind ? now : Infinity
    if (openUntil !== undefined && (behind ? now < openUntil + 1000 : now < openUntil && end === Infinity)) {
      return behind ? now : openUntil
    }
    const { offset, text, groups, named } = finding
    return { index: condition.index, kind: condition.kind, offset, text, groups, named }
  }
}

/** Calls `look` when the screen may have changed, but at most once an interval. Gives the time of the next call. */
const sampler = (state: SessionState, intervalMs: number, look: (now: number) => void) => {
  let seen = ""
  let next = -Infinity
  return (now: number, force: boolean): number => {
    const version = `${state.ring.end} ${state.info.cols} ${state.info.rows}`
    if (version === seen) return Infinity
    if (now < next && !force) return next
    seen = version
    next = now + intervalMs
    look(now)
    return Infinity
  }
}

export const watchScreen = (state: SessionState, { pattern, untrusted, index, kind }: Sought): Watcher => {
  let found: Found | undefined
  const sample = sampler(state, screenMs, () => {
    const text = unwrap(state.screen.read())
    const job = () => text.matchAll(pattern).next().value
    const match = untrusted ? withinBudget([pattern], job) : job()
    if (match) found = { index, kind, ...hitOf(match) }
  })
  return ({ now, end }) => {
    const next = sample(now, end !== undefined)
    return found ?? next
  }
}

export const watchIdle =
  (index: number, millis: number): Watcher =>
  ({ now, outputAt, end }) => {
    if (end !== undefined) return Infinity
    return now >= outputAt + millis ? { index, kind: "idle" } : outputAt + millis
  }

export const watchSettled = (state: SessionState, index: number, millis: number, ignored: Ignored): Watcher => {
  const { ring } = state
  const hasChanged = makeChangeDetector()
  let changedAt = 0
  let last: (Picture & { readonly offset: number }) | undefined

  function* since(offset: number) {
    for (let at = Math.max(offset, ring.end - scrollBytes), data; (data = ring.read(at)).length > 0; at += data.length)
      yield data
  }

  const sample = sampler(state, settledMs, (now) => {
    const picture = {
      cols: state.info.cols,
      lines: state.screen.lines(),
      cursor: state.screen.cursor(),
      offset: ring.end,
    }
    const job = () => screenContent(picture.lines, ignored)
    const content = ignored.patterns.length > 0 ? withinBudget(ignored.patterns, job) : job()
    // On a screen full of lines that are all alike, only the scrolling shows that more are coming.
    const scrolled = () => last && content.at(picture.cursor.y - 1) !== "" && scrollsOf(last, since(last.offset)) > 0
    if (hasChanged(content) || scrolled()) changedAt = now
    last = picture
  })

  return ({ now, end }) => {
    if (end !== undefined) return Infinity
    const next = sample(now, now >= changedAt + millis)
    return now >= changedAt + millis ? { index, kind: "settled" } : Math.min(next, changedAt + millis)
  }
}
