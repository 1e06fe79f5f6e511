// Makes docs/dashboard.svg: a picture of the built dashboard, over examples/dev-stack and a few other sessions.
// The dashboard runs in a session of a second daemon, whose `screen --format svg` draws it.
import { execFileSync } from "node:child_process"
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const root = join(import.meta.dirname, "..")
const bin = join(root, "packages/cli/dist/ptyard.js")
const folder = mkdtempSync(join(tmpdir(), "ptyard-picture-"))
const cwd = join(folder, "dev-stack")
cpSync(join(root, "examples/dev-stack"), cwd, { recursive: true, filter: (path) => !path.endsWith(".data") })

const commandIn = (home) => {
  const env = { PATH: process.env.PATH, LANG: "C.UTF-8", JOB_MS: "400", PTYARD_HOME: join(folder, home) }
  return (...args) => execFileSync(process.execPath, [bin, ...args], { cwd, env, encoding: "utf8" })
}
const subject = commandIn("subject")
const camera = commandIn("camera")
const until = (pattern) => camera("wait", "dashboard", "--screen", "--regex", pattern, "--timeout", "1m")

try {
  subject("start", "-n", "shell", "--", "bash", "--norc")
  subject("send", "shell", "vim -u NONE -c 'syntax on' -c 'set bg=dark nowrap' server.js", "--enter")
  subject("start", "-n", "repl", "--", "node")
  subject("start", "-n", "deploy", "--", "sh", "-c", "printf 'Deploy to production? [y/N] '; read answer")
  subject("start", "-n", "lint", "--", "node", "--check", "server.js")
  subject("wait", "lint", "--exit")
  const home = `PTYARD_HOME=${join(folder, "subject")}`
  camera("start", "-n", "dashboard", "--size", "150x26", "-e", home, "--", process.execPath, bin)
  until("prompt: Deploy")
  camera("keys", "dashboard", "u")
  until("worker")
  camera("keys", "dashboard", "1", "|", "G", "_", "6", "1")
  until("job 18")
  writeFileSync(join(root, "docs/dashboard.svg"), camera("screen", "dashboard", "--format", "svg"))
} finally {
  camera("daemon", "stop")
  subject("daemon", "stop")
  rmSync(folder, { recursive: true })
}
