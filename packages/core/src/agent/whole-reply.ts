// An agent draws only what fits, and breaks lines to fit. So a reply is read on a screen that is made large for it.
import * as Effect from "effect/Effect"
import { maxDimension, type Size } from "../domain/basics.ts"
import type { InputError } from "../domain/sessions.ts"
import { scrollbackRows } from "../terminal/emulator/grid.ts"
import { unwrap } from "../wait/screen-text.ts"
import { knowsPrompts } from "./blocks.ts"
import type { Inspection } from "./inspect.ts"
import type { Observation, Observer } from "./observer.ts"
import { pageBack } from "./paging.ts"
import { joinBrokenWords, mayBeWrapped, withoutStretching, withoutWrapping } from "./wrapping.ts"

/** The first size to try, which holds most replies. The largest takes some agents seconds to draw. */
const firstSize: Size = { cols: 397, rows: 200 }

/** How long an agent is given to redraw. */
const redrawMs = 15_000
/** How long the screen must be steady after a redraw: if it shows something new, and if it shows the same as before. */
const [newMs, unchangedMs] = [400, 2500]

const goal = "its whole reply was read"

/** Whether all of the last turn is in view. Without a rule for prompts, that is whatever the scrollback has. */
export const showsAll = ({ profile, showsStart, showsEnd, foldedAt }: Inspection): boolean =>
  (showsStart || !knowsPrompts(profile)) && showsEnd && foldedAt === undefined

/** Whether the agent redraws its transcript on a resize. Resizing would only disturb a program that prints it once. */
const redraws = ({ screen, info }: Observation) =>
  screen.modes.alternateScreen || info.activity?.source === "report" || info.activity?.source === "title"

/** The next size to try: taller while a part is missing, then wider while lines are wrapped. */
const larger = ({ cols, rows }: Size, isWhole: boolean): Size | undefined => {
  if (cols < firstSize.cols) return { cols: firstSize.cols, rows: isWhole ? rows : Math.max(rows, firstSize.rows) }
  if (!isWhole && rows < maxDimension) return { cols, rows: maxDimension }
  return cols < maxDimension ? { cols: maxDimension, rows } : undefined
}

const hasChanged = (before: Observation, now: Observation) => unwrap(now.screen) !== unwrap(before.screen)

const awaitRedraw = (observer: Observer, before: Observation) =>
  observer.pollUntil(
    goal,
    (now) => {
      const { reading, steady } = now
      const isInView = (seen: Inspection) => seen.showsStart && !seen.startsAbove
      const isNew = isInView(reading) && (reading.reply !== before.reading.reply || !isInView(before.reading))
      return hasChanged(before, now) && reading.state === "idle" && steady >= (isNew ? newMs : unchangedMs)
    },
    redrawMs,
  )

/** Clicks on a folded part, which also selects it until Escape; scrolls to the end; and lets a notice go by. */
const uncover = Effect.fnUntraced(function* (observer: Observer, first: Observation) {
  const { sessions, id } = observer
  let seen = first
  const after = Effect.fnUntraced(function* (
    input: Effect.Effect<void, InputError>,
    isMet: (now: Observation) => boolean,
  ) {
    // A dialog would take a key for its answer.
    if (seen.reading.state !== "idle") return
    yield* input
    observer.restartClock()
    seen = yield* observer.pollUntil(
      goal,
      (now) => now.reading.state === "idle" && now.steady >= newMs && isMet(now),
      redrawMs,
    )
  })
  const row = seen.reading.foldedAt
  if (row !== undefined && row >= 0 && seen.screen.modes.mouseEncoding === "sgr") {
    const click = `\x1b[<0;1;${row + 1}M\x1b[<0;1;${row + 1}m`
    yield* after(sessions.write({ id, data: click }), ({ reading }) => reading.foldedAt === undefined)
    const opened = seen
    if (opened.reading.foldedAt === undefined)
      yield* after(sessions.keys({ id, keys: ["Escape"] }), (now) => hasChanged(opened, now))
  }
  if (!seen.reading.showsEnd) yield* after(sessions.keys({ id, keys: ["C-End"] }), ({ reading }) => reading.showsEnd)
  if (seen.reading.isCovered) yield* after(Effect.void, ({ reading }) => !reading.isCovered)
  return seen
})

/**
 * Whether wrapping is worth another size. On the main screen a redraw leaves a second copy in the scrollback, so there
 * line breaks between the words of prose are left as they are.
 */
const needsWidth = ({ reply, cols, wrapsCode = false, page }: Inspection) =>
  page.alternate ? mayBeWrapped(reply, cols) : wrapsCode || joinBrokenWords(reply, cols) !== reply

/** Puts together a turn that is more than the session shows, without another size. `from` is where it began. */
const assemble = Effect.fnUntraced(function* (observer: Observer, seen: Observation, from: number | undefined) {
  const { reading, screen, wasResized } = seen
  if (reading.showsStart || reading.state !== "idle") return reading
  if (screen.modes.alternateScreen) {
    return screen.rows < maxDimension ? reading : yield* observer.inspect(yield* pageBack(observer, seen))
  }
  if (from === undefined || wasResized || screen.scrollback < scrollbackRows) return reading
  // The emulator is large, and few replies need it.
  const { replaySince } = yield* Effect.promise(() => import("./replay.ts"))
  return yield* observer.inspect(yield* replaySince(observer, from, screen))
})

/**
 * Reads the last turn of an idle agent as the model wrote it. If that cannot be done, it gives a reading of which
 * `showsAll` is false. `from` is the offset at which the turn began, if it was watched. The caller holds the lock.
 */
export const readWhole = Effect.fnUntraced(function* (
  observer: Observer,
  first: Observation,
  from: number | undefined,
) {
  const { sessions, id } = observer
  const own = { cols: first.info.cols, rows: first.info.rows }
  let size: Size = own
  let seen = first
  /** The best that has been read, and whether it may still have line breaks of the agent's making. */
  let whole: Inspection | undefined
  let isWrapped = true

  // A size that someone else has set since then stays.
  const isBorrowed = ({ cols, rows }: Size) => size !== own && cols === size.cols && rows === size.rows
  const giveBack = Effect.when(sessions.resize({ id, size: own }), Effect.map(sessions.get({ id }), isBorrowed))
  yield* Effect.addFinalizer(() => Effect.ignore(giveBack))

  for (;;) {
    seen = yield* uncover(observer, seen)
    const reading = yield* assemble(observer, seen, from)
    const mayRepeat = reading.startsAbove && redraws(seen) && (seen.wasResized || from === undefined)
    if (reading.state === "idle" && showsAll(reading) && !mayRepeat) {
      // Between them, two drawings of different widths tell what each line break is.
      const isSecond = whole !== undefined && whole.cols !== reading.cols && whole.reply !== reading.reply
      isWrapped = !isSecond && needsWidth(reading)
      whole = { ...reading, reply: whole ? withoutWrapping(whole.reply, reading.reply) : reading.reply }
    }
    const next = isWrapped && redraws(seen) ? larger(size, whole !== undefined && !reading.startsAbove) : undefined
    if (!next) break
    size = next
    yield* sessions.resize({ id, size, temporary: true })
    const before = seen
    seen = yield* awaitRedraw(observer, before)
    if (hasChanged(before, seen)) continue
    // The agent did not redraw after all, so its scrollback holds no second copy and can be trusted.
    whole ??= reading
    break
  }
  if (!whole) return { ...seen.reading, showsStart: seen.reading.showsStart && !seen.reading.startsAbove }
  return { ...whole, reply: withoutStretching(isWrapped ? joinBrokenWords(whole.reply, whole.cols) : whole.reply) }
}, Effect.scoped)
