import * as Effect from "effect/Effect"
import type { ClickOptions } from "../client/click.ts"
import type { Session as EffectSession } from "../client/session.ts"
import type { Session } from "../promise/session.ts"

/** A session of either kind. */
export type AnySession = Session | EffectSession

/** Whether a session's methods give effects, and not promises. */
export const isEffectSession = (session: AnySession): session is EffectSession => Effect.isEffect(session.screen)

/** The sessions of the fixture. Their waits end before the test's own limit, so they can be given more time. */
export const fixtureSessions = new WeakSet<AnySession>()

/** How long a matcher or a locator's click waits by default, in milliseconds. A test's own default limit is 5,000. */
export const defaultTimeoutOf = (session: AnySession): number => (fixtureSessions.has(session) ? 30_000 : 4000)

/** Where to look for a text. */
export interface SearchOptions {
  /** Also search the rows that have scrolled off the top. */
  readonly scrollback?: boolean | undefined
}

/** A text in a session. It is looked for anew at each use, and must be there only once unless one match is chosen. */
export interface Locator<S extends AnySession = Session> {
  /** Clicks the text's first character, once the screen shows the text and the program has asked for the mouse. */
  click(options?: Omit<ClickOptions, "nth">): ReturnType<S["click"]>
  /** Chooses a match, in reading order: from 0 at the first, or from -1 at the last. */
  nth(index: number): Locator<S>
  first(): Locator<S>
  last(): Locator<S>
}

/** What a locator looks for, and where. */
export interface Query extends SearchOptions {
  readonly session: AnySession
  readonly text: string | RegExp
  readonly nth?: number | undefined
}

/** The query of each locator. */
export const queries = new WeakMap<object, Query>()

const makeLocator = <S extends AnySession>(query: Query): Locator<S> => {
  const { session, text, nth, scrollback } = query
  const locator: Locator<S> = {
    click: (options) => {
      if (scrollback) throw new TypeError("the scrollback cannot be clicked; use a locator without `scrollback`")
      const timeout = options?.timeout ?? defaultTimeoutOf(session)
      return session.click(text, { ...options, nth, timeout }) as ReturnType<S["click"]>
    },
    nth: (index) => {
      if (!Number.isInteger(index)) throw new TypeError(`nth takes a whole number, not ${index}`)
      return makeLocator({ ...query, nth: index })
    },
    first: () => locator.nth(0),
    last: () => locator.nth(-1),
  }
  queries.set(locator, query)
  return locator
}

/** Locates a text in any session. The sessions of `launch` and `spawn` have this as a method. */
export const getByText = <S extends AnySession>(
  session: S,
  text: string | RegExp,
  { scrollback }: SearchOptions = {},
): Locator<S> => {
  if (!(text instanceof RegExp) && (typeof text !== "string" || text === ""))
    throw new TypeError("getByText takes a RegExp, or a string that is not empty")
  return makeLocator({ session, text, scrollback })
}
