// What tests need to know of the machine, found without the code under test.
import { spawnSync } from "node:child_process"
import { mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { onTestFinished } from "vitest"

/** A new folder, deleted after the test and after any clean-up that is registered later. */
export const tempFolder = () => {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ptyard-test-")))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }))
  return folder
}

/** Whether a process is running. A zombie is not. */
export const isAlive = (pid) =>
  /^[^Z]/.test(
    spawnSync("ps", ["-o", "stat=", "-p", `${pid}`])
      .stdout.toString()
      .trim(),
  )

/** The pids of the running processes whose command line holds `text`. */
export const processesWith = (text) =>
  spawnSync("ps", ["axww", "-o", "pid=,stat=,command="], { encoding: "utf8", maxBuffer: Infinity })
    .stdout.split("\n")
    .filter((line) => line.includes(text) && !/^\s*\d+ Z/.test(line))
    .map((line) => Number.parseInt(line))

/** A long time for `sleep` that no other test uses, by which `processesWith` finds this test's processes. */
export const uniqueSeconds = () => `600.${process.pid}${`${Math.random()}`.slice(2, 10)}`

export const hasProgram = (name) => spawnSync("sh", ["-c", 'command -v "$0"', name]).status === 0

/** Sends SIGTERM and SIGHUP, as a logout does. The first may have ended a process before the second. */
export const hangUp = (pids) => {
  for (const signal of ["TERM", "HUP"]) spawnSync("sh", ["-c", `kill -s ${signal} ${pids.join(" ")}`])
}
