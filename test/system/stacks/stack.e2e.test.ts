import { once } from "node:events"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"
import { hasProgram, isAlive, processesWith, tempFolder, uniqueSeconds } from "../../support/system.ts"

const sharedCli = shareDaemon()

/** A folder with these files; an object becomes the processes of its ptyard.yaml. */
const stackIn = (processes, files = {}, cli = sharedCli()) => {
  const write = (name, text) => writeFileSync(join(cli.cwd, name), text)
  const edit = (next) => write("ptyard.yaml", JSON.stringify({ name: "s", processes: next }))
  if (processes) edit(processes)
  for (const [name, text] of Object.entries(files)) write(name, text)
  const lines = (name) =>
    existsSync(join(cli.cwd, name)) ? readFileSync(join(cli.cwd, name), "utf8").split("\n").slice(0, -1) : []
  return { ...cli, write, edit, lines }
}

/** The same with a home of its own. */
const stackAloneIn = (processes, files = {}) => stackIn(processes, files, makeCli())

const serving = (more = {}) => ({ command: "echo up; sleep 600", ready: { log: "up" }, ...more })

describe("up in the foreground", () => {
  it("ends with the code of a process that fails, names it, and stops the others", async () => {
    const time = uniqueSeconds()
    const cli = stackAloneIn({
      a: { command: "echo last words; exit 7", dependsOn: ["b"] },
      b: serving({ command: `echo up; sleep ${time}` }),
    })
    const { code, stdout, stderr } = await cli.run(["up"])
    expect([code, stdout]).toEqual([7, "b | up\na | last words\n"])
    expect(stderr).toContain("a has failed: it exited with code 7")
    expect(processesWith(time)).toEqual([])
    // It has started no daemon, stored nothing, and taken its socket away.
    expect(readdirSync(cli.home, { recursive: true })).toEqual(["run"])
  })

  it("never mixes two processes in a line, loses none, and ends with 0 when all have completed", async () => {
    const after = (file) => `until [ -e ${file} ]; do sleep .05; done`
    // "b" prints in the middle of the line of "a".
    const cli = stackIn({
      a: `${after("b-runs")}; printf A1; touch a-printed; ${after("b-printed")}; echo A2`,
      b: `touch b-runs; ${after("a-printed")}; printf B; touch b-printed`,
      flood: "seq 400000",
    })
    const { code, stdout } = await cli.run(["up"])
    const lines = stdout.split("\n").slice(0, -1)
    expect([code, lines.length, lines.findLast((line) => line.startsWith("flood"))]).toEqual([
      0,
      400_002,
      "flood | 400000",
    ])
    expect(lines.filter((line) => !line.startsWith("flood")).sort()).toEqual(["a     | A1A2", "b     | B"])
  })

  it("stops in reverse order on a signal, and kills on a second", async () => {
    const loop = (trap) => `trap '${trap}' TERM; echo up; while :; do sleep .05; done`
    const cli = stackIn({
      db: serving({ command: loop("echo db >> n"), stop: { grace: "1h" } }),
      web: serving({ command: loop("sleep .2; echo web >> n; echo bye; exit"), dependsOn: ["db"] }),
    })
    const up = cli.start(["up"])
    await expect.poll(up.stderr).toContain("web is ready")
    up.child.kill("SIGTERM")
    await expect.poll(() => cli.lines("n")).toEqual(["web", "db"])
    await expect.poll(() => up.child.kill("SIGTERM")).toBe(false)
    expect(await up.done).toMatchObject({ code: 143, stdout: expect.stringContaining("web | bye") })
  })

  it("stops the stack when its reader has gone", async () => {
    const time = uniqueSeconds()
    const up = stackIn({ a: `sleep ${time} & yes` }).start(["up"])
    await once(up.child.stdout, "data")
    up.child.stdout.destroy()
    expect((await up.done).code).toBe(141)
    expect(processesWith(time)).toEqual([])
  })

  it("runs a Procfile, also as Windows saves it, and refuses an empty one", async () => {
    const cli = stackIn(undefined, {
      Procfile: "\ufeffweb-1: echo a:b $PORT\r\nw: echo $PORT $V\r\n",
      ".env": "V=1.10\r\n",
    })
    expect((await cli.run(["up"], { env: { PORT: "" } })).stdout.split("\n").sort()).toEqual([
      "",
      "w     | 5100 1.10",
      "web-1 | a:b 5000",
    ])
    cli.write("Procfile", "")
    expect(await cli.run(["up"])).toMatchObject({
      code: 2,
      stderr: "ptyard: Procfile: there are no processes to run\n",
    })
  })
})

describe("up in the daemon", () => {
  it("lets wait --ready accept a job that completed, but not a server that exited before its probe passed", async () => {
    const cli = stackIn({ job: "true", server: serving({ command: "true" }) })
    await cli.ok("up", "-d")
    await cli.ok("wait", "job", "--ready")
    expect(await cli.run(["wait", "server", "--ready"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("has completed (it exited with code 0 before it was ready)"),
    })
  })

  it("fails at once when a dependency has failed for good, and releases its dependent when it is mended", async () => {
    const cli = stackIn({
      db: serving({ command: "[ -e mended ] || { echo FATAL; exit 1; }; echo up; sleep 600" }),
      web: serving({ dependsOn: ["db"] }),
    })
    const { code, stderr } = await cli.run(["up", "-d", "--wait"])
    expect(code).toBe(1)
    expect(stderr).toMatch(/db has failed: it exited with code 1.*\n--- the last lines of db ---\nFATAL\n$/)
    expect(await cli.info("web")).toMatchObject({ state: "blocked", status: "pending", pid: null })
    expect(await cli.ok("why", "web")).toBe(
      "web is blocked: it needs db to be ready, but db failed: it exited with code 1.",
    )
    expect((await cli.run(["wait", "web", "--ready"])).code).toBe(1)
    cli.write("mended", "")
    await cli.ok("restart", "db")
    await cli.ok("wait", "web", "--ready")
  })

  it("starts a dependent once when its dependency fails once and then comes up", async () => {
    const cli = stackIn({
      db: serving({
        command: "[ -e tried ] || { touch tried; echo FATAL; exit 1; }; echo up; sleep 600",
        restart: "on-failure",
      }),
      web: serving({ command: "echo web >> n; echo up; sleep 600", dependsOn: ["db"] }),
      other: serving(),
    })
    expect(await cli.ok("up", "-d", "--wait", "web")).toMatch(
      /db +ready +started\nother +stopped +idle\nweb +ready +started$/,
    )
    expect(cli.lines("n")).toEqual(["web"])
    expect(await cli.ok("logs", "db")).toBe("FATAL\n── restarted ──\nup")
    expect(await cli.ok("ls")).toMatch(/db +\S+ +s +running +ready +\S+ +1 /)
  })

  it("times out with 124, saying what it waited for", async () => {
    const { code, stderr } = await stackIn({ a: serving({ ready: { log: "never" } }) }).run([
      "up",
      "--wait",
      "--timeout",
      "200ms",
    ])
    expect(code).toBe(124)
    expect(stderr).toContain("timed out after 200ms; a is starting: it will be ready once its output matches `never`")
  })

  it("applies an edited file, ignores an invalid one, and goes down despite it", async () => {
    const echo = serving({ command: 'echo "up $V-$KEY."; sleep 600' })
    const cli = stackAloneIn({ a: echo }, { ".env": "KEY=old" })
    await cli.run(["daemon", "start"], { env: { V: "one" } })
    await cli.run(["up", "--wait"], { env: { V: "two" } })
    cli.write(".env", "")
    cli.edit({ a: echo, b: serving() })
    expect(await cli.ok("up", "--wait")).toMatch(/a +ready +restarted\nb +ready +started$/)
    expect(await cli.ok("logs", "a")).toBe("up two-old.\n── restarted ──\nup -.")

    const pids = (await cli.list()).map(({ pid }) => pid)
    cli.write("ptyard.yaml", "processes:\n  a:\n    command: x\n    restrat: always\n")
    const refused = await cli.run(["up", "-d"])
    expect(refused).toMatchObject({
      code: 2,
      stderr: 'ptyard: ptyard.yaml:4: processes.a: unknown key "restrat"; did you mean "restart"?\n',
    })
    mkdirSync(join(cli.cwd, "other"))
    expect((await cli.run(["down", "-f", "other"])).code).toBe(2)
    expect(pids.map(isAlive)).toEqual([true, true])
    await cli.ok("down")
    expect(pids.map(isAlive)).toEqual([false, false])
  })

  it("leaves no job behind, also of a program that ignores signals, and leaves it stopped", async () => {
    const time = uniqueSeconds()
    const cli = stackIn({
      jobs: serving({ command: ["bash", "-c", `set -m; sleep ${time} & echo up; wait`], restart: "always" }),
      deaf: serving({
        command: `trap "" TERM HUP; echo up; while :; do sleep ${time}; done`,
        restart: "always",
        stop: { grace: "200ms" },
      }),
    })
    await cli.ok("up", "--wait")
    const stopped = JSON.parse(await cli.ok("stop", "jobs", "s/deaf", "--json"))
    expect(stopped).toMatchObject([{ state: "stopped" }, { state: "stopped", signal: "SIGKILL" }])
    expect(processesWith(time)).toEqual([])
  })

  it("takes over the sessions that a crash of daemon and keeper left, with their logs", async () => {
    const cli = stackAloneIn({ a: serving(), off: serving({ autostart: false }) })
    await cli.ok("up", "--wait")
    const before = await cli.info("a")
    await cli.crashBoth()
    await expect.poll(() => isAlive(before.pid)).toBe(false)
    expect(await cli.ok("why", "a")).toBe("a has failed: the daemon that supervised it has ended.")
    expect(await cli.run(["down", "s"])).toMatchObject({ code: 0, stderr: "" })
    expect((await cli.run(["down", "other"])).code).toBe(1)
    await cli.ok("up", "--wait")
    expect(await cli.list()).toMatchObject([{ id: before.id, state: "ready", restarts: 0 }, { state: "stopped" }])
    expect(await cli.ok("logs", "a")).toBe("up\n── restarted ──\nup")
  })

  it("knows a process that was restarted by hand under a new daemon: down stops it, and up takes it over", async () => {
    const time = uniqueSeconds()
    const cli = stackAloneIn({ a: serving({ command: `echo up; exec sleep ${time}` }) })
    await cli.ok("up", "--wait")
    await cli.ok("daemon", "stop")
    await cli.ok("restart", "a")
    expect(await cli.info("a")).toMatchObject({ status: "running", state: null, why: null })

    const elsewhere = join(tempFolder(), "ptyard.yaml")
    writeFileSync(elsewhere, "{ name: s, processes: { a: sleep 600 } }")
    for (const command of [["down"], ["up", "-d"]]) {
      const stderr = expect.stringContaining('"a" of the stack "s" is running in ')
      expect(await cli.run([...command, "-f", elsewhere])).toMatchObject({ code: 1, stderr })
    }
    expect(await cli.run(["down"])).toMatchObject({ code: 0, stderr: "" })
    expect(processesWith(time)).toEqual([])

    await cli.ok("restart", "a")
    const { id } = await cli.info("a")
    await cli.ok("up", "--wait")
    expect(await cli.list()).toMatchObject([{ id, state: "ready" }])
    expect(processesWith(time)).toHaveLength(1)
  })

  it("takes STACK/ for all of one stack's sessions, and tells two stacks apart in JSON", async () => {
    const cli = stackIn({ a: "seq 2", b: { command: "seq 3", dependsOn: { a: "completed" } } })
    cli.write("t.yaml", "{ name: t, processes: { a: seq 4 } }")
    await cli.ok("up", "-d")
    await cli.ok("up", "-d", "-f", "t.yaml")
    await expect.poll(async () => (await cli.list()).map(({ state }) => state)).toEqual(Array(3).fill("completed"))
    expect(await cli.ok("logs", "-n1", "s/")).toBe("a | 2\nb | 3")
    expect(JSON.parse(await cli.ok("grep", "--json", "2", "t/"))).toMatchObject({ name: "a", stack: "t", text: "2" })
    await cli.ok("rm", "s/")
    expect(await cli.list()).toMatchObject([{ name: "a", stack: "t" }])
    expect((await cli.run(["rm", "s/"])).code).toBe(3)
  })

  it("marks a question that is the first thing after a restart", async () => {
    const cli = stackIn({ a: "printf 'Overwrite? [y/N] '; read x" })
    await cli.ok("up", "--wait")
    await cli.ok("restart", "a")
    const attention = { reason: "prompt", evidence: "Overwrite? [y/N]" }
    await expect.poll(() => cli.info("a")).toMatchObject({ run: 2, attention })
  })

  it("refuses a stack of over 8 MiB before anything starts, and the daemon goes on", async () => {
    const names = Array.from({ length: 100 }, (_, n) => [`p${n}`, "sleep 600"])
    const cli = stackIn(Object.fromEntries(names), { ".env": `BIG=${"x".repeat(100_000)}` })
    await cli.sh("other", "cat")
    expect(await cli.run(["up", "-d"])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^ptyard: ptyard.yaml:1: .* larger than the limit of 8 MiB\n$/),
    })
    expect(await cli.list()).toMatchObject([{ name: "other", status: "running" }])
  })

  it("opens the dashboard on a terminal, and leaves the stack up", async () => {
    const cli = stackIn({ api: serving({ command: "echo up and SERVING; sleep 600" }) })
    const terminal = await cli.terminal(["up"])
    await terminal.shows("up and SERVING")
    await terminal.type("q")
    expect((await terminal.exit()).exitCode).toBe(0)
    expect((await cli.info("api")).status).toBe("running")
  })

  it("brings 200 processes up and down", async () => {
    const time = uniqueSeconds()
    const entry = (n) => [`p${n}`, { command: ["sleep", time], dependsOn: n < 10 ? [] : { [`p${n % 10}`]: "started" } }]
    const cli = stackIn(Object.fromEntries(Array.from({ length: 200 }, (_, n) => entry(n))))
    await cli.ok("up", "--wait")
    expect(processesWith(time)).toHaveLength(200)
    const stopped = JSON.parse(await cli.ok("down", "--json"))
    expect(stopped.filter(({ state }) => state === "stopped")).toHaveLength(200)
    expect(processesWith(time)).toEqual([])
  })

  it("restarts a killed redis-server, which is then ready again", async ({ skip }) => {
    if (!hasProgram("redis-server")) skip("redis-server is not installed")
    const probe = createServer().listen(0, "127.0.0.1")
    await once(probe, "listening")
    const { port } = probe.address()
    await once(probe.close(), "close")
    const cli = stackIn({
      db: {
        command: ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""],
        ready: { port },
        restart: "on-failure",
      },
    })
    await cli.ok("up", "--wait")
    const { pid } = await cli.info("db")
    process.kill(pid, "SIGKILL")
    await expect.poll(() => cli.info("db")).toMatchObject({ state: "ready", restarts: 1 })
    expect(await cli.ok("why", "db")).toContain("restarted after it was ended by SIGKILL")
    expect(await cli.ok("capture", "--", "redis-cli", "-h", "127.0.0.1", "-p", `${port}`, "ping")).toBe("PONG")
  })

  it("runs the example stack, whose worker crashes and comes back", async () => {
    const cli = sharedCli({ env: { JOB_MS: "100" } })
    cpSync(join(import.meta.dirname, "../../../examples/dev-stack"), cli.cwd, {
      recursive: true,
      filter: (path) => !path.endsWith(".data"),
    })
    writeFileSync(join(cli.cwd, "package.json"), '{ "type": "module" }')
    expect(await cli.ok("check")).toMatch(/1\. migrate\n +2\. server\n +3\. worker$/)
    await cli.ok("up", "--wait")
    await expect.poll(() => cli.ok("logs", "worker")).toContain("FATAL job 12 is malformed\n── restarted ──\n✓ job 13")
    expect(JSON.parse(await cli.ok("down", "--json")).map(({ state }) => state)).toEqual([
      "completed",
      "stopped",
      "stopped",
    ])
  })
})

it("start --restart supervises one session until it is stopped", async () => {
  const cli = stackIn()
  await cli.sh("a", "echo x >> n; [ $(wc -l < n) -gt 2 ] && exec sleep 600; exit 1", "--restart", "on-failure")
  await expect.poll(() => cli.info("a")).toMatchObject({ state: "ready", restarts: 2 })
  await cli.ok("kill", "a")
  expect(await cli.ok("why", "a")).toMatch(
    /^a is stopped: it was stopped on request.* It has been restarted 2 times\.$/,
  )
})

const corpus = process.env.PTYARD_CORPUS

describe.skipIf(!corpus)("other tools' own files (skipped without PTYARD_CORPUS)", () => {
  const compose = (name) => join(corpus, "stacks/process-compose", `process-compose-${name}`)
  const run = async (name) => {
    const { code, stdout, stderr } = await sharedCli().run(["up", "-f", compose(name)])
    return {
      code,
      stderr,
      order: Array.from(stdout.matchAll(/^process(\S+) +\| (?!──)/gm), ([, which]) => which).join(" "),
    }
  }

  it.each([
    ["chain-arrow.yaml", 0, /^8 7 6 5 4 3 2 1$/],
    ["chain-rhombus.yaml", 0, /^8 (7 6|6 7) 5 4 3 2 1$/],
    ["many-for-one.yaml", 0, /^1( [2-8]){7}$/],
    ["chain-with-errors.yaml", 1, /^8 7 6 6 5 5 4 3$/],
    ["scale.yaml", 0, /^3 2 (1-0 1-1|1-1 1-0)$/],
    ["dependent-on-failing-log-line.yml", 1, /^$/],
  ])("%s runs in dependency order", async (name, code, order) => {
    expect(await run(name)).toMatchObject({ code, order: expect.stringMatching(order) })
  })

  it("refuses the cycle, with its path", async () => {
    expect(await run("circular.yaml")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/yaml:6: .*process1 -> process2 -> process1/),
    })
  })

  it("runs the shutdown commands in reverse order", async () => {
    const cli = stackIn()
    const file = compose("shutdown-inorder.yaml")
    await cli.run(["up", "--wait", "-f", file], { env: { PC_TEST_SHUTDOWN_LOG: join(cli.cwd, "n") } })
    await cli.ok("down", "-f", file)
    expect(
      cli
        .lines("n")
        .map((line) => line[0])
        .join(""),
    ).toMatch(/^B(CD|DC)A$/)
  })

  it("reads foreman's Procfiles", async () => {
    const check = (name) => sharedCli().run(["check", "--json", "-f", join(corpus, "stacks/procfile", name)])
    expect(JSON.parse((await check("Procfile")).stdout).order).toEqual([["ticker", "error", "utf8", "spawner"]])
    expect(JSON.parse((await check("Procfile.bad")).stdout).order).toEqual([["good", "bad"]])
    expect(await check("Procfile.without_colon")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("without_colon:1: expected"),
    })
  })
})
