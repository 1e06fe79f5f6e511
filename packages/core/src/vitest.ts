// Importing this adds matchers for sessions and locators, and makes screens print well in snapshots.
import * as Effect from "effect/Effect"
import { chai, expect } from "vitest"
import type { ScreenState } from "./domain/screen.ts"
import { framed } from "./promise/framed.ts"
import { matchers, type SessionMatchers } from "./vitest/matchers.ts"
import { printColored } from "./vitest/style.ts"

export { type Fixtures, homeOf, spawn, test, type TestSession } from "./vitest/fixture.ts"
export { getByText, type Locator, type SearchOptions } from "./vitest/locator.ts"
export type { Checked, MatcherOptions, SessionMatchers } from "./vitest/matchers.ts"
export { type ColoredScreen, type Style, type StyleColor, withColors } from "./vitest/style.ts"

// vitest's own `Matchers` has other type parameters in each version. This reaches them all.
declare global {
  namespace Chai {
    interface Assertion extends SessionMatchers {}
  }
}

expect.extend(matchers)

// vitest makes the promise that a matcher returns, so only a wrapper around the matcher can let `yield*` take it.
for (const name of Object.keys(matchers)) {
  const assertions = chai.Assertion.prototype as unknown as Record<string, (...args: Array<unknown>) => Promise<void>>
  const matcher = assertions[name]!
  assertions[name] = function (...args) {
    const outcome = matcher.apply(this, args)
    return Object.assign(outcome, { [Symbol.iterator]: () => Effect.promise(() => outcome)[Symbol.iterator]() })
  }
}

expect.addSnapshotSerializer({
  test: (value) => ["text", "cols", "rows", "cursor", "scrollback"].every((key) => key in Object(value)),
  serialize: ({ text, cols, rows }: ScreenState) => framed(text, `${cols}x${rows}`),
})

expect.addSnapshotSerializer({ test: (value) => "coloredScreen" in Object(value), serialize: printColored })
