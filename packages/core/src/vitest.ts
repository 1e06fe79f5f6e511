// Importing this adds matchers for the sessions of `@ptyard/core/promise`, and makes screens print well in snapshots.
import { setTimeout as sleep } from "node:timers/promises"
import { expect } from "vitest"
import { WaitFailed } from "./domain/errors.ts"
import type { ScreenState } from "./domain/screen.ts"
import type { Condition } from "./domain/wait.ts"
import { framed } from "./promise/framed.ts"
import type { Session } from "./promise/session.ts"

/** How long a matcher tries. */
export interface MatcherOptions {
  /** In milliseconds. Default: 4,000, which is within a test's own limit. */
  readonly timeout?: number | undefined
}

/** The matchers that this module adds. Each must be awaited. */
export interface SessionMatchers {
  /** Waits until the screen shows this. With `not`, waits until it does not. */
  toShow(expected: string | RegExp, options?: MatcherOptions): Promise<void>
  /** Waits until the program has exited, and checks its code. */
  toExitWith(exitCode: number, options?: MatcherOptions): Promise<void>
}

// vitest's own `Matchers` has other type parameters in each version. This reaches them all.
declare global {
  namespace Chai {
    interface Assertion extends SessionMatchers {}
  }
}

const defaultTimeout = 4000
const pollMs = 25

const sessionIn = (received: unknown, matcher: string): Session => {
  if (typeof Object(received).waitFor === "function") return received as Session
  throw new TypeError(`${matcher} takes a session from @ptyard/core/promise`)
}

/** The match, or the failure of a wait that was not met. */
const attempt = (session: Session, condition: Condition, timeout: number) =>
  session.waitFor(condition, { timeout }).catch((error: unknown) => {
    if (error instanceof WaitFailed) return error
    throw error
  })

expect.extend({
  async toShow(received, expected: string | RegExp, { timeout = defaultTimeout }: MatcherOptions = {}) {
    const session = sessionIn(received, "toShow")
    const condition =
      typeof expected === "string" ? { text: expected, screen: true } : { regex: expected, screen: true }
    const deadline = performance.now() + timeout
    for (;;) {
      const result = await attempt(session, condition, this.isNot ? 0 : timeout)
      if (result instanceof WaitFailed) return { pass: false, message: () => result.message }
      if (!this.isNot) return { pass: true, message: () => "" }
      if (performance.now() >= deadline) break
      await sleep(pollMs)
    }
    const { text } = await session.screen()
    const what = this.utils.stringify(expected)
    return { pass: true, message: () => `the screen still shows ${what} after ${timeout}ms\n${framed(text)}` }
  },

  async toExitWith(received, expected: number, { timeout = defaultTimeout }: MatcherOptions = {}) {
    const session = sessionIn(received, "toExitWith")
    const result = await attempt(session, { exit: true }, timeout)
    // A program that has not exited fails `not` too.
    if (result instanceof WaitFailed) return { pass: Boolean(this.isNot), message: () => result.message }
    const { text } = await session.screen()
    const wanted = this.isNot ? "any other" : expected
    const message = () => `the program exited with code ${result.exitCode}, not with ${wanted}\n${framed(text)}`
    return { pass: result.exitCode === expected, message }
  },
})

expect.addSnapshotSerializer({
  test: (value) => ["text", "cols", "rows", "cursor", "scrollback"].every((key) => key in Object(value)),
  serialize: ({ text, cols, rows }: ScreenState) => framed(text, `${cols}x${rows}`),
})
