// `daemon stop` succeeds only when nothing of its home is left, and nothing waits for ever on the keeper.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { bin, makeCli } from "../../support/cli.ts"
import { isAlive, processesWith } from "../../support/system.ts"

const ptyard = `'${process.execPath}' '${bin}'`

const up = async (cli, processes) => {
  writeFileSync(join(cli.cwd, "ptyard.yaml"), JSON.stringify({ name: "shop", processes }))
  await cli.ok("up", "-d")
}

test("a stop command can call ptyard, and starts no daemon", async () => {
  const cli = makeCli()
  const stop = { command: `${ptyard} send db save --enter && ${ptyard} wait db --exit`, grace: "1m" }
  await up(cli, { db: { command: "echo up; read order; echo $order > saved", stop } })
  await cli.shows("db", "up")
  expect(await cli.run(["daemon", "stop"])).toMatchObject({ code: 0, stderr: "" })
  expect(readFileSync(join(cli.cwd, "saved"), "utf8")).toBe("save\n")
  expect(processesWith(cli.home)).toEqual([])
})

test("it names what it had to kill, but not what an earlier stop has killed", async () => {
  const cli = makeCli()
  const command = "trap '' TERM; echo up; exec sleep 600"
  await up(cli, { deaf: { command, stop: { grace: "100ms" } } })
  await cli.sh("earlier", command)
  await Promise.all(["deaf", "earlier"].map((name) => cli.shows(name, "up")))
  await cli.ok("stop", "earlier", "--grace", "10ms")
  const { pid } = await cli.info("deaf")
  expect(await cli.run(["daemon", "stop"])).toMatchObject({
    code: 0,
    stderr: `ptyard: killed sleep (${pid}) of "deaf", which had not ended when the grace period ran out\n`,
  })
})

test("it ends the programs that have outlived both the daemon and the keeper, in good order", async () => {
  const cli = makeCli()
  await cli.sh("db", "trap '' HUP; trap 'touch saved; exit' TERM; echo up; exec 2>&-; while :; do sleep 0.1; done")
  await cli.shows("db", "up")
  const { pid } = await cli.info("db")
  await cli.crashBoth()
  expect(await cli.run(["daemon", "stop"])).toMatchObject({ code: 0, stderr: "" })
  expect([isAlive(pid), existsSync(join(cli.cwd, "saved")), processesWith(cli.home)]).toEqual([false, true, []])

  expect(await cli.run(["wait", "db", "--exit"])).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("its exit code is not known"),
  })
})

test("it finds a daemon and a keeper whose sockets were deleted", async () => {
  const cli = makeCli()
  await cli.sh("api", "exec cat")
  const pids = [await cli.daemonPid(), await cli.keeperPid(), (await cli.info("api")).pid]
  rmSync(join(cli.home, "run"), { recursive: true })
  expect(await cli.run(["daemon", "stop"])).toMatchObject({ code: 0, stderr: "" })
  expect(pids.filter(isAlive)).toEqual([])
})

test("with a suspended keeper, commands fail, and none takes effect when it wakes", async () => {
  const cli = makeCli()
  await cli.sh("api", "exec cat")
  const [daemon, keeper] = [await cli.daemonPid(), await cli.keeperPid()]
  process.kill(keeper, "SIGSTOP")
  onTestFinished(() => {
    process.kill(keeper, "SIGCONT")
  })
  const commands = [
    ["start", "-n", "late", "--", "touch", "ran"],
    ["daemon", "stop"],
    ["daemon", "restart"],
    ["doctor"],
  ]
  for (const { code, stdout, stderr } of await Promise.all(commands.map((args) => cli.run(args)))) {
    expect(stdout + stderr).toContain("the keeper has not answered for 10 seconds")
    expect(code).not.toBe(0)
  }
  process.kill(keeper, "SIGCONT")
  await cli.ok("start", "-n", "next", "--", "true")
  await cli.succeeds("next")
  expect(existsSync(join(cli.cwd, "ran"))).toBe(false)
  expect([await cli.daemonPid(), (await cli.info("api")).status]).toEqual([daemon, "running"])
})

test("signals to all processes at once, as at a shutdown, end the daemon and the keeper in good order", async () => {
  const cli = makeCli()
  await cli.sh("db", "trap '' HUP; trap 'echo saved; exit 3' TERM; echo up; while :; do sleep 0.1; done")
  await cli.shows("db", "up")
  const pids = [(await cli.info("db")).pid, await cli.keeperPid(), await cli.daemonPid()]
  for (const pid of pids) for (const signal of ["SIGHUP", "SIGTERM"]) process.kill(pid, signal)
  await expect.poll(() => [...pids.filter(isAlive), ...processesWith(cli.home)]).toEqual([])
  expect(readdirSync(join(cli.home, "run"))).toEqual([])
  expect(await cli.info("db")).toMatchObject({ exitCode: 3 })
  expect(await cli.ok("logs", "db")).toContain("saved")
})

test("a program has time to save when its owner has died, but not when its capture ends", async () => {
  const cli = makeCli({ env: { PTYARD_SYSTEM_CALLS: "0" } })
  const saving = (file, seconds) =>
    `exec 2>&-; trap '' HUP; trap 'sleep ${seconds}; touch ${file}; exit' TERM; echo up; while :; do sleep 0.1; done`
  await cli.sh("db", saving("saved", 2.5))
  await cli.shows("db", "up")
  const { pid } = await cli.info("db")
  process.kill(await cli.daemonPid(), "SIGKILL")
  await cli.ok("capture", "--until", "up", "--", "sh", "-c", saving("captured", 8))
  await expect.poll(() => isAlive(pid)).toBe(false)
  expect(["saved", "captured"].filter((file) => existsSync(join(cli.cwd, file)))).toEqual(["saved"])
})
