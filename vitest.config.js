import { defineConfig } from "vitest/config"

// Vitest needs this to print a failure, and Node 20 lacks it. Only the reporter's process gets it, not the tests.
Map.groupBy ??= (items, keyOf) =>
  [...items].reduce((groups, item, index) => {
    const key = keyOf(item, index)
    return groups.set(key, [...(groups.get(key) ?? []), item])
  }, new Map())

const conditions = ["@ptyard/source"]

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["{packages,examples,scripts,test}/**/*.test.{ts,tsx,js}"],
    // These only catch a hang. No test asserts on speed, so they are generous enough for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 2,
  },
})
