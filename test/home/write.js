// Writes a small home folder with the built command, as test/home/fixtures/NAME (default: its version).
// Run it once for each release that changes what is on disk, and never change or delete an earlier one.
import { execFileSync } from "node:child_process"
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const bin = join(import.meta.dirname, "../../packages/cli/dist/ptyard.js")

// A session's record holds its folder and its environment, so neither may be this machine's own.
const cwd = "/tmp/ptyard-demo"
const home = join(cwd, "home")
const env = { PATH: "/usr/bin:/bin", PTYARD_HOME: home }

const ptyard = (...args) => execFileSync(process.execPath, [bin, ...args], { cwd, env, encoding: "utf8" }).trim()
const shows = (name, text) => ptyard("wait", name, "--screen", "--text", text)

const target = join(
  import.meta.dirname,
  "fixtures",
  process.argv[2] ?? execFileSync(process.execPath, [bin, "--version"], { encoding: "utf8" }).trim(),
)
if (existsSync(target)) throw new Error(`${target} is there already`)
mkdirSync(cwd)

try {
  const script = String.raw`printf '\033[31m%s\033[0m 世界\n' "$GREETING"; read -r word; echo "$word at $(stty size)"`
  const flags = ["--title", "Two runs", "--cwd", "/", "--size", "40x10", "-e", "GREETING=hello"]
  ptyard("start", "-n", "colours", ...flags, "--", "sh", "-c", script)
  shows("colours", "世界")
  ptyard("send", "colours", "first", "--enter")
  ptyard("wait", "colours", "--exit")
  ptyard("restart", "colours")
  ptyard("wait", "colours", "--text", "世界")
  ptyard("resize", "colours", "60x12")
  ptyard("send", "colours", "second", "--enter")
  ptyard("wait", "colours", "--exit")

  writeFileSync(join(cwd, "ptyard.yaml"), "name: shop\nprocesses:\n  migrate: { command: [echo, migrated] }\n")
  ptyard("up", "-d")
  ptyard("wait", "migrate", "--exit")

  ptyard("start", "-n", "crashed", "--", "sh", "-c", "echo last words; exec sleep 600")
  shows("crashed", "last words")
  while (!ptyard("logs", "crashed").includes("last words"));

  for (const word of ["earlier", "later"]) {
    ptyard("start", "-n", "twice", "--", "echo", word)
    ptyard("wait", "twice", "--exit")
  }

  // What `resume` brings back, and a screen whose beginning the log has dropped.
  const api = "name: web\nprocesses:\n  api: { command: [sleep, '600'], cwd: /, restart: always }\n"
  writeFileSync(join(cwd, "web.yaml"), api)
  ptyard("up", "-d", "--wait", "-f", "web.yaml")
  ptyard("start", "-n", "shell", "--cwd", "/", "--log-limit", "64K", "-e", "PS1=> ", "--", "bash", "--norc")
  ptyard("exec", "shell", "cd /usr")
  ptyard("send", "shell", String.raw`printf '\033]2;kept\007'; head -c 100000 /dev/zero; echo done`, "--enter")
  ptyard("wait", "shell", "--idle", "1s")
  ptyard("daemon", "restart")

  const { pid, keeperPid } = JSON.parse(ptyard("daemon", "status", "--json"))
  for (const signal of ["SIGSTOP", "SIGKILL"]) for (const each of [pid, keeperPid]) process.kill(each, signal)

  cpSync(home, target, { recursive: true, filter: (path) => !/\/(run|daemon\.log)$/.test(path) })
  console.log(`wrote ${target}`)
} finally {
  ptyard("daemon", "stop")
  rmSync(cwd, { recursive: true })
}
