import { defineConfig } from "vitest/config"
import base from "../../vitest.config.js"

// Apart from `npm test`, because these need the registry and take minutes.
export default defineConfig({
  ...base,
  test: {
    ...base.test,
    include: ["test/install/*.check.ts"],
    reporters: ["verbose"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
})
