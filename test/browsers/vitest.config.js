import { defineConfig } from "vitest/config"
import { shared } from "../../vitest.config.js"

// Apart from `npm test`, because these need Firefox and WebKit. `run.js` starts them without a network.
export default defineConfig({
  ...shared,
  test: {
    ...shared.test,
    include: ["test/browsers/*.check.js"],
    reporters: ["verbose"],
    testTimeout: 240_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000, interval: 150 } },
  },
})
