// Makes docs/dashboard.svg: a picture of the built dashboard, over examples/dev-stack, a worktree of it and two
// other projects.
// The dashboard runs in a session of a second daemon, whose `screen --format svg` draws it.
import { execFileSync } from "node:child_process"
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const root = join(import.meta.dirname, "..")
const bin = join(root, "packages/cli/dist/ptyard.js")
const folder = mkdtempSync(join(tmpdir(), "ptyard-picture-"))
const cwd = join(folder, "shop")
cpSync(join(root, "examples/dev-stack"), cwd, { recursive: true, filter: (path) => !path.endsWith(".data") })

writeFileSync(join(folder, ".bash_profile"), `PS1='\\W $ '; PATH='${process.env.PATH}'\n`)
const git = (where, ...args) =>
  execFileSync("git", ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", ...args], { cwd: where })
for (const project of ["shop", "blog", "infra"]) {
  const checkout = join(folder, project)
  mkdirSync(checkout, { recursive: true })
  git(checkout, "init", "-qb", "main")
  git(checkout, "add", ".")
  git(checkout, "commit", "-q", "--allow-empty", "-m", "Serve the orders")
}
git(cwd, "worktree", "add", "-q", "../shop-cart", "-b", "feature/cart")

const commandIn = (home) => {
  const env = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    JOB_MS: "400",
    HOME: folder,
    SHELL: "/bin/bash",
    PTYARD_HOME: join(folder, home),
  }
  return (...args) => execFileSync(process.execPath, [bin, ...args], { cwd, env, encoding: "utf8" })
}
const subject = commandIn("subject")
const camera = commandIn("camera")
const until = (pattern) => camera("wait", "dashboard", "--screen", "--regex", pattern, "--timeout", "1m")

try {
  const start = (project, name, ...command) =>
    subject("start", "-n", name, "--cwd", join(folder, project), "--", ...command)
  start("shop", "edit", "vim", "-u", "NONE", "-c", "syntax on", "-c", "set bg=dark nowrap", "server.js")
  start("shop-cart", "edit", "vim", "-u", "NONE", "server.js")
  start("blog", "repl", "node")
  start("infra", "deploy", "sh", "-c", "printf 'Deploy to production? [y/N] '; read answer")
  const home = `PTYARD_HOME=${join(folder, "subject")}`
  camera("start", "-n", "dashboard", "--size", "150x27", "-e", home, "--", process.execPath, bin)
  until("infra main !1")
  camera("keys", "dashboard", "u")
  until("worker")
  camera("keys", "dashboard", "v", "G", "_")
  until("shop \\$")
  camera("send", "dashboard", "git branch; git log --oneline", "--enter")
  until("job 18")
  writeFileSync(join(root, "docs/dashboard.svg"), camera("screen", "dashboard", "--format", "svg"))
} finally {
  camera("daemon", "stop")
  subject("daemon", "stop")
  rmSync(folder, { recursive: true })
}
