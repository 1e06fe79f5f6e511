// The rules for engines, against a stand-in for docker. test/engines has the real ones.
import { Hosts, Sessions } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, Fiber, Stream } from "effect"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished, vi } from "vitest"
import { bin, makeCli } from "../../support/cli.ts"
import { isAlive, tempFolder } from "../../support/system.ts"

const setUp = () => {
  const [root, path] = [tempFolder(), tempFolder()]
  const standIn = join(import.meta.dirname, "../../support/stand-in-engine.js")
  // As kubectl, the stand-in only records that it was run.
  for (const program of ["docker", "kubectl"])
    writeFileSync(join(path, program), `#!/bin/sh\nexec '${process.execPath}' '${standIn}' "$@"\n`, { mode: 0o755 })
  const cli = makeCli({ env: { PATH: `${path}:/usr/bin:/bin`, CONTAINERS: root, PTYARD_BIN: bin } })

  /** A container whose command is `up --plain`. */
  const run = async (name, command = `echo I am ${name}; exec cat`) => {
    const home = join(root, name)
    const inside = makeCli({ home })
    writeFileSync(join(inside.cwd, "ptyard.yaml"), JSON.stringify({ name: "shop", processes: { api: { command } } }))
    const up = inside.start(["up", "--plain"])
    // Each try of the proxy is a start of Node, so the first is made only when the stack has its socket.
    await expect.poll(() => readdirSync(join(home, "run")).join()).toMatch(/stack.*sock/)
    await expect.poll(async () => (await inside.run(["daemon", "proxy", "--no-start"])).stdout).toContain("foreground")
    const stop = () => {
      up.child.kill()
      return up.done
    }
    return {
      ...inside,
      stop,
      signal: (name) => up.child.kill(name),
      remove: () => stop().then(() => rmSync(home, { recursive: true })),
    }
  }
  return { root, path, cli, run, web: (...args) => cli.run(["--host", "docker://web", ...args]) }
}
const sorted = ({ stdout }) => stdout.trim().split("\n").sort()

it("lists, searches, waits and acts across a name's containers, and starts a daemon in none", async () => {
  const { cli, run, web } = setUp()
  const [one] = await Promise.all(["web-1", "web-2", "webmail"].map((name) => run(name)))
  const hosts = ["docker://web-1", "docker://web-2"]
  expect(JSON.parse((await web("ls", "--json")).stdout).map(({ host }) => host)).toEqual(hosts)
  const lines = hosts.map((host, at) => `${host}:api | I am web-${at + 1}`)
  expect(sorted(await web("wait", "api", "--regex", "I am \\S+"))).toEqual(lines)
  expect(sorted(await web("grep", "I am"))).toEqual(lines)

  expect((await web("send", "api", "x")).code).toBe(3)
  await web("send", "docker://web-1:api", "only one", "--enter")
  expect(await web("wait", "api", "--text", "only one", "--screen", "--timeout", "8s")).toMatchObject({
    code: 124,
    stderr: expect.stringContaining("docker://web-2:api"),
  })
  expect(JSON.parse((await web("restart", "*:api", "--json")).stdout)).toMatchObject(
    hosts.map((host) => ({ host, run: 2 })),
  )
  expect((await web("keys", "*:nothing", "Enter")).code).toBe(3)
  expect([await one.daemonPid(), existsSync(cli.home)]).toEqual([undefined, false])
})

it("starts a shell in one container, beside its stack, and runs a command in each", async () => {
  const { cli, run, web } = setUp()
  await Promise.all(["web-1", "web-2"].map((name) => run(name)))
  expect(await web("start")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("docker://web-1, docker://web-2"),
  })
  for (const n of "12") await cli.ok("--host", `docker://web-${n}`, "start", "-n", "sh", "-e", `N=${n}`, "--", "sh")
  const result = await web("exec", "*:sh", 'echo "a\nb$N"; test $N = 1')
  expect([result.code, sorted(result)]).toEqual([
    1,
    ["1:sh | a", "1:sh | b1", "2:sh | a", "2:sh | b2"].map((line) => `docker://web-${line}`),
  ])
  expect(JSON.parse((await web("ls", "--json")).stdout)).toHaveLength(4)
})

it("names a container that does not answer, which lets no wait succeed until it does", async () => {
  const { root, cli, run, web } = setUp()
  await run("web-1")
  mkdirSync(join(root, "web-2"))
  const missing = { code: 4, stderr: expect.stringMatching(/docker:\/\/web-2 is down.*no daemon and no stack/) }
  for (const args of [["ls"], ["wait", "api", "--ready"], ["grep", "nothing"], ["keys", "*:api", "Enter"]])
    expect(await web(...args)).toMatchObject(missing)
  const patient = cli.start(["--host", "docker://web", "wait", "api", "--ready", "--timeout", "1m", "--json"])
  await run("web-2")
  expect(
    sorted(await patient.done)
      .map((line) => JSON.parse(line).host)
      .sort(),
  ).toEqual(["docker://web-1", "docker://web-2"])
})

it("waits for a session by its id without waiting for a container that does not answer", async () => {
  const { root, run, web } = setUp()
  await run("web-1")
  mkdirSync(join(root, "web-2"))
  const [{ id }] = JSON.parse((await web("ls", "--json")).stdout)
  expect((await web("wait", id, "--idle", "1s", "--timeout", "20s")).code).toBe(0)
})

it("lists a container that comes up while another is slow to answer", async () => {
  const { cli, run } = setUp()
  const [slow, late] = await Promise.all(["web-1", "web-2"].map((name) => run(name)))
  for (const name of ["PATH", "CONTAINERS", "PTYARD_BIN"]) vi.stubEnv(name, cli.env[name])
  onTestFinished(() => {
    vi.unstubAllEnvs()
  })
  late.signal("SIGSTOP")
  const program = Effect.gen(function* () {
    const sessions = yield* Sessions
    expect(yield* sessions.list()).toHaveLength(1)
    slow.signal("SIGSTOP")
    const listing = yield* Effect.forkChild(sessions.list(), { startImmediately: true })
    late.signal("SIGCONT")
    yield* Stream.runDrain(Stream.takeUntil(yield* Hosts, ([, { state }]) => state === "up"))
    slow.signal("SIGCONT")
    return (yield* Fiber.join(listing)).map(({ host }) => host)
  })
  const hosts = await Effect.runPromise(Effect.provide(program, RemoteSessions.layerHosts(["docker://web"])))
  expect(hosts).toContain("docker://web-2")
})

it("lets no wait succeed because its output's reader has gone", async () => {
  const { cli, run } = setUp()
  await Promise.all(["web-1", "web-2"].map((name) => run(name)))
  await cli.ok("--host", "docker://web", "wait", "api", "--ready")
  const wait = cli.start(["--host", "docker://web", "wait", "api", "--regex", "web-1", "--timeout", "8s"])
  wait.child.stdout.destroy()
  expect(await wait.done).toMatchObject({ code: 124, stderr: expect.not.stringContaining("web-1:api") })
})

/** A shell command that prints one container, as `docker ps` does. */
const listing = (name) => `echo '${JSON.stringify({ id: "0", names: name, labels: "" })}'`

/** Makes docker a script, which may write the pid of a helper to "$HELPER". Gives a function that reads that. */
const dockerWithHelper = (path, script) => {
  const file = join(path, "helper")
  writeFileSync(join(path, "docker"), `#!/bin/sh\nHELPER='${file}'\n${script}\n`, { mode: 0o755 })
  const pid = () => Number(existsSync(file) && readFileSync(file, "utf8"))
  onTestFinished(() => {
    if (pid() > 0 && isAlive(pid())) process.kill(pid())
  })
  return pid
}

it.each(["ps", "exec"])("leaves nothing behind of a docker %s that hangs", async (verb) => {
  const { path, cli } = setUp()
  const helper = dockerWithHelper(
    path,
    `[ $1 = ${verb} ] || exec ${listing("web")}; sleep 600 & echo $! >"$HELPER"; wait`,
  )
  const ls = cli.start(["--host", "docker://web", "ls"])
  await expect.poll(helper).toBeGreaterThan(0)
  ls.child.kill("SIGINT")
  await ls.done
  await expect.poll(() => isAlive(helper()), { timeout: 5000 }).toBe(false)
})

it("takes an engine's answer though a helper of its command keeps the pipes open", async () => {
  const { path, cli } = setUp()
  dockerWithHelper(path, `sleep 600 & echo $! >"$HELPER"; ${listing("other")}`)
  expect((await cli.run(["--host", "docker://web", "daemon", "status"])).stderr).toContain("nothing runs as")
})

it("follows the engine, in the dashboard and in logs -f", async () => {
  const { cli, run } = setUp()
  const first = await run("web-1")
  const board = await cli.terminal(["--host", "docker://web"], { size: { cols: 160, rows: 30 } })
  const logs = cli.start(["--host", "docker://web", "logs", "-f", "api"])
  await Promise.all([board.shows("│I am web-1"), expect.poll(logs.stdout).toContain("web-1:api | I am web-1")])
  await run("web-2")
  await expect.poll(board.text).toMatch(/web-2 +up/)
  await first.remove()
  await board.shows("docker://web-1 is gone")
  await expect.poll(board.text).not.toContain("web-1")
  await board.shows("│I am web-2")
  await expect.poll(logs.stdout).toContain("web-2:api | I am web-2")
  expect(logs.child.exitCode).toBeNull()
})

it("has a message of its own for each way that an engine fails", async () => {
  const { root, path, cli } = setUp()
  const failure = async (host, env = {}) => {
    const { code, stderr } = await cli.run(["--host", host, "ls"], { env })
    return `${code} ${stderr}`
  }
  expect(await failure("nomad://web", { PATH: path })).toMatch(/^4 .*cannot run nomad: it is not installed/)
  expect(await failure("docker://web")).toMatch(/^4 .*nothing runs as docker:\/\/web/)
  mkdirSync(join(root, "web"))
  writeFileSync(join(root, "web/bare"), "")
  expect(await failure("docker://web")).toMatch(/^4 .*install ptyard and Node there/)
  writeFileSync(join(root, ".denied"), "")
  expect(await failure("docker://web")).toMatch(/^4 .*docker was denied.*daemon socket/)
})

it.each([
  "docker://-H",
  "docker://a;b",
  "docker://",
  "nomad://-address=x",
  "nomad://a#-t",
  "k8s://-A/x",
  "k8s://a/--all",
  "k8s://a",
  "k8s://a/$(x)=y",
])("refuses %s before it runs anything", async (host) => {
  const { root, cli } = setUp()
  expect(await cli.run(["--host", host, "ls"])).toMatchObject({ code: 2, stderr: expect.stringContaining("; write ") })
  expect(existsSync(join(root, ".calls"))).toBe(false)
})
