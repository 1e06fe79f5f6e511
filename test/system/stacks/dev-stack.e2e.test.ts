// A developer's stack through the built command: real servers, ports, checkouts, links and hooks.
import { execFileSync } from "node:child_process"
import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { bin, shareDaemon, startProcess } from "../../support/cli.ts"
import { makeProject } from "../../support/project.ts"
import { hasSshd, startHosts } from "../../support/sshd.js"
import { hasProgram, processesWith, uniqueSeconds } from "../../support/system.ts"

const sharedCli = shareDaemon()

const server = (answer = "ok") => `const server = require("http").createServer((request, response) => {
  response.setHeader("connection", "close").end(${JSON.stringify(answer)})
  if (request.url === "/close") server.close(), setInterval(() => {}, 1e6)
}).listen(process.env.PORT, "127.0.0.1")`

const project = (files) => makeProject(sharedCli(), files)
const stack = (processes, more = {}) => ({ name: "s", processes, ...more })
const get = async (port, path = "") => (await fetch(`http://127.0.0.1:${port}/${path}`)).text()

describe("readiness", () => {
  it("follows a server under node --watch as it breaks and is mended", async () => {
    const cli = project({
      "api.js": server(),
      "ptyard.yaml": stack({ api: { command: "node --watch api.js", port: "auto" } }),
    })
    const { port } = JSON.parse(await cli.ok("up", "--wait", "--json")).processes[0]
    expect(await get(port)).toBe("ok")
    cli.write("api.js", "const = 1")
    await cli.ok("wait", "api", "--activity", "error")
    // `up` gives the broken process a second run.
    for (const { code, stderr } of [await cli.run(["up", "--wait"]), await cli.run(["wait", "api", "--ready"])])
      expect([code, stderr]).toEqual([1, expect.stringMatching(/broken: SyntaxError/)])
    cli.write("api.js", server("mended"))
    await expect.poll(async () => (await cli.info("api")).why).not.toContain("broken")
    await cli.ok("wait", "api", "--ready")
    expect([await get(port), await cli.info("api")]).toMatchObject([
      "mended",
      { activity: null, attention: null, run: 2 },
    ])
  })

  it("asks the probe again, and notices by itself that a server has stopped listening", async () => {
    const api = { command: "node api.js", port: "auto" }
    const cli = project({
      "api.js": server(),
      up: "",
      "ptyard.yaml": stack({ a: api, b: api, c: { command: "sleep 600", ready: { exec: "test -e up" } } }),
    })
    const [a, b] = JSON.parse(await cli.ok("up", "--wait", "--json")).processes
    await Promise.all([get(a.port, "close"), get(b.port, "close")])
    rmSync(cli.path("up"))
    const ready = (id) => cli.call("wait", { id, conditions: [{ ready: true }], timeout: 0 })
    await expect(ready("a")).rejects.toMatchObject({ reason: "timeout" })
    expect(await cli.run(["up", "c", "--wait", "--timeout", "1ms"])).toMatchObject({
      code: 124,
      stderr: expect.stringContaining("exit code 1"),
    })
    await expect
      .poll(() => cli.info("b"))
      .toMatchObject({
        state: "starting",
        activity: { state: "error", message: `port ${b.port} no longer answers (connection refused)` },
      })
    cli.write("up", "")
    await cli.ok("wait", "c", "--ready")
  })

  it("does not count another checkout's listener, and names it", async () => {
    const cli = project({
      "one/api.js": server(),
      "one/ptyard.yaml": stack({ api: { command: "node api.js", port: "auto" } }),
    })
    const { port } = JSON.parse((await cli.at("one", "up", "--wait", "--json")).stdout).processes[0]
    const waiter = (ready) => ({ command: "read x", ready: { timeout: "1h", ...ready } })
    cli.write("ptyard.yaml", {
      name: "two",
      processes: {
        a: waiter({ port }),
        b: waiter({ http: `http://localhost:${port}` }),
        c: waiter({ port, owner: "any" }),
      },
    })
    await cli.ok("up", "-d")
    const why = expect.stringMatching(new RegExp(`port ${port} is held by \\S+ \\(pid \\d+\\) of s/api`))
    await expect
      .poll(async () => (await cli.list()).slice(1))
      .toMatchObject([{ state: "starting", why }, { state: "starting", why }, { state: "ready" }])
  })
})

describe("a port that is rightly held elsewhere", () => {
  it.skipIf(!hasSshd)("counts for a tunnel, whose listener is in a master that was there before", async () => {
    const { ssh, root, stop } = await startHosts(["far"])
    onTestFinished(stop)
    const cli = project({ "api.js": server("far") })
    const control = [...ssh, "-S", `${root}/master`].join(" ")
    const master = startProcess("sh", ["-c", `exec ${control} -MN far`])
    await expect.poll(() => existsSync(`${root}/master`) || master.stderr()).toBe(true)
    const command = `${control} -O forward -L 127.0.0.1:$PORT:127.0.0.1:\${api.port} far && read x`
    const api = { command: "node api.js", port: "auto" }
    cli.write("ptyard.yaml", stack({ api, tunnel: { command, port: "auto", dependsOn: ["api"] } }))
    const { env } = JSON.parse(await cli.ok("up", "--wait", "--json"))
    expect(await get(env.TUNNEL_PORT)).toBe("far")
    expect((await cli.info("tunnel")).why).toContain(`held by ssh (pid ${master.child.pid})`)
  })

  it.skipIf(!hasProgram("redis-server"))("counts for a declared daemon, which a stop ends", async () => {
    const command = "redis-server --bind 127.0.0.1 --port $PORT --save '' --daemonize yes; sleep infinity"
    const stop = { command: "redis-cli -p $PORT shutdown nosave" }
    const cli = project({ "ptyard.yaml": stack({ db: { command, port: "auto", stop } }) })
    const { port } = JSON.parse(await cli.ok("up", "--wait", "--json")).processes[0]
    expect(processesWith(`redis-server 127.0.0.1:${port}`)).toHaveLength(1)
    await cli.ok("down")
    await expect.poll(() => processesWith(`redis-server 127.0.0.1:${port}`)).toEqual([])
  })
})

describe("ports and checkouts", () => {
  it("runs two worktrees side by side, and each folder means its own stack", async () => {
    const processes = {
      api: { command: "pwd; node api.js", port: "auto" },
      web: { command: "echo api=$API; sleep 600", env: { API: "${api.port}" }, ready: { log: "api=" } },
    }
    const cli = project({ "main/api.js": server(), "main/src/a": "", "main/ptyard.yaml": stack(processes) })
    const git =
      "git init -q; git add .; git -c user.name=t -c user.email=t@localhost commit -qm t; git worktree add -q ../fix"
    execFileSync("sh", ["-ec", git], { cwd: cli.path("main") })
    const up = async (folder) => JSON.parse((await cli.at(folder, "up", "--wait", "--json")).stdout)
    const [main, fix] = [await up("main"), await up("fix/src")]
    expect([main.stack, fix.stack, main.env.API_PORT === fix.env.API_PORT]).toEqual(["s", "s@fix", false])
    const [logs, check, listing] = await Promise.all([
      cli.at("fix/src", "logs", "web"),
      cli.at("fix/src", "check"),
      cli.ok("ls", "--usage", "--json"),
    ])
    expect([logs.stdout, check.code]).toEqual([`api=${fix.env.API_PORT}\n`, 0])
    expect(JSON.parse(listing)[0].usage).toEqual({
      cpuMs: expect.any(Number),
      memoryBytes: expect.any(Number),
      ports: [main.processes[0].port],
      foreground: expect.any(String),
      folder: cli.path("main"),
    })
    await cli.at("fix/src", "down")
    expect((await cli.list()).map(({ stack: name, state }) => `${name} ${state}`)).toEqual([
      "s ready",
      "s ready",
      "s@fix stopped",
      "s@fix stopped",
    ])
    expect(await up("fix")).toEqual(fix)
  })

  it("follows a link each time it is used", async () => {
    const release = (number) => ({
      [`r${number}/ptyard.yaml`]: {
        processes: { a: { command: "cat v; read x", restart: "always" }, b: "cat v; read x" },
      },
      [`r${number}/v`]: `release ${number}\n`,
    })
    const cli = project({ ...release(1), ...release(2) })
    symlinkSync("r1", cli.path("current"))
    await cli.at("current", "up", "-d")
    rmSync(cli.path("current"))
    symlinkSync("r2", cli.path("current"))
    await cli.call("keys", { id: "a", keys: ["Enter"] })
    await cli.call("restart", { id: "b" })
    for (const id of ["a", "b"])
      await expect.poll(async () => (await cli.call("screen", { id })).text).toContain("release 2")
    expect((await cli.at("current", "up", "-d")).code).toBe(0)
    await cli.at("current", "down")
    expect((await cli.list()).map(({ state }) => state)).toEqual(["stopped", "stopped"])
  })
})

it("restarts a process as its file is now, and leaves it running if that is invalid", async () => {
  const file = (word) => stack({ a: `echo ${word} $V; sleep 600`, b: `echo ${word}; sleep 600` })
  const cli = project({ "ptyard.yaml": file("old"), ".env": "V=1" })
  await cli.ok("up", "-d")
  cli.write("ptyard.yaml", file("new"))
  cli.write(".env", "V=2")
  await cli.call("restart", { id: "a" })
  await cli.shows("a", "new 2")
  cli.write("ptyard.yaml", "processes:\n  a: { comand: x }")
  expect(await cli.run(["restart", "a"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${cli.path("ptyard.yaml")}:2:`),
  })
  expect(await cli.list()).toMatchObject([
    { status: "running", run: 2 },
    { status: "running", run: 1 },
  ])
})

it("runs a package's scripts with no file, and then from the file that init writes", async () => {
  const cli = project({
    "package.json": { workspaces: ["apps/*"], scripts: { lint: "tool lint" } },
    "apps/api/package.json": { name: "api", scripts: { dev: "tool dev && echo built in 5ms. && sleep 600" } },
    "node_modules/.bin/tool": '#!/bin/sh\necho "did $1"',
  })
  expect((await cli.at("apps/api", "up", "-d")).stdout).toBe("started    api\n")
  await cli.ok("up", "-d", "lint")
  await Promise.all([cli.shows("api", "did dev"), cli.shows("lint", "did lint")])
  expect(await cli.ok("up", "--wait")).toMatch(/api +ready +unchanged\nlint +completed +unchanged$/)
  await cli.ok("init")
  expect((await cli.run(["init"])).code).toBe(1)
  cli.write("ptyard.yaml", `${cli.read("ptyard.yaml")}  direct: tool direct\n`)
  await cli.ok("up", "-d")
  await cli.shows("direct", "did direct")
})

describe("run", () => {
  it("gives the command the stack's variables and its own output, and leaves nothing", async () => {
    const time = uniqueSeconds()
    const env = { URL: "http://127.0.0.1:${api.port}" }
    const cli = project({
      "api.js": server(),
      "ptyard.yaml": stack({ api: { command: `echo noise; node api.js ${time}`, port: "auto" } }, { env }),
    })
    const script = `node -e 'fetch(process.env.URL).then((r) => r.text()).then(console.log)'; sleep ${time} >&- 2>&- & exit 7`
    expect(await cli.run(["run", "--", "sh", "-c", script])).toMatchObject({ code: 7, stdout: "ok\n" })
    expect(processesWith(time)).toEqual([])
  })

  it("lets the command read this run's logs, not those that an earlier one left in the daemon", async () => {
    const cli = project({ "ptyard.yaml": stack({ api: { command: "cat word; exec cat", ready: { log: "run" } } }) })
    writeFileSync(join(cli.cwd, "word"), "old run\n")
    await cli.ok("up", "-d", "--wait")
    await cli.ok("down")
    writeFileSync(join(cli.cwd, "word"), "new run\n")
    expect(await cli.ok("run", "--", process.execPath, bin, "logs", "api")).toBe("new run")
  })

  it("shows a failing process's last lines, whether the command has begun or not", async () => {
    const time = uniqueSeconds()
    const early = project({ "ptyard.yaml": stack({ db: { command: "echo no disk; exit 3", ready: { log: "up" } } }) })
    const late = project({
      "ptyard.yaml": stack({
        db: { command: "echo up; until [ -e go ]; do sleep .05; done; echo no disk; exit 3", ready: { log: "up" } },
      }),
    })
    const results = await Promise.all(
      [early, late].map((cli) => cli.run(["run", "--", "sh", "-c", `touch go; sleep ${time}`])),
    )
    const stderr = expect.stringMatching(/last lines of db ---\n(up\n)?no disk/)
    expect(results).toMatchObject([
      { code: 1, stderr },
      { code: 3, stderr },
    ])
    expect([existsSync(early.path("go")), processesWith(time)]).toEqual([false, []])
  })

  it.each([
    ["SIGTERM", 143],
    ["SIGKILL", null],
  ])("leaves nothing after %s", async (signal, code) => {
    const time = uniqueSeconds()
    const cli = project({ "ptyard.yaml": stack({ db: { command: `echo up; sleep ${time}`, ready: { log: "up" } } }) })
    const run = cli.start(["run", "--", "sh", "-c", `echo begun; sleep ${time}`])
    await expect.poll(run.stdout).toContain("begun")
    run.child.kill(signal)
    expect((await run.done).code).toBe(code)
    await expect.poll(() => processesWith(time)).toEqual([])
  })
})

it("tells hooks of events through their environment, and reports one that fails", async () => {
  const time = uniqueSeconds()
  const note = 'echo "$PTYARD_NAME $PTYARD_EVENT $PTYARD_EVIDENCE" >> events'
  const on = { ready: `${note}; sleep ${time}`, problem: `${note}; echo no mail; exit 9`, failed: note }
  const command = "echo up; read x; echo 'FATAL $(touch owned)'; read x; exit 4"
  const cli = project({
    "ptyard.yaml": stack({ a: { command, ready: { log: "up" }, problems: { on: "^FATAL" }, on } }),
  })
  await cli.ok("up", "--wait")
  await expect.poll(() => processesWith(`sleep ${time}`).length).toBeGreaterThan(0)
  await cli.call("keys", { id: "a", keys: ["Enter"] })
  await expect.poll(async () => (await cli.info("a")).why).toContain("its problem hook failed (exit code 9, no mail)")
  await cli.call("keys", { id: "a", keys: ["Enter"] })
  await expect
    .poll(() => cli.read("events"))
    .toBe("a ready its output matches `up`\na problem FATAL $(touch owned)\na failed it exited with code 4\n")
  await cli.call("remove", { id: "a" })
  await expect.poll(() => processesWith(time)).toEqual([])
  expect(existsSync(cli.path("owned"))).toBe(false)
})

it("writes plain lines to a rotated file, and says when it cannot", async () => {
  const a = { command: "printf '\\033[1m'; seq 30000; printf end", logFile: "logs/a.log", logLimit: "64KiB" }
  const cli = project({ "ptyard.yaml": stack({ a, b: { command: "echo x", logFile: "ptyard.yaml/b.log" } }) })
  const { code, stderr } = await cli.run(["up"])
  expect([code, stderr]).toEqual([0, expect.stringContaining("its log file cannot be written")])
  const texts = readdirSync(cli.path("logs"))
    .toSorted()
    .toReversed()
    .map((name) => cli.read(`logs/${name}`))
  expect(texts.map((text) => text.length <= 65_536)).toEqual([true, true, true])
  expect(texts.join("")).toBe(`${Array.from({ length: 30_000 }, (_, at) => at + 1).join("\n")}\nend\n`)
})

it.skipIf(process.platform !== "linux")("takes one of the system's watches for each folder", async () => {
  const files = Array.from({ length: 300 }, (_, at) => [`src/${at % 3}/${at}.js`, ""])
  const a = { command: "cat src/2/299.js; read x", watch: ["src"] }
  const cli = project({ ...Object.fromEntries(files), "ptyard.yaml": stack({ a }) })
  await cli.ok("up", "--wait")
  cli.write("src/2/299.js", "changed")
  await expect.poll(async () => (await cli.call("screen", { id: "a" })).text).toContain("changed")
  const listing = `cat /proc/${await cli.daemonPid()}/fdinfo/* | grep -c '^inotify wd'`
  expect(Number(execFileSync("sh", ["-c", listing], { stdio: "pipe" }))).toBeLessThanOrEqual(5)
})
