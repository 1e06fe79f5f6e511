// The releases of the watchers and package managers that are tested.
import { join } from "node:path"
import { cache } from "../support/offline.js"

const tools = (name, packages) => ({ folder: join(cache, name), packages })

export const current = tools("watchers", {
  typescript: "7.1.2",
  vitest: "5.1.2",
  vite: "8.4.6",
  jest: "30.5.2",
  nodemon: "3.1.14",
  pnpm: "10.34.10",
  yarn: "1.22.22",
  bun: "1.5.0",
})

/** Earlier major versions that are still in wide use. */
export const older = tools("older-watchers", { typescript: "5.9.3", vitest: "3.2.4", vite: "6.4.1", jest: "29.7.0" })

/** What the root script of a monorepo calls. */
export const runners = tools("script-runners", { turbo: "2.11.18", "dotenv-cli": "11.1.0" })
