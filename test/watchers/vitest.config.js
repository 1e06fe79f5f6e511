import { defineConfig } from "vitest/config"
import { shared } from "../../vitest.config.js"

// Apart from `npm test`, because these need the real tools. `run.js` starts them without a network.
export default defineConfig({
  ...shared,
  test: { ...shared.test, include: ["test/watchers/*.check.js"], reporters: ["verbose"] },
})
