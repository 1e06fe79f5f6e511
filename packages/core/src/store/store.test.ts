import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { tempFolder } from "../../../../test/support/system.ts"
import { openStackStore } from "./stack-store.ts"
import { openStore } from "./store.ts"

test.each([
  ["sessions/pty_1.deleted", "00000001.log", openStore],
  ["stacks/0123.deleted", "4567.json", openStackStore],
])("%s, which a crash has left half deleted, is not taken for damage, and goes", async (name, file, open) => {
  const home = tempFolder()
  mkdirSync(join(home, name), { recursive: true })
  writeFileSync(join(home, name, file), "")
  const reports = []
  expect(open(home, (message) => reports.push(message)).load()).toEqual([])
  expect(reports).toEqual([])
  await expect.poll(() => existsSync(join(home, name))).toBe(false)
})
