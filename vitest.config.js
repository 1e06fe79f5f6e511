import { defineConfig } from "vitest/config"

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
