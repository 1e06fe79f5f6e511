import { defineConfig } from "vitest/config"
import { shared } from "../../vitest.config.js"

// Apart from `npm test`, because these need the real agents. `run.js` starts them without a network.
export default defineConfig({
  ...shared,
  test: {
    ...shared.test,
    include: ["test/agents/*.check.js"],
    reporters: ["verbose"],
    maxConcurrency: 2,
    testTimeout: 240_000,
  },
})
