import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli } from "../../support/cli.ts"

const examine = async (cli, env = {}) => {
  const { code, stdout, stderr } = await cli.run(["doctor", "--json"], {
    env: { HOME: cli.cwd, ZDOTDIR: cli.cwd, ...env },
  })
  return { code, stderr, ...Object.fromEntries(JSON.parse(stdout).map((finding) => [finding.check, finding])) }
}

const newCli = () => {
  const cli = makeCli({ env: { SHELL: "/bin/bash" } })
  writeFileSync(join(cli.cwd, ".zshrc"), "")
  return cli
}

const has = (status, found) => ({ status, found: expect.stringMatching(found), advice: expect.any(String) })

test("on a sound machine it finds no fault, and makes no home and no daemon", async () => {
  const cli = newCli()
  const { code, stderr, ...findings } = await examine(cli)
  expect([code, stderr, existsSync(cli.home)]).toEqual([0, "", false])
  for (const check of ["libc", "system calls", "home", "settings", "terminals", "shell bash", "daemon"])
    expect(findings[check]).toMatchObject({ status: "ok", advice: null })
  await cli.ok("daemon", "start")
  expect(await cli.ok("doctor")).toMatch(new RegExp(`^ok +daemon +ptyard [\\d.]+, pid ${await cli.daemonPid()}$`, "m"))
})

test("it names each fault, and fails", async () => {
  const cli = newCli()
  writeFileSync(join(cli.cwd, "bad.yaml"), "\nsharedServers: [/usr/bin/emacs]\n")
  writeFileSync(join(cli.cwd, ".bash_profile"), "exit 3")
  const env = { PTYARD_HOME: "bad.yaml/home", PTYARD_CONFIG: "bad.yaml", SHELL: "/no/shell", PTYARD_SYSTEM_CALLS: "0" }
  expect(await examine(cli, env)).toMatchObject({
    code: 1,
    home: has("failed", /bad.yaml is not a folder/),
    settings: has("failed", /^bad.yaml:2: .*without its folder/),
    "system calls": has("warning", /PTYARD_SYSTEM_CALLS/),
    "shell shell": has("failed", /no such file/),
    "shell bash": has("warning", /no marked prompt.*3/),
  })
})

test("it tells of a shell that ends at once, and of the variable that turns system calls off", async () => {
  expect(await examine(newCli(), { SHELL: "/usr/bin/false", PTYARD_SYSTEM_CALLS: "0" })).toMatchObject({
    "shell false": has("warning", /ends at once, with exit code 1/),
    "system calls": { advice: expect.stringMatching(/^Unset/) },
  })
})

test("it tells of an addon that does not load, and of a daemon with other settings", async () => {
  const cli = newCli()
  await cli.ok("daemon", "start")
  mkdirSync(join(cli.cwd, "other"))
  expect(await examine(cli, { NODE_OPTIONS: "--no-addons", XDG_CONFIG_HOME: join(cli.cwd, "other") })).toMatchObject({
    code: 1,
    terminals: has("failed", /addon does not load/),
    "system calls": has("warning", /not available/),
    daemon: has("warning", /follows the settings in/),
  })
})

test.runIf(process.platform === "linux")("on musl, nothing is started, and the reason is given", async () => {
  const cli = newCli()
  const musl = `const fs = require("node:fs"), read = fs.readFileSync
    fs.readFileSync = (path, ...rest) => path === "/proc/self/maps" ? "7f00-7f10 r-xp 0 0:1 9 /lib/ld-musl-x86_64.so.1" : read(path, ...rest)
    require("node:module").syncBuiltinESMExports()`
  writeFileSync(join(cli.cwd, "musl.cjs"), musl)
  const options = `--require ${cli.cwd}/musl.cjs`
  const env = { NODE_OPTIONS: options, PTYARD_DAEMON_NODE_OPTIONS: options }
  expect(await examine(cli, env)).toMatchObject({
    libc: has("warning", /musl/),
    terminals: has("failed", /needs glibc/),
  })
  expect(await cli.run(["start", "--", "true"], { env })).toMatchObject({
    stderr: expect.stringContaining("needs glibc"),
  })
  expect(await cli.list()).toEqual([])
})
