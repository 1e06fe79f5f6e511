// What it costs a command to find its workspace. Each sample is the first call in a new process, as in a command.
import { execFileSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { median, report, scratchPath } from "./tools.js"

const firstCall = `
import { Workspaces } from "@ptyard/core"
const before = process.cpuUsage()
const folder = Workspaces.folderOf(process.argv[1])
const { user, system } = process.cpuUsage(before)
console.log(JSON.stringify({ ms: (user + system) / 1000, folder }))`

export const locate = (rounds) => {
  const [main, worktree, loose] = ["main", "worktree", "loose"].map(scratchPath)
  const git = (...args) => execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args])
  git("init", "-q", main)
  git("-C", main, "commit", "-q", "--allow-empty", "-m", "first")
  git("-C", main, "worktree", "add", "-q", worktree)
  for (const [where, top, expected] of [
    ["in a worktree", worktree, worktree],
    ["outside any project", loose, null],
  ]) {
    const deep = join(top, "a/b/c/d/e/f/g/h")
    mkdirSync(deep, { recursive: true })
    const times = Array.from({ length: rounds }, () => {
      // With an empty PATH, there is no git to run.
      const options = { cwd: import.meta.dirname, env: { PATH: "" } }
      const { ms, folder } = JSON.parse(
        execFileSync(process.execPath, ["--input-type=module", "-e", firstCall, deep], options),
      )
      if (folder !== expected) throw new Error(`the workspace of ${deep} was found at ${folder}`)
      return ms
    })
    report({
      measure: `CPU to find the workspace, 8 folders down ${where}`,
      unit: "ms",
      ptyard: median(times),
      target: "2 ms",
    })
  }
}
