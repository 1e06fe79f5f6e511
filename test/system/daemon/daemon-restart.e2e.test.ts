// A daemon is started or replaced only where that loses nothing, and `daemon restart` says what is true.
import { spawnSync } from "node:child_process"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { makeCli } from "../../support/cli.ts"
import { isAlive, processesWith, tempFolder } from "../../support/system.ts"

/** The environment that has a daemon run `source` before its own code. */
const preloading = (cli, source) => {
  const path = join(cli.cwd, "preload.cjs")
  writeFileSync(path, source)
  return { PTYARD_DAEMON_NODE_OPTIONS: `--require "${path}"` }
}

const onSmallDisk = (skip) => {
  const disk = tempFolder()
  skip(spawnSync("mount", ["-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]).status !== 0, "mounting is not allowed")
  onTestFinished(() => {
    spawnSync("umount", ["-l", disk])
  })
  const filler = join(disk, "filler")
  return {
    cli: makeCli({ home: join(disk, "home") }),
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(2 ** 22))).toThrow("ENOSPC"),
    free: () => rmSync(filler),
  }
}

const refusal = { code: 4, stderr: expect.stringMatching(/cannot replace the daemon: .*no space left/i) }

test("a restart is refused while output waits for a full disk, and not before", async ({ skip }) => {
  const { cli, fill, free } = onSmallDisk(skip)
  await cli.sh("talker", "echo up; read x; seq 20000; exec cat")
  await cli.shows("talker", "up")
  fill()
  await cli.ok("daemon", "restart")
  const pid = await cli.daemonPid()

  await cli.keys("talker", "Enter")
  await cli.shows("talker", "20000")
  expect(await cli.run(["daemon", "restart"])).toMatchObject(refusal)
  expect(await cli.daemonPid()).toBe(pid)

  free()
  await cli.ok("daemon", "restart")
  expect((await cli.ok("logs", "talker")).split("\n")).toHaveLength(20_002)
})

test("an outdated daemon, which does not say what it holds, is not replaced on a full disk", async ({ skip }) => {
  const { cli, fill, free } = onSmallDisk(skip)
  const greetingAsBefore = `const stringify = JSON.stringify
    JSON.stringify = (value, ...rest) => stringify(value?.ptyard ? { ...value, protocol: 4, unwritten: undefined } : value, ...rest)`
  await cli.run(["daemon", "start"], { env: preloading(cli, greetingAsBefore) })
  const pid = await cli.daemonPid()
  fill()
  expect(await cli.run(["ls"])).toMatchObject(refusal)
  expect(isAlive(pid)).toBe(true)
  free()
  await cli.ok("ls")
  expect(isAlive(pid)).toBe(false)
})

test.each(["run/keeper.sock", "run"])("after %s is deleted, a restart replaces the daemon", async (path) => {
  const cli = makeCli()
  await cli.sh("api", "exec cat")
  const [daemon, { pid }] = [await cli.daemonPid(), await cli.info("api")]
  rmSync(join(cli.home, path), { recursive: true })
  await cli.ok("daemon", "restart")
  expect(isAlive(daemon)).toBe(false)
  expect(await cli.info("api")).toMatchObject({ status: "running", pid })
})

test("no daemon runs on a runtime that reads nothing from a terminal", async () => {
  const cli = makeCli()
  // Bun's streams ignore the option `onread`.
  const asBun = `const tty = require("node:tty")
    tty.ReadStream = class extends tty.ReadStream { constructor(fd) { super(fd) } }
    require("node:module").syncBuiltinESMExports()`
  const env = preloading(cli, asBun)
  const refused = (code) => ({ code, stderr: expect.stringContaining("terminals do not work on") })
  const [shared, local] = await Promise.all([
    cli.run(["ls"], { env }),
    cli.run(["capture", "--", "true"], { env: { NODE_OPTIONS: env.PTYARD_DAEMON_NODE_OPTIONS } }),
  ])
  expect([shared, local]).toMatchObject([refused(4), refused(126)])
  await expect.poll(() => processesWith(cli.home)).toEqual([])
  expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).not.toContain("started")
})
