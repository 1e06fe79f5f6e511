// Whatever goes wrong in the daemon, a command ends, and says what is true.
import { spawnSync } from "node:child_process"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { describe, expect, it, onTestFinished } from "vitest"
import { bin, makeCli, startProcess } from "../../support/cli.ts"
import { isAlive } from "../../support/system.ts"

const require = createRequire(import.meta.url)
const injected = require.resolve("../../support/injected-faults.cjs")
const { defectiveCols, noProcessTable } = require(injected)

const daemonLog = (cli) => readFileSync(join(cli.home, "daemon.log"), "utf8")

it("names a first process that cannot be signalled, and stops everything else", async ({ skip }) => {
  // Root without the right to kill is to another user's process as a user is to one under sudo.
  const withoutKill = ["--bounding-set", "-kill", "--inh-caps", "-kill"]
  const asNobody = ["setpriv", "--reuid", "65534"]
  skip(spawnSync("setpriv", [...withoutKill, ...asNobody, "true"]).status !== 0, "this needs root and setpriv")
  const cli = makeCli()
  await startProcess("setpriv", [...withoutKill, process.execPath, bin, "daemon", "start"], { env: cli.env }).done
  await cli.sh("other", "exec cat")
  await cli.sh("sudo", `exec ${asNobody.join(" ")} sh -c 'trap "" HUP; echo up; exec sleep 600'`)
  await cli.shows("sudo", "up")
  const [other, { pid }] = await cli.list()
  onTestFinished(() => {
    process.kill(pid, "SIGKILL")
  })

  expect(await cli.run(["stop", "sudo", "--grace", "10ms"])).toMatchObject({
    code: 1,
    stderr: `ptyard: these processes of "sudo" outlived SIGKILL: sleep (${pid})\n`,
  })
  expect(await cli.ok("ls")).toMatch(/sudo +running/)
  const named = { code: 1, stderr: expect.stringContaining(`outlived SIGKILL: sleep (${pid}) of "sudo"`) }
  expect(await cli.run(["daemon", "stop"])).toMatchObject(named)
  expect(isAlive(other.pid)).toBe(false)
  expect(daemonLog(cli)).toContain(`hanging up on "sudo", which could not be ended: sleep (${pid})`)
})

describe.runIf(process.platform === "linux")("with injected faults", () => {
  const start = async () => {
    const cli = makeCli()
    await cli.run(["daemon", "start"], { env: { PTYARD_DAEMON_NODE_OPTIONS: `--require "${injected}"` } })
    await cli.sh("a", "exec cat")
    await cli.sh("b", "exec cat")
    return cli
  }

  it("a defect ends one session's run, and is in the daemon's log", async () => {
    const cli = await start()
    const { pid } = await cli.info("a")
    const { code, stderr } = await cli.run(["resize", "a", `${defectiveCols}x10`])
    expect([code, stderr]).toEqual([
      4,
      'ptyard: session "a" hit an internal error of ptyard (Error: an injected defect)\n',
    ])
    expect(isAlive(pid)).toBe(false)
    expect(await cli.list()).toMatchObject([
      { status: "exited", attention: { reason: "crashed" } },
      { status: "running" },
    ])
    expect(daemonLog(cli)).toMatch(/defect in session "a".*an injected defect.*injected-faults\.cjs/)
    await cli.ok("restart", "a")
  })

  it("a stop says that the processes cannot be listed, and the daemon can still be stopped", async () => {
    const cli = await start()
    const pids = (await cli.list()).map(({ pid }) => pid)
    writeFileSync(join(cli.home, noProcessTable), "")
    expect(await cli.run(["stop", "a"])).toMatchObject({
      code: 4,
      stderr: "ptyard: cannot list the system's processes: an injected failure\n",
    })
    await cli.ok("daemon", "stop")
    rmSync(join(cli.home, noProcessTable))
    await expect.poll(() => pids.filter(isAlive)).toEqual([])
  })
})

it("does not take a daemon that was stalled for a quiet program", async () => {
  const cli = makeCli()
  await cli.sh("ticker", "echo up; until [ -e go ]; do sleep .02; done; echo tick; touch printed; exec cat")
  await cli.shows("ticker", "up")
  const pid = await cli.daemonPid()
  const { offset } = await cli.call("wait", { id: "ticker", conditions: [{ idle: 0 }] })
  const idle = await cli.connected((sessions) => sessions.wait({ id: "ticker", conditions: [{ idle: "2 seconds" }] }))
  process.kill(pid, "SIGSTOP")
  writeFileSync(join(cli.cwd, "go"), "")
  // The stall is the input here: it has to outlast the wait's time.
  await Promise.all([sleep(2000), expect.poll(() => readFileSync(join(cli.cwd, "printed"), "utf8")).toBe("")]).finally(
    () => process.kill(pid, "SIGCONT"),
  )
  expect((await idle.result).offset).toBe(offset + "tick\r\n".length)
})

it("stops though a client never reads a long reply", async () => {
  const cli = makeCli()
  await cli.sh("a", "head -c 900000 /dev/zero | tr '\\0' x; echo done; exec cat", "--size", "1000x1000")
  await cli.shows("a", "done")
  // Its wait fails at the stop, with a screen that is larger than the socket holds.
  const source = `
    import { Sessions } from "@ptyard/core"
    import { RemoteSessions } from "@ptyard/core/remote"
    import { Effect } from "effect"
    await Effect.gen(function* () {
      const sessions = yield* Sessions
      yield* sessions.list()
      yield* Effect.forkChild(sessions.wait({ id: "a", conditions: [{ idle: "1 hour" }] }), { startImmediately: true })
      yield* sessions.list()
      console.log("waiting")
      process.kill(process.pid, "SIGSTOP")
    }).pipe(Effect.provide(RemoteSessions.layer), Effect.runPromise)`
  const options = { cwd: import.meta.dirname, env: cli.env }
  await expect
    .poll(startProcess(process.execPath, ["--input-type=module", "-e", source], options).stdout)
    .toBe("waiting\n")
  const pid = await cli.daemonPid()
  await cli.ok("daemon", "stop")
  await expect.poll(() => isAlive(pid)).toBe(false)
})
