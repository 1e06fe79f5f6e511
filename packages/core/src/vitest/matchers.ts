// Matchers that wait. They run outside the test's fiber, so they keep real time under a `TestClock` too.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { describeMatches, describeText, findText, showsText, type TextMatch } from "../client/find-text.ts"
import { type ScreenSource, watchScreen } from "../client/watch-screen.ts"
import { WaitFailed } from "../domain/errors.ts"
import type { ScreenState } from "../domain/screen.ts"
import type { LookupError } from "../domain/sessions.ts"
import { framed } from "../promise/framed.ts"
import { formatDuration } from "../text/units.ts"
import {
  type AnySession,
  defaultTimeoutOf,
  isEffectSession,
  type Query,
  queries,
  type SearchOptions,
} from "./locator.ts"
import { describeStyle, type Style, styleChecker } from "./style.ts"

/** How long a matcher tries. */
export interface MatcherOptions {
  /** In milliseconds. Default: 4,000; for a session of the fixture, the rest of the test's time, up to 30,000. */
  readonly timeout?: number | undefined
}

/** A matcher's outcome. `await` it, or `yield*` it in `Effect.gen`. */
export interface Checked extends Promise<void> {
  [Symbol.iterator](): Iterator<Effect.Effect<void>, void>
}

/** The matchers that `@ptyard/core/vitest` adds. */
export interface SessionMatchers {
  /** Waits until a session's screen shows this. With `not`, waits until it does not. */
  toShow(expected: string | RegExp, options?: MatcherOptions & SearchOptions): Checked
  /** Waits until a session's program has exited, and checks its code. */
  toExitWith(exitCode: number, options?: MatcherOptions): Checked
  /** Waits until a locator's text is shown, and fails if it is shown twice. With `not`, waits until it is gone. */
  toBeVisible(options?: MatcherOptions): Checked
  /** Waits until a locator's text is shown this many times. */
  toHaveCount(count: number, options?: MatcherOptions): Checked
  /** Waits until all of a locator's text has this style. With `not`, waits until the text is shown without it. */
  toHaveStyle(style: Style, options?: MatcherOptions): Checked
}

interface MatcherState {
  readonly isNot?: boolean
}

const pollMs = 25

/** How long after its timeout a matcher stops polling a session whose own clock stands still, as a scripted one's can. */
const stoppedClockMs = 500

const sessionIn = (received: unknown, matcher: string): AnySession => {
  if (typeof Object(received).waitFor === "function") return received as AnySession
  throw new TypeError(`${matcher} takes a session`)
}

const queryIn = (received: unknown, matcher: string): Query => {
  const query = queries.get(Object(received))
  if (query) return query
  throw new TypeError(`${matcher} takes a locator from getByText`)
}

const fromPromise = <A, E = LookupError>(call: (signal: AbortSignal) => Promise<A>) =>
  Effect.tryPromise({ try: call, catch: (error) => error as E })

const sourceOf = (session: AnySession, { scrollback }: SearchOptions, timeoutMs: number): ScreenSource => {
  const changes = Stream.interruptWhen(Stream.tick(pollMs), Effect.sleep(timeoutMs + stoppedClockMs))
  const reading = { cells: true, scrollback }
  return isEffectSession(session)
    ? {
        changes,
        read: session.screenWith(reading),
        waitForExit: (timeout) => session.waitFor({ exit: true }, { timeout }),
      }
    : {
        changes,
        read: fromPromise(() => session.screen(reading)),
        waitForExit: (timeout) => fromPromise((signal) => session.waitFor({ exit: true }, { timeout, signal })),
      }
}

/** What a matcher makes of one screen. */
interface Verdict {
  /** The matcher passes, with its `not` taken into account. */
  readonly isMet: boolean
  /** What is wrong, if the matcher is not met. */
  readonly fault: string
  /** The matcher fails without waiting any longer. */
  readonly isFinal?: boolean
}

/** Judges each screen until the matcher is met, and gives the result that vitest expects of a matcher. */
const settle = async (
  { isNot = false }: MatcherState,
  session: AnySession,
  options: MatcherOptions & SearchOptions,
  judge: (screen: ScreenState) => Verdict,
) => {
  const { timeout = defaultTimeoutOf(session) } = options
  const began = performance.now()
  const isDecided = (screen: ScreenState) => {
    const { isMet, isFinal = false } = judge(screen)
    return isMet || isFinal
  }
  const { screen, exit } = await Effect.runPromise(watchScreen(sourceOf(session, options, timeout), isDecided, timeout))
  const { isMet, fault, isFinal } = judge(screen)
  const ending = typeof exit?.exitCode === "number" ? `has exited with code ${exit.exitCode}` : "has ended"
  const waited = formatDuration(Math.round(performance.now() - began))
  const when = isFinal ? "" : exit ? `, and the program ${ending}` : ` after ${waited}`
  return { pass: isMet !== isNot, message: () => `${fault}${when}\n${framed(screen.text)}` }
}

const presence = (isShown: boolean, { isNot = false }: MatcherState, what: string): Verdict => ({
  isMet: isShown !== isNot,
  fault: `the screen ${isShown ? "still shows" : "does not show"} ${what}`,
})

const ambiguous = (matches: ReadonlyArray<TextMatch>, what: string): Verdict => ({
  isMet: false,
  isFinal: true,
  fault: `${what} ${describeMatches(matches)}; choose one with first(), last() or nth()`,
})

/** `settle` for a locator. `judge` gets the locator's matches, and its text in words. */
const settleLocator = (
  state: MatcherState,
  { session, text, nth, scrollback }: Query,
  options: MatcherOptions | undefined,
  judge: (matches: ReadonlyArray<TextMatch>, what: string) => Verdict,
) =>
  settle(state, session, { ...options, scrollback }, (screen) =>
    judge(findText(screen, text, nth), describeText(text, nth)),
  )

/** The implementations of `SessionMatchers`, for `expect.extend`. */
export const matchers = {
  async toShow(
    this: MatcherState,
    received: unknown,
    text: string | RegExp,
    options: MatcherOptions & SearchOptions = {},
  ) {
    const session = sessionIn(received, "toShow")
    if (typeof text !== "string" && !(text instanceof RegExp)) throw new TypeError("toShow takes a string or a RegExp")
    return settle(this, session, options, (screen) => presence(showsText(screen, text), this, describeText(text)))
  },

  async toExitWith(this: MatcherState, received: unknown, expected: number, options: MatcherOptions = {}) {
    const session = sessionIn(received, "toExitWith")
    const { timeout = defaultTimeoutOf(session) } = options
    const { read, waitForExit } = sourceOf(session, {}, timeout)
    const result = await Effect.runPromise(Effect.catchTag(waitForExit(timeout), "WaitFailed", Effect.succeed))
    const screen = framed((await Effect.runPromise(read)).text)
    if (result instanceof WaitFailed) {
      // A program that has not exited fails `not` too. The error of a promise has the screen already.
      const message = isEffectSession(session) ? `${result.message}\n${screen}` : result.message
      return { pass: Boolean(this.isNot), message: () => message }
    }
    const wanted = this.isNot ? "any other" : expected
    const message = () => `the program exited with code ${result.exitCode}, not with ${wanted}\n${screen}`
    return { pass: result.exitCode === expected, message }
  },

  async toBeVisible(this: MatcherState, received: unknown, options?: MatcherOptions) {
    return settleLocator(this, queryIn(received, "toBeVisible"), options, (matches, what) =>
      matches.length > 1 && !this.isNot ? ambiguous(matches, what) : presence(matches.length > 0, this, what),
    )
  },

  async toHaveCount(this: MatcherState, received: unknown, count: number, options?: MatcherOptions) {
    if (!Number.isInteger(count) || count < 0) throw new TypeError(`toHaveCount takes a count, not ${count}`)
    return settleLocator(this, queryIn(received, "toHaveCount"), options, ({ length }, what) => ({
      isMet: (length === count) !== Boolean(this.isNot),
      fault: `the count of ${what} is ${this.isNot ? `still ${length}` : `${length} instead of ${count}`}`,
    }))
  },

  async toHaveStyle(this: MatcherState, received: unknown, style: Style, options?: MatcherOptions) {
    const hasStyle = styleChecker(style)
    return settleLocator(this, queryIn(received, "toHaveStyle"), options, (matches, what) => {
      const [cells] = matches
      if (!cells) return presence(false, {}, what)
      if (matches.length > 1) return ambiguous(matches, what)
      const styles = [...new Set(cells.map((cell) => describeStyle(cell) || "plain"))].join(", then ")
      return {
        isMet: hasStyle(cells) !== Boolean(this.isNot),
        fault: `${what} should ${this.isNot ? "not " : ""}have the style ${JSON.stringify(style)}, but is ${styles}`,
      }
    })
  },
}
