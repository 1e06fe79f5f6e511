import { defineConfig } from "vitest/config"
import { shared } from "../../vitest.config.js"

// Apart from `npm test`, because these need the real engines. `run.js` starts them without a network.
export default defineConfig({
  ...shared,
  test: {
    ...shared.test,
    include: ["test/engines/*.check.js"],
    reporters: ["verbose"],
    testTimeout: 480_000,
  },
})
