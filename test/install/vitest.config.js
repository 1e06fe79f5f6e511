import { defineConfig } from "vitest/config"
import { shared } from "../../vitest.config.js"

// Apart from `npm test`, because these need the registry and take minutes.
export default defineConfig({
  ...shared,
  test: {
    ...shared.test,
    include: ["test/install/*.check.ts"],
    fileParallelism: false,
    reporters: ["verbose"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
})
