// What a stop ends, and what it spares.
import { spawnSync } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { bin, makeCli, shareDaemon, startProcess } from "../../support/cli.ts"
import { ownServers, pidIn, sharedServers } from "../../support/servers.ts"
import { hasSshd, startHosts } from "../../support/sshd.js"
import { isAlive, processesWith, uniqueSeconds } from "../../support/system.ts"

const sharedCli = shareDaemon()
const isLinux = process.platform === "linux"
const tmux = sharedServers.find(({ name }) => name === "tmux")
const redis = ownServers.find(({ name }) => name === "redis-server")

/** Starts a server from a session that then goes on, or ends. */
const startIn = async (cli, { name, start }, { ends = false, flags = [] } = {}) => {
  const id = await cli.sh("s", `${start(cli.cwd)}; echo started; ${ends ? "" : "exec sleep 600"}`, ...flags)
  const pid = await pidIn(cli.cwd, name)
  await (ends ? cli.call("awaitExit", { id }) : cli.shows(id, "started"))
  return pid
}

describe.runIf(isLinux)("a server that hides from its session", () => {
  test.each(ownServers)("$name is ended by a stop", async (server) => {
    const cli = sharedCli()
    const pid = await startIn(cli, server)
    expect(await cli.run(["stop", "s"])).toMatchObject({ code: 0, stderr: "" })
    expect([isAlive(pid), ...processesWith(cli.cwd)]).toEqual([false])
  })

  test.each(ownServers)("$name outlives its program, and is ended by a removal", async (server) => {
    const cli = sharedCli()
    const pid = await startIn(cli, server, { ends: true })
    expect(isAlive(pid)).toBe(true)
    await cli.ok("rm", "s")
    expect(isAlive(pid)).toBe(false)
  })

  test.runIf(process.getuid() === 0)("is found by a user who is not root", async () => {
    const cli = makeCli({ shared: true })
    chmodSync(cli.cwd, 0o777)
    const options = { uid: 65_534, gid: 65_534, cwd: cli.cwd, env: { ...cli.env, HOME: cli.cwd } }
    const asNobody = (...args) => startProcess(process.execPath, [bin, ...args], options).done
    onTestFinished(() => {
      spawnSync(process.execPath, [bin, "daemon", "stop"], options)
    })
    const script = ownServers.map(({ start }) => start(cli.cwd)).join("; ")
    expect(await asNobody("start", "-n", "s", "--", "sh", "-c", script)).toMatchObject({ code: 0, stderr: "" })
    const pids = await Promise.all(ownServers.map(({ name }) => pidIn(cli.cwd, name)))
    await asNobody("wait", "s", "--exit")
    expect(await asNobody("stop", "s")).toMatchObject({ code: 0, stderr: "" })
    expect(pids.filter(isAlive)).toEqual([])
  })

  test.runIf(redis)("is left alone by the stop of another session", async () => {
    const cli = sharedCli()
    const pid = await startIn(cli, redis, { ends: true })
    await cli.sh("other", "exec sleep 600")
    await cli.ok("stop", "other")
    expect(isAlive(pid)).toBe(true)
  })

  test("a daemon that a session has started is not the session's", async () => {
    const [cli, inner] = [sharedCli(), makeCli()]
    const id = await cli.sh("s", `PTYARD_HOME=${inner.home} ${process.execPath} ${bin} start -n in -- sleep 600`)
    await cli.call("awaitExit", { id })
    await cli.ok("rm", "s", "--shared")
    expect(await inner.info("in")).toMatchObject({ status: "running" })
  })
})

test("when daemon and keeper are killed, probes, hooks and what ended sessions detached go too, and shared servers stay", async () => {
  const cli = makeCli()
  const time = uniqueSeconds()
  writeFileSync(
    join(cli.cwd, "ptyard.yaml"),
    `processes:
  probed: { command: sleep 600, ready: { exec: "sleep ${time}" } }
  hooked: { command: "exit 1", restart: never, on: { failed: "sleep ${time}" } }`,
  )
  const shared = await startIn(cli, tmux, { ends: true })
  await cli.call("awaitExit", { id: await cli.sh("ended", `trap '' HUP; sleep ${time} >/dev/null 2>&1 &`) })
  await cli.run(["up", "-d"])
  const sleepers = () => spawnSync("pgrep", ["-xf", `sleep ${time}`], { encoding: "utf8" }).stdout.match(/\d+/g)
  await expect.poll(sleepers).toHaveLength(3)
  await cli.crashBoth()
  await expect.poll(sleepers).toHaveLength(1)
  await cli.ok("daemon", "start")
  await expect.poll(() => processesWith(time)).toEqual([])
  expect(isAlive(shared)).toBe(true)
})

describe("a shared server", () => {
  test.each(sharedServers)("$name is spared and named, until --shared", async (server) => {
    const cli = sharedCli()
    const pid = await startIn(cli, server)
    const { code, stderr, stdout } = await cli.run(["stop", "s", "--json"])
    expect([code, isAlive(pid)]).toEqual([0, true])
    expect(stderr).toMatch(new RegExp(`^ptyard: spared ${server.name}[^,]* \\(\\d+\\), which "s" started`, "i"))
    expect(JSON.parse(stdout)).toMatchObject([{ status: "exited", survivors: [], spared: [expect.any(String)] }])
    expect(await cli.run(["stop", "s", "--shared"])).toMatchObject({ code: 0, stderr: "" })
    expect(isAlive(pid)).toBe(false)
  })

  test.each([[["kill", "s"]], [["rm", "s"]], [["restart", "s"]], [["start", "-n", "s", "--", "true"]]])(
    "outlives %j, which names it",
    async (args) => {
      const cli = sharedCli()
      const once = { name: "tmux", start: (folder) => `[ -e tmux.pid ] || { ${tmux.start(folder)}; }` }
      const pid = await startIn(cli, once, { ends: true })
      expect(await cli.run(args)).toMatchObject({ code: 0, stderr: expect.stringContaining("spared tmux") })
      expect(isAlive(pid)).toBe(true)
    },
  )

  test.each(["kill", "rm"])("is ended by %s --shared", async (verb) => {
    const cli = sharedCli()
    const pid = await startIn(cli, tmux)
    await cli.ok(verb, "s", "--shared")
    expect(isAlive(pid)).toBe(false)
  })

  test("outlives the daemon, whose log names it when its session is removed", async () => {
    const cli = makeCli()
    const pid = await startIn(cli, tmux)
    await cli.ok("daemon", "stop")
    await cli.call("remove", { id: "s" })
    expect(isAlive(pid)).toBe(true)
    expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).toMatch(/"s" was removed, sparing tmux/)
  })

  test("is ended by a capture, a stack and a supervised session", async () => {
    const cli = sharedCli()
    const folders = ["capture", "stack", "single"].map((name) => join(cli.cwd, name))
    const scripts = folders.map((folder) => {
      mkdirSync(folder)
      return tmux.start(folder)
    })
    await cli.ok("capture", "--", "sh", "-c", scripts[0])
    writeFileSync(join(cli.cwd, "Procfile"), `web: ${scripts[1]}; sleep 600`)
    await cli.ok("up", "-d")
    await cli.sh("single", `${scripts[2]}; sleep 600`, "--restart", "always")
    const pids = await Promise.all(folders.map((folder) => pidIn(folder, "tmux")))
    await Promise.all([cli.ok("down"), cli.ok("stop", "single")])
    expect(pids.filter(isAlive)).toEqual([])
  })

  test.runIf(isLinux && redis)(
    "keeps what was detached in its panes, but not what the session itself detached",
    async () => {
      const cli = sharedCli()
      const pane = join(cli.cwd, "pane")
      mkdirSync(pane)
      const both = { name: "redis-server", start: (folder) => `${tmux.start(folder)}; ${redis.start(folder)}` }
      const own = await startIn(cli, both, { ends: true })
      await pidIn(cli.cwd, "tmux")
      const detach = `trap '' HUP; sleep 600 & echo $! > ${pane}/job.pid; ${redis.start(pane)}`
      spawnSync("tmux", ["-S", join(cli.cwd, "tmux.sock"), "new-window", "sh", "-c", detach])
      const outside = [await pidIn(pane, "job"), await pidIn(pane, "redis-server")]
      await cli.ok("rm", "s")
      expect([own, ...outside].map(isAlive)).toEqual([false, true, true])
    },
  )

  test.runIf(isLinux && redis)("keeps the hidden servers of a stack that runs in one of its panes", async () => {
    const cli = sharedCli()
    await startIn(cli, tmux)
    writeFileSync(join(cli.cwd, "Procfile"), `db: ${redis.start(cli.cwd)}; sleep 600`)
    const run = [process.execPath, bin, "run", "--", "sleep", "600"]
    spawnSync("tmux", ["-S", join(cli.cwd, "tmux.sock"), "new-window", "-c", cli.cwd, ...run])
    const pid = await pidIn(cli.cwd, "redis-server")
    await cli.ok("stop", "s")
    expect(isAlive(pid)).toBe(true)
    await cli.ok("stop", "s", "--shared")
    expect(isAlive(pid)).toBe(false)
  })

  test("is the session's own while it runs on its terminal", async () => {
    const cli = sharedCli()
    const id = await cli.sh("s", `ssh-agent -D -a ${cli.cwd}/agent.sock & echo $! > agent.pid; wait`)
    const pid = await pidIn(cli.cwd, "agent")
    await cli.shows(id, "Agent pid")
    expect(await cli.run(["stop", "s"])).toMatchObject({ code: 0, stderr: "" })
    expect(isAlive(pid)).toBe(false)
  })

  test.runIf(redis)("may be one that the settings name", async () => {
    const cli = makeCli()
    mkdirSync(join(cli.cwd, "config/ptyard"), { recursive: true })
    writeFileSync(join(cli.cwd, "config/ptyard/config.yaml"), "sharedServers: [redis-server]\n")
    const pid = await startIn(cli, redis)
    expect((await cli.run(["stop", "s"])).stderr).toContain(`spared redis-server (${pid})`)
    expect(isAlive(pid)).toBe(true)
  })

  test.runIf(hasSshd && isLinux)("ssh's master keeps its proxy; a plain tunnel ends", async () => {
    const cli = sharedCli()
    const { ssh, hosts, stop } = await startHosts(["one", "two", "three"])
    onTestFinished(stop)
    const control = ["-o", `ControlPath=${cli.cwd}/master`]
    const master = [...ssh, ...control, "-o ControlMaster=auto -o ControlPersist=600", "-J one two true"]
    const id = await cli.sh(
      "s",
      `set -m; ${master.join(" ")}; ${ssh.join(" ")} -fN three; echo started; exec sleep 600`,
    )
    await cli.shows(id, "started")
    expect(hosts.three.connections()).toBe(1)
    expect((await cli.run(["stop", "s"])).stderr).toMatch(/spared (ssh \(\d+\), ){2}which/)
    await expect.poll(hosts.three.connections).toBe(0)
    const through = startProcess(ssh[0], [...ssh.slice(1), ...control, "-o", "ProxyCommand false", "two", "echo alive"])
    expect(await through.done).toMatchObject({ stdout: "alive\n" })
    await cli.ok("stop", "s", "--shared")
    expect(existsSync(join(cli.cwd, "master"))).toBe(false)
  })

  test.runIf(hasSshd).each(["-o ControlMaster=yes", "-o 'ControlMaster auto'", "-o Compression=no -M"])(
    "an ssh master is known through ps by %s",
    async (option) => {
      const cli = makeCli({ env: { PTYARD_PROCESSES: "ps" } })
      const { ssh, stop } = await startHosts(["one"])
      onTestFinished(stop)
      const id = await cli.sh("s", `${ssh.join(" ")} ${option} -S master -fN one; echo started; exec sleep 600`)
      await cli.shows(id, "started")
      expect((await cli.run(["stop", "s"])).stderr).toContain("spared ssh")
      await cli.ok("stop", "s", "--shared")
    },
  )

  test("--shared makes no sense with a signal that ends nothing", async () => {
    expect(await sharedCli().run(["kill", "s", "--shared", "--signal", "HUP"])).toMatchObject({ code: 2 })
  })
})
