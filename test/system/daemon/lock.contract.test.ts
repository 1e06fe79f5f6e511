// The daemon's lock, on real sockets.
import { execFileSync } from "node:child_process"
import { realpathSync, symlinkSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { tryLock } from "../../../packages/core/src/daemon/lock.ts"
import { makeRunFolder, runFolder } from "../../../packages/core/src/home/paths.ts"
import { tempFolder } from "../../support/system.ts"

test("modules still load through symbolic links after the lock of a dead daemon was taken", async () => {
  const home = realpathSync(tempFolder())
  makeRunFolder(home)
  const listenAndDie = `require("net").createServer().listen("lock-dead", () => process.exit())`
  execFileSync(process.execPath, ["-e", listenAndDie], { cwd: runFolder(home) })
  for (const name of ["first.js", "real.js"]) writeFileSync(join(home, name), "")
  symlinkSync("real.js", join(home, "link.js"))
  const { resolve } = createRequire(import.meta.url)
  // The loader goes wrong at a folder that it has seen before.
  resolve(join(home, "first.js"))

  const lock = await tryLock(home, () => {})
  onTestFinished(lock.release)

  expect(resolve(join(home, "link.js"))).toBe(join(home, "real.js"))
})
