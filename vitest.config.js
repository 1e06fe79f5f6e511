import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { defineConfig } from "vitest/config"

// Vitest needs this to print a failure, and Node 20 lacks it. Only the reporter's process gets it, not the tests.
Map.groupBy ??= (items, keyOf) =>
  [...items].reduce((groups, item, index) => {
    const key = keyOf(item, index)
    return groups.set(key, [...(groups.get(key) ?? []), item])
  }, new Map())

const conditions = ["@ptyard/source"]

export const shared = {
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    // These only catch a hang. No test asserts on speed, so they are generous enough for a busy machine.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 75 } },
  },
}

// Shells must not run the start-up files of whoever runs the tests. One that is killed in `pyenv init` leaves a lock
// behind, for which every later shell waits a minute.
const home = mkdtempSync(join(tmpdir(), "ptyard-user-"))
process.on("exit", () => rmSync(home, { recursive: true, force: true }))

// No test uses TLS, and reading extra certificates doubles the start-up of each of the many Nodes that tests run.
const env = { NODE_EXTRA_CA_CERTS: "", HOME: home }

// Tests make much short-lived garbage. A larger young generation saves a fifth of their time.
const execArgv = ["--max-semi-space-size=64"]

const setupFiles = ["test/support/before-each-file.js"]

const tier = (name, include) => ({
  ...shared,
  test: { ...shared.test, name, include, env, execArgv, setupFiles, isolate: false },
})

export default defineConfig({
  test: {
    // More than there are cores, because tests on real programs spend much of their time waiting.
    maxWorkers: 4,
    projects: [
      tier("unit", ["packages/*/src/**/*.test.{ts,tsx}"]),
      tier("contract", ["test/system/*/*.contract.test.ts"]),
      tier("e2e", ["test/system/*/*.e2e.test.ts", "test/{docs,released,surface}/*.test.ts"]),
    ],
  },
})
