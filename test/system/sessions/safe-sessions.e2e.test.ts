// No log is deleted, no process killed and no secret kept that nobody asked for.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli } from "../../support/cli.ts"
import { hangUp, hasProgram, isAlive } from "../../support/system.ts"

const filesWith = ({ home }, text) =>
  readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name)

test("a session that gives up its name keeps its log, until it is removed", async () => {
  const cli = makeCli()
  const first = await cli.sh("build", "echo segfault; exit 1")
  await cli.call("awaitExit", { id: first })
  await cli.sh("build", "echo fine; exec cat")
  await cli.shows("build", "fine")
  await cli.crash()
  const [previous, found, all] = await Promise.all([
    cli.ok("logs", "build", "--previous"),
    cli.ok("grep", "segfault"),
    cli.ok("ls", "--all", "--json"),
  ])
  expect([previous, found]).toEqual(["segfault", expect.stringContaining("segfault")])
  expect(JSON.parse(all).filter(({ archived }) => archived)).toMatchObject([{ id: first, exitCode: 1 }])
  expect(await cli.list()).toHaveLength(1)
  await cli.ok("rm", first)
  expect(filesWith(cli, "segfault")).toEqual([])
})

test("a copy of a home touches no program of the original", async () => {
  const [original, copy] = [makeCli(), makeCli()]
  await original.sh("s", "echo up; exec cat")
  await original.shows("s", "up")
  const { pid } = await original.info("s")
  cpSync(original.home, copy.home, { recursive: true, filter: (path) => !path.endsWith("/run") })
  for (const args of [["ls"], ["restart", "s"], ["rm", "s"], ["daemon", "stop"]]) await copy.ok(...args)
  expect([isAlive(pid), await original.info("s")]).toMatchObject([true, { status: "running", pid }])
})

test("a session whose folder was deleted outlives a restart of the daemon", async () => {
  const cli = makeCli()
  const id = await cli.sh("s", "echo up; exec cat")
  await cli.shows("s", "up")
  const { pid } = await cli.info("s")
  rmSync(join(cli.home, "sessions", id), { recursive: true })
  await cli.ok("daemon", "restart")
  expect(await cli.info("s")).toMatchObject({ status: "running", pid })
  await cli.send("s", "later", { enter: true })
  await expect.poll(() => cli.ok("logs", "s")).toContain("later\nlater")
})

test("an ended session's environment leaves the disk, and a later daemon restarts it with the caller's", async () => {
  const cli = makeCli()
  const start = ["start", "-n", "s", "--no-log", "-e", "OWN=kept", "--", "sh", "-c", 'echo "$TOKEN $OWN" > seen']
  await cli.run(start, { env: { TOKEN: "hunter2" } })
  await cli.call("awaitExit", { id: "s" })
  expect(filesWith(cli, "hunter2")).toEqual([])
  await cli.crash()
  expect((await cli.run(["restart", "s"], { env: { TOKEN: "new" } })).code).toBe(0)
  await cli.call("awaitExit", { id: "s" })
  expect(readFileSync(join(cli.cwd, "seen"), "utf8")).toBe("new kept\n")
})

test("a stop waits for a save of 3 seconds, and names what it has to kill", async () => {
  const cli = makeCli()
  await cli.sh("db", "trap 'sleep 3; echo saved; exit 0' TERM; echo up; while :; do sleep 0.05; done")
  await cli.sh("deaf", "trap '' TERM; echo up; exec sleep 600")
  await Promise.all([cli.shows("db", "up"), cli.shows("deaf", "up")])
  expect(await Promise.all([cli.run(["stop", "db"]), cli.run(["stop", "deaf", "--grace", "100ms"])])).toMatchObject([
    { code: 0, stderr: "" },
    { code: 0, stderr: expect.stringMatching(/killed sleep \(\d+\) of "deaf"/) },
  ])
  expect(await cli.ok("logs", "db")).toContain("saved")
})

test.each(["with", "before"])("shells that a shutdown hangs up %s the daemon are resumed", async (when) => {
  const cli = makeCli()
  cli.env.HOME = cli.cwd
  writeFileSync(join(cli.cwd, ".zshrc"), "")
  mkdirSync(join(cli.cwd, "project"))
  const shells = ["bash", "zsh", "fish"].filter(hasProgram)
  for (const shell of [...shells, "sh"]) {
    await cli.call("create", { name: shell, command: shell, cwd: cli.cwd, baseEnv: cli.env })
    await cli.call("exec", { id: shell, command: "cd project" })
  }
  await cli.call("send", { id: "sh", text: "exit", enter: true })
  await cli.call("awaitExit", { id: "sh" })

  const programs = (await cli.list()).filter(({ status }) => status === "running").map(({ pid }) => pid)
  const servers = [await cli.daemonPid(), await cli.keeperPid()]
  hangUp(programs)
  if (when === "before") for (const id of shells) await cli.call("awaitExit", { id })
  hangUp(servers)
  await expect.poll(() => servers.filter(isAlive)).toEqual([])

  expect(await cli.ok("resume")).toBe(shells.map((shell) => `resumed ${shell}`).join("\n"))
  for (const id of shells)
    expect(await cli.call("exec", { id, command: "true" })).toMatchObject({ cwd: join(cli.cwd, "project") })
})
