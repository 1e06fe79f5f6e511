// A stack that `up --plain` runs, as the other commands of its home see it.
import { execFileSync, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { bin, makeCli, startProcess } from "../../support/cli.ts"
import { isAlive } from "../../support/system.ts"

const socketsOf = ({ home }) =>
  existsSync(join(home, "run")) ? readdirSync(join(home, "run")).filter((name) => /^stack.*sock$/.test(name)) : []

const upPlain = async (cli, processes = { api: { command: "echo hello; exec cat" } }, name = "shop") => {
  const file = join(cli.cwd, `${name}.yaml`)
  writeFileSync(file, JSON.stringify({ name, processes }))
  const before = socketsOf(cli)
  const up = cli.start(["up", "--plain", "-f", file])
  await expect.poll(() => socketsOf(cli).some((each) => !before.includes(each))).toBe(true)
  return up
}
const names = async (cli) => (await cli.list()).map(({ stack, name }) => `${stack}/${name}`).sort()

it("is listed, waited for, attached to and shown beside the daemon's sessions, and goes with its command", async () => {
  const cli = makeCli()
  await cli.sh("mine", "exec cat")
  const board = await cli.terminal([], { size: { cols: 120, rows: 30 } })
  await board.shows("mine")
  const up = await upPlain(cli)
  expect(await names(cli)).toEqual(["null/mine", "shop/api"])
  await cli.ok("wait", "api", "--ready")
  const terminal = await cli.terminal(["attach", "api"])
  await terminal.shows("hello")
  await terminal.type("typed\r")
  await expect.poll(up.stdout).toBe("api | hello\napi | typed\napi | typed\n")
  await board.shows("● api")
  await board.type("j")
  await board.shows("│typed")
  expect(await cli.ok("logs", "shop/api")).toBe("hello\ntyped\ntyped")

  up.child.kill("SIGTERM")
  expect((await up.done).code).toBe(143)
  await terminal.exit()
  await expect.poll(board.text).not.toContain("api")
  expect([await cli.list(), socketsOf(cli)]).toMatchObject([[{ name: "mine", status: "running" }], []])
})

it("is not ended by the daemon's stop, by down or by rm, and can be restarted", async () => {
  const cli = makeCli()
  const up = await upPlain(cli, { api: { command: "exec cat" }, db: { command: "exec cat" } })
  const { pid } = await cli.info("api")
  await cli.run(["down", "shop"])
  await cli.ok("daemon", "stop")
  expect(isAlive(pid)).toBe(true)
  await cli.ok("restart", "api")
  expect(await cli.info("api")).toMatchObject({ status: "running", run: 2 })
  expect(await cli.run(["rm", "db"])).toMatchObject({ code: 2, stderr: expect.stringContaining("in the foreground") })
  expect(await cli.info("db")).toMatchObject({ status: "running" })
  expect(up.child.exitCode).toBeNull()
})

it("is preferred to what an earlier run of its stack has left in the daemon, but not to a live session", async () => {
  const cli = makeCli()
  writeFileSync(join(cli.cwd, "ptyard.yaml"), "name: shop\nprocesses:\n  api: { command: echo old; exec cat }\n")
  await cli.ok("up", "-d", "--wait")
  await cli.shows("api", "old")
  await upPlain(cli)
  expect(await cli.run(["screen", "api"])).toMatchObject({ code: 3, stderr: expect.stringContaining("by its id") })
  await cli.ok("down")
  await cli.shows("api", "hello")
})

it("holds up nobody while it is suspended, and is forgotten when it is killed", async () => {
  const cli = makeCli()
  const [one] = [await upPlain(cli, undefined, "one"), await upPlain(cli, undefined, "two")]
  expect(await cli.run(["screen", "api"])).toMatchObject({ code: 3, stderr: expect.stringContaining("say which") })
  one.child.kill("SIGSTOP")
  expect(await names(cli)).toEqual(["one/api", "two/api"])
  const unreachable = { code: 4, stderr: expect.stringContaining(`(pid ${one.child.pid}) is unreachable`) }
  const commands = [["ls"], ["logs"], ["grep", "hello"], ["logs", "--raw", "two/"], ["screen", "unknown"]]
  for (const result of await Promise.all(commands.map((args) => cli.run(args))))
    expect(result).toMatchObject(unreachable)
  const unread = cli.start(["logs"])
  unread.child.stdout.destroy()
  expect(await unread.done).toMatchObject(unreachable)
  one.child.kill("SIGKILL")
  await expect.poll(() => names(cli)).toEqual(["two/api"])
  await expect.poll(() => socketsOf(cli)).toHaveLength(1)
  expect((await cli.run(["screen", "unknown"])).code).toBe(3)
})

it("is named as unreachable if it was suspended before the daemon met it", async () => {
  const cli = makeCli()
  const up = await upPlain(cli)
  up.child.kill("SIGSTOP")
  const unreachable = { code: 4, stderr: expect.stringContaining("is unreachable") }
  expect(await cli.run(["ls"])).toMatchObject(unreachable)
  expect(await cli.run(["stop", "api"])).toMatchObject(unreachable)
  up.child.kill("SIGCONT")
  await expect.poll(() => cli.run(["ls"])).toMatchObject({ code: 0, stdout: expect.stringContaining("api") })
})

it("keeps its socket while it turns connections away, as one that is out of descriptors does", async () => {
  const cli = makeCli()
  mkdirSync(join(cli.home, "run"), { recursive: true })
  const server = createServer((socket) => socket.destroy())
  onTestFinished(() => {
    server.close()
  })
  await once(server.listen(join(cli.home, "run/stack-1.sock")), "listening")
  expect((await cli.run(["daemon", "proxy", "--no-start"])).code).toBe(4)
  expect(socketsOf(cli)).toHaveLength(1)
})

it("is not held back by a visitor who stops reading its log", async () => {
  const cli = makeCli()
  const up = await upPlain(cli, {
    api: { command: "echo ready; read x; head -c 20000000 /dev/zero; echo; echo flooded; exec cat" },
  })
  const visitor = cli.start(["logs", "-f", "api"])
  await expect.poll(visitor.stdout).toContain("ready")
  visitor.child.kill("SIGSTOP")
  await cli.ok("keys", "api", "Enter")
  await expect.poll(up.stdout).toContain("flooded")
  visitor.child.kill("SIGCONT")
  await expect.poll(visitor.stderr).toContain("bytes of output are missing")
})

it("runs all the same where the home cannot be made", async () => {
  const cli = makeCli({ env: { PTYARD_HOME: "/dev/null/home" } })
  writeFileSync(join(cli.cwd, "Procfile"), "job: sleep 0.5; echo done\n")
  expect(await cli.run(["up", "--plain"])).toMatchObject({
    code: 0,
    stdout: "job | done\n",
    stderr: expect.not.stringContaining("home"),
  })
})

const asInit = [
  "--pid",
  "--fork",
  "--mount-proc",
  "--kill-child",
  ...(process.getuid() === 0 ? [] : ["--map-root-user"]),
]

it.skipIf(spawnSync("unshare", [...asInit, "true"]).status !== 0)(
  "as process 1, reaps orphans and stops in order",
  async () => {
    const cli = makeCli()
    const trapping = (name, more = "") =>
      `trap 'echo ${name} ends; exit' TERM; ${more} echo ${name} runs; while :; do sleep 0.1; done`
    // The orphan ends only after its parent. `kill -0` finds a zombie too, so the loop lasts until the orphan is reaped.
    const orphan = "(until [ -e orphaned ]; do sleep 0.02; done & echo $! > orphan); touch orphaned;"
    const untilReaped = "while kill -0 $(cat orphan) 2>/dev/null; do sleep 0.02; done;"
    const processes = {
      db: { command: trapping("db"), ready: { log: "runs" } },
      api: { command: trapping("api", `${orphan} ${untilReaped}`), dependsOn: ["db"] },
    }
    writeFileSync(join(cli.cwd, "ptyard.yaml"), JSON.stringify({ processes }))
    const up = startProcess("unshare", [...asInit, process.execPath, bin, "up", "--plain"], {
      cwd: cli.cwd,
      env: cli.env,
    })
    await expect.poll(up.stdout).toContain("api runs")
    const children = (pid, field) => execFileSync("ps", ["--ppid", `${pid}`, "-o", `${field}=`], { encoding: "utf8" })
    const init = Number(children(up.child.pid, "pid"))
    await expect.poll(() => children(init, "stat")).not.toContain("Z")
    process.kill(init, "SIGTERM")
    expect(await up.done).toMatchObject({ code: 143, stdout: expect.stringMatching(/api ends[^]*db ends/) })
  },
)
