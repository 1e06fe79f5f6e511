// Sessions outlive their daemon.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { bin, makeCli, startProcess } from "../../support/cli.ts"
import { isAlive, processesWith, uniqueSeconds } from "../../support/system.ts"

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1).join("\n")

/** Goes on once the file `go` is there. */
const gate = "until [ -e go ]; do sleep 0.02; done"
const open = (cli, name = "go") => writeFileSync(join(cli.cwd, name), "")
const lines = (cli, file) => readFileSync(join(cli.cwd, file), "utf8").trimEnd().split("\n")

/** A program in a Node of its own, with `sessions` of the daemon. */
const client = (cli, body) => {
  const program = `import { Session, Sessions } from "@ptyard/core"
    import { RemoteSessions } from "@ptyard/core/remote"
    import { Effect, Stream } from "effect"
    const main = Effect.gen(function* () { const sessions = yield* Sessions; ${body} })
    await Effect.runPromise(main.pipe(Effect.scoped, Effect.provide(RemoteSessions.layer)))`
  return startProcess(process.execPath, ["--input-type=module", "-e", program], {
    cwd: import.meta.dirname,
    env: cli.env,
  })
}

describe("after a crash of the daemon", () => {
  test("a flood is whole in the log, in logs -f and in a library's stream, and its program has its pid and exit code", async () => {
    const cli = makeCli()
    const parts = [1, 2, 3].map(
      (part) => `seq ${part * 100_000 - 99_999} ${part * 100_000}; until [ -e go${part} ]; do sleep 0.02; done`,
    )
    const id = await cli.sh("flood", `${gate}; ${parts.join("; ")}; exit 7`)
    const { pid } = await cli.info("flood")
    const follower = cli.start(["logs", "-f", "flood"])
    const reader = client(
      cli,
      `console.error("reading")
       yield* Stream.runForEach(sessions.output({ id: "flood" }), ({ data }) => Effect.sync(() => process.stdout.write(data)))`,
    )
    await expect.poll(reader.stderr).toContain("reading")
    open(cli)
    await expect.poll(() => reader.stdout() !== "" && follower.stdout() !== "").toBe(true)
    for (const part of [1, 2, 3]) {
      await cli.crash()
      expect(await cli.info("flood")).toMatchObject({ status: "running", pid, run: 1 })
      open(cli, `go${part}`)
    }
    expect(await cli.call("awaitExit", { id })).toEqual({ exitCode: 7, signal: null })
    const all = `${numbers(300_000)}\n`
    expect((await cli.run(["logs", "flood"])).stdout === all).toBe(true)
    expect((await reader.done).stdout === all.replaceAll("\n", "\r\n")).toBe(true)
    await expect.poll(() => follower.stdout() === all).toBe(true)
  })

  test.each([1, 2])(
    "a stream that had got nothing of run %i yet has all of it, though it comes back late",
    async (run) => {
      const cli = makeCli()
      const earlier = run === 1 ? "" : "[ -e ran ] || { echo earlier; touch ran; exit; };"
      const id = await cli.sh("s", `${earlier} ${gate}; seq 500000`)
      if (run === 2) await cli.call("awaitExit", { id }).then(() => cli.ok("restart", "s"))
      const reader = client(
        cli,
        `const print = ({ data }) => Effect.sync(() => process.stdout.write(data))
       yield* sessions.list()
       const reading = Stream.runForEach(sessions.output({ id: "s" }), print)
       yield* Effect.all([reading, Effect.map(sessions.list(), () => console.error("reading"))], { concurrency: 2 })`,
      )
      await expect.poll(reader.stderr).toContain("reading")
      reader.child.kill("SIGSTOP")
      await cli.crash()
      open(cli)
      await cli.call("awaitExit", { id })
      reader.child.kill("SIGCONT")
      const all = `${numbers(500_000)}\n`.replaceAll("\n", "\r\n")
      const { stdout } = await reader.done
      expect([stdout.length, stdout === all]).toEqual([all.length, true])
    },
  )

  test("a program that has ended meanwhile has its last words and its true status, and pending waits are answered", async () => {
    const cli = makeCli()
    await cli.sh("code", `${gate}; echo last words; exit 42`)
    await cli.sh("signal", `${gate}; kill -USR1 $$`)
    const pids = (await cli.list()).map(({ pid }) => pid)
    const exit = await cli.connected((sessions) => sessions.awaitExit({ id: "code" }))
    const text = await cli.connected((sessions) => sessions.wait({ id: "code", conditions: [{ text: "last words" }] }))
    await cli.crash(async () => {
      open(cli)
      await expect.poll(() => pids.filter(isAlive)).toEqual([])
    })
    expect([await exit.result, (await text.result).kind]).toEqual([{ exitCode: 42, signal: null }, "text"])
    expect(await cli.call("awaitExit", { id: "signal" })).toMatchObject({ signal: "SIGUSR1" })
  })

  test("the screen and its modes are whole, though the log has dropped what set them, and no query is answered twice", async () => {
    const cli = makeCli()
    const setUp = String.raw`stty raw -echo; printf '\033[?1049h\033[?1h\033[?1002h\033[>1u\033]2;my title\007HEADING\033[3;20r\033[3;1H'`
    const flood = String.raw`seq -f '%0500g' 1000 | sed 's/$/\r/'; printf '\033[c'; dd bs=100 count=1 2>/dev/null >answer`
    await cli.sh("tui", `${setUp}; ${flood}; printf END; exec cat -v`, "--log-limit", "64K")
    await cli.shows("tui", "END")
    const folder = join(cli.home, "sessions", (await cli.info("tui")).id)
    const saved = () => JSON.parse(readFileSync(join(folder, "screen"), "utf8").split("\n")[0]).offset
    await expect.poll(saved).toBeGreaterThan(450_000)
    const before = await cli.call("screen", { id: "tui" })
    expect(before).toMatchObject({
      title: "my title",
      modes: { alternateScreen: true, mouse: "drag", kittyKeyboard: 1 },
    })
    await cli.crash()
    expect(await cli.call("screen", { id: "tui" })).toEqual(before)
    await cli.call("write", { id: "tui", data: "!" })
    await cli.shows("tui", "END!")
    expect(await cli.ok("screen", "tui")).toMatch(/^HEADING\n[^]*END!$/)
  })

  test("a wait still starts from the last send, and takes no echo for output; none of that is on the disk", async () => {
    const cli = makeCli()
    await cli.sh("s", "echo old news; read line; stty -echo; echo muted; read secret; sleep 600")
    await cli.shows("s", "old news")
    await cli.send("s", "typed words", { enter: true })
    await cli.shows("s", "muted")
    await cli.crash()
    const timedOut = (text) => cli.run(["wait", "s", "--text", text, "--timeout", "300ms"]).then(({ code }) => code)
    expect(await Promise.all(["old news", "typed words", "muted"].map(timedOut))).toEqual([124, 124, 0])
    await cli.ok("send", "s", "hunter2", "--enter")
    await cli.ok("daemon", "restart")
    const files = readdirSync(cli.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    expect(files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("hunter2"))).toEqual([])
  })

  test("a shell has its commands and its activity, takes exec, and an old result does not pass for a new one", async () => {
    const cli = makeCli()
    await cli.ok("start", "-n", "s", "--", "bash", "--norc")
    await cli.ok("exec", "s", "cd /usr")
    await cli.send("s", `(cd ${cli.cwd}; ${gate}); false`, { enter: true })
    await cli.ok("wait", "s", "--activity", "working")
    await cli.crash()
    expect((await cli.run(["wait", "s", "--activity", "done,idle", "--timeout", "300ms"])).code).toBe(124)
    expect((await cli.info("s")).activity).toMatchObject({ state: "working" })
    open(cli)
    await cli.ok("wait", "s", "--activity", "error")
    expect(await cli.ok("exec", "s", "pwd")).toBe("/usr")
    expect((await cli.call("commands", { id: "s" })).map(({ exitCode }) => exitCode)).toEqual([0, 1, 0])
  })

  test("an attached terminal goes on, with no key typed twice", async () => {
    const cli = makeCli()
    await cli.sh("s", "stty -icanon -echo; echo ready; exec tee typed")
    const terminal = await cli.terminal(["attach", "s"])
    await terminal.shows("ready")
    for (const word of ["one", "two"]) {
      await terminal.type(`${word} `)
      await terminal.shows(word)
      await cli.crash()
      await expect.poll(async () => (await cli.info("s")).viewers).toBe(1)
    }
    await terminal.type("three")
    await terminal.shows("one two three")
    await terminal.type("\x1c")
    expect([(await terminal.exit()).exitCode, lines(cli, "typed")]).toEqual([0, ["one two three"]])
  })

  test("the dashboard and events go on", async () => {
    const cli = makeCli()
    await cli.sh("first", `echo before; ${gate}; echo afterwards; sleep 600`)
    const [dashboard, events] = [await cli.terminal([]), cli.start(["events", "--json"])]
    await dashboard.shows("before")
    await expect
      .poll(async () => {
        await cli.ok("title", "first", `${Math.random()}`)
        return events.stdout()
      })
      .toContain("pty.updated")
    await cli.crash()
    open(cli)
    await dashboard.shows("afterwards")
    await expect.poll(events.stdout).toContain("pty.missed")
    await cli.sh("second", "sleep 600")
    await dashboard.shows("second")
    await expect.poll(events.stdout).toContain("pty.created")
  })

  test("a scoped session still ends with its client, also one that died while there was no daemon", async () => {
    const cli = makeCli()
    const owner = (name) =>
      client(
        cli,
        `yield* Session.spawn({ name: "${name}", command: "cat" }); console.log("up"); yield* Effect.sleep("1 hour")`,
      )
    const [stays, dies] = [owner("stays"), owner("dies")]
    await expect.poll(() => stays.stdout() + dies.stdout()).toBe("up\nup\n")
    await cli.crash(() => dies.child.kill("SIGKILL"))
    const names = async () => (await cli.list()).map(({ name }) => name)
    await expect.poll(names).toEqual(["stays"])
    stays.child.kill("SIGKILL")
    await expect.poll(names).toEqual([])
  })

  test("a call that changes something fails, and the stop that it began is finished", async () => {
    const cli = makeCli()
    await cli.sh(
      "s",
      `sh -c "trap 'echo ending; ${gate}; exit' TERM; echo up; while :; do sleep 0.02; done"; echo after`,
    )
    await cli.shows("s", "up")
    const stop = cli.start(["stop", "s", "--grace", "1m"])
    await cli.shows("s", "ending")
    await cli.crash()
    expect(await stop.done).toMatchObject({ code: 4, stderr: expect.stringContaining("lost the connection") })
    open(cli)
    await cli.call("awaitExit", { id: "s" })
    expect(await cli.info("s")).toMatchObject({ endedBy: "stop" })
  })

  test("a run that was forked but not stored is taken over", async () => {
    const cli = makeCli()
    const id = await cli.sh("s", `echo up; ${gate}; exit 3`)
    await cli.shows(id, "up")
    const { pid } = await cli.info("s")
    const folder = join(cli.home, "sessions", id)
    await cli.crash(() => {
      const record = JSON.parse(readFileSync(join(folder, "session.json"), "utf8"))
      const info = { ...record.info, status: "pending", run: 0, pid: null }
      writeFileSync(join(folder, "session.json"), JSON.stringify({ ...record, info }))
    })
    expect(await cli.info("s")).toMatchObject({ status: "running", run: 1, pid })
    open(cli)
    expect([(await cli.run(["wait", "s", "--exit"])).code, await cli.ok("logs", "s")]).toEqual([3, "up"])
  })

  test("a stack stays supervised, with its pids, counts, schedule, hooks and log file", async () => {
    const cli = makeCli()
    writeFileSync(
      join(cli.cwd, "ptyard.yaml"),
      `processes:
  migrate: { command: echo ran >> migrations }
  api:
    command: "echo listening; ${gate}; echo more; sleep 600"
    dependsOn: { migrate: completed }
    ready: { log: listening }
    restart: { policy: always, max: 2, backoff: 10ms }
    logFile: api.log
    on: { ready: echo ready >> hooks }
  gate: { command: "${gate}" }
  late: { command: sleep 600, dependsOn: { gate: completed } }
  job: { command: "true", schedule: { every: 1h } }`,
    )
    await cli.ok("up", "-d")
    const api = () => expect.poll(() => cli.info("api"))
    const killApi = async (restarts) => {
      process.kill((await cli.info("api")).pid, "SIGKILL")
      await api().toMatchObject({ state: "ready", restarts })
      await expect.poll(() => lines(cli, "hooks")).toHaveLength(restarts + 1)
    }
    await api().toMatchObject({ state: "ready" })
    await expect.poll(() => lines(cli, "hooks")).toHaveLength(1)
    await killApi(1)
    await expect.poll(async () => (await cli.info("gate")).state).toBe("ready")
    const standing = async () =>
      (await cli.list()).map(({ id, pid, state, why, restarts, nextRunAt }) => ({
        id,
        pid,
        state,
        why,
        restarts,
        nextRunAt,
      }))
    const before = await standing()
    await cli.crash()
    expect(await standing()).toEqual(before)
    const again = JSON.parse(await cli.ok("up", "-d", "--json"))
    expect(again.processes.map(({ change }) => change)).toEqual(Array(5).fill("unchanged"))

    open(cli)
    await expect.poll(async () => (await cli.info("late")).status).toBe("running")
    await expect.poll(() => lines(cli, "api.log")).toEqual(["listening", "── restarted ──", "listening", "more"])
    await killApi(2)
    const { pid } = await cli.info("api")
    await cli.crash(() => process.kill(pid, "SIGKILL"))
    await api().toMatchObject({ state: "failed", why: expect.stringContaining("had used its 2 restarts") })
    expect(lines(cli, "migrations")).toEqual(["ran"])
    await cli.ok("down")
    expect((await cli.list()).filter(({ status }) => status === "running")).toEqual([])
  })

  test("a server that its watcher has restarted meanwhile is not ready until it says so again", async () => {
    const cli = makeCli()
    const step = (name, line) => `until [ -e ${name} ]; do sleep 0.02; done; echo "${line}"; touch ${name}.done`
    const relaunch = "Restarting 'server.js'"
    const steps = [step("a", relaunch), step("b", "listening"), step("c", relaunch), step("d", "listening")]
    const api = {
      command: `echo listening; ${steps.join("; ")}; sleep 600`,
      ready: { log: "listening" },
    }
    writeFileSync(join(cli.cwd, "ptyard.yaml"), JSON.stringify({ processes: { api } }))
    await cli.ok("up", "-d", "--wait")
    const standsAt = async (gate, state) => {
      open(cli, gate)
      await expect.poll(() => cli.info("api")).toMatchObject({ state })
    }
    const waitUntilReady = () => cli.call("wait", { id: "api", conditions: [{ ready: true }], timeout: 500 })
    await standsAt("a", "starting")
    await standsAt("b", "ready")

    // A restart that the last daemon has seen is no news.
    await cli.crash()
    await waitUntilReady()
    await cli.crash(async () => {
      open(cli, "c")
      await expect.poll(() => readdirSync(cli.cwd)).toContain("c.done")
    })
    await expect(waitUntilReady()).rejects.toMatchObject({ reason: "timeout" })
    await standsAt("d", "ready")
  })

  test("a session with --restart is restarted after an end that no daemon saw", async () => {
    const cli = makeCli()
    await cli.sh("s", "sleep 600", "--restart", "always")
    const { pid } = await cli.info("s")
    await cli.crash(() => process.kill(pid, "SIGKILL"))
    await expect.poll(() => cli.info("s")).toMatchObject({ state: "ready", restarts: 1 })
  })

  test("one that keeps crashing is started with a backoff, doctor says why, and daemon stop still ends all", async () => {
    const cli = makeCli()
    const time = uniqueSeconds()
    writeFileSync(
      join(cli.cwd, "hook.cjs"),
      `if (require("fs").existsSync("${cli.cwd}/go")) throw new Error("a broken daemon")`,
    )
    await cli.run(["start", "--", "sleep", time], {
      env: { PTYARD_DAEMON_NODE_OPTIONS: `--require ${cli.cwd}/hook.cjs` },
    })
    const keeper = await cli.keeperPid()
    open(cli)
    process.kill(await cli.daemonPid(), "SIGKILL")
    await expect
      .poll(() => readFileSync(join(cli.home, "daemon.log"), "utf8"))
      .toMatch(/in 100 ms[^]*in 200 ms[^]*in 400 ms/)
    const findings = JSON.parse((await cli.run(["doctor", "--json"])).stdout)
    expect(findings.at(-1)).toMatchObject({
      status: "failed",
      found: expect.stringMatching(/crashed \d+ times.*code 1\n.*a broken daemon/),
    })
    expect(JSON.parse((await cli.run(["daemon", "status", "--json"])).stdout)).toMatchObject({
      running: false,
      keeperPid: keeper,
    })
    expect(processesWith(time)).toHaveLength(1)
    await cli.ok("daemon", "stop")
    expect([...processesWith(time), ...processesWith(cli.home)]).toEqual([])
  })
})

describe("daemon restart", () => {
  test("passes on the input that a program has not read yet, once", async () => {
    const cli = makeCli()
    const text = `${numbers(200_000)}\n`
    await cli.sh("s", `stty raw -echo; echo up; ${gate}; exec cat > typed`)
    await cli.shows("s", "up")
    await cli.call("write", { id: "s", data: text })
    await cli.ok("daemon", "restart")
    await cli.ok("daemon", "restart")
    open(cli)
    const typed = () => readFileSync(join(cli.cwd, "typed"), "utf8")
    await expect.poll(() => typed().length).toBe(text.length)
    await cli.crash()
    await cli.call("write", { id: "s", data: "END" })
    await expect.poll(() => typed().endsWith("END")).toBe(true)
    expect(typed() === `${text}END`).toBe(true)
  })

  test("works from inside a session, and keeps the screen of one without a log", async () => {
    const cli = makeCli()
    await cli.sh("quiet", "echo private; exec cat", "--no-log")
    await cli.shows("quiet", "private")
    const before = JSON.parse(await cli.ok("daemon", "status", "--json"))
    const node = process.env.PTYARD_OTHER_NODE ?? process.execPath
    await cli.sh("inside", `${node} ${bin} daemon restart; echo "code $?"; sleep 600`)
    await expect.poll(() => cli.run(["screen", "inside"]).then(({ stdout }) => stdout)).toContain("code 0")
    const after = JSON.parse(await cli.ok("daemon", "status", "--json"))
    expect([after.pid === before.pid, after.keeperPid, isAlive(before.pid)]).toEqual([false, before.keeperPid, false])
    await cli.send("quiet", "more", { enter: true })
    await cli.shows("quiet", "private\nmore\nmore")
    await cli.ok("rm", "inside", "--shared")
    expect(await cli.daemonPid()).toBe(after.pid)
    expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).not.toContain("crashed")
  })

  test.each([
    [{ PTYARD_DAEMON_NODE_OPTIONS: "--require /no/such/hook" }, "exited with code 1"],
    [{ PTYARD_SYSTEM_CALLS: "0" }, "PTYARD_SYSTEM_CALLS=0 turns them off"],
  ])("with %j fails, and the old daemon comes back", async (env, why) => {
    const cli = makeCli()
    await cli.sh("s", "cat")
    const { pid } = await cli.info("s")
    expect(await cli.run(["daemon", "restart"], { env })).toMatchObject({
      code: 4,
      stderr: expect.stringContaining(why),
    })
    await expect.poll(cli.daemonPid).toBeDefined()
    expect(await cli.info("s")).toMatchObject({ status: "running", pid })
  })

  test("refuses a daemon without a keeper, whose sessions a watchdog ends when it is killed", async () => {
    const cli = makeCli({ env: { PTYARD_SYSTEM_CALLS: "0" } })
    const time = uniqueSeconds()
    await cli.shows(await cli.sh("s", `trap '' HUP; echo up; sleep ${time}`), "up")
    expect(await cli.run(["daemon", "restart"])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("no keeper"),
    })
    process.kill(await cli.daemonPid(), "SIGKILL")
    await expect.poll(() => processesWith(time)).toEqual([])
  })

  /** Starts a daemon whose greeting has these changes, as an earlier version's would. */
  const startOlder = async (cli, changes) => {
    const hook = `const stringify = JSON.stringify
      JSON.stringify = (value, ...rest) => stringify(value?.ptyard && value.socket ? { ...value, ...${JSON.stringify(changes)} } : value, ...rest)`
    writeFileSync(join(cli.cwd, "older.cjs"), hook)
    await cli.sh("s", "cat")
    const env = { ...cli.env, PTYARD_DAEMON_NODE_OPTIONS: `--require ${cli.cwd}/older.cjs` }
    await cli.run(["daemon", "restart"], { env })
  }

  test("a newer client tells of an older daemon", async () => {
    const cli = makeCli()
    await startOlder(cli, { ptyard: "0.0.9" })
    expect(await cli.run(["ls"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/still ptyard 0.0.9; "ptyard daemon restart"/),
    })
  })

  test("daemon run does not stand for a daemon that it cannot speak to, which a signal would then stop", async () => {
    const cli = makeCli()
    await startOlder(cli, { protocol: 99 })
    const older = await cli.daemonPid()
    expect(await cli.run(["daemon", "run"])).toMatchObject({ code: 4, stderr: expect.stringContaining("untouched") })
    expect(await cli.daemonPid()).toBe(older)
  })

  test("a newer client replaces a daemon whose protocol it cannot speak, but never a later one", async () => {
    const cli = makeCli()
    await startOlder(cli, { protocol: 2 })
    const older = await cli.daemonPid()
    expect(await cli.ok("ls")).toMatch(/s +running/)
    expect(isAlive(older)).toBe(false)
    await cli.ok("rm", "s")
    await startOlder(cli, { protocol: 99 })
    const later = await cli.daemonPid()
    expect([(await cli.run(["ls"])).code, await cli.daemonPid()]).toEqual([4, later])
  })
})

describe("the keeper", () => {
  test("may die alone: sessions go on, and say what they have lost", async () => {
    const cli = makeCli()
    await cli.sh("s", "read line; echo got $line")
    const keeper = await cli.keeperPid()
    process.kill(keeper, "SIGKILL")
    await expect.poll(() => cli.info("s")).toMatchObject({ status: "running", keeperLost: true })
    expect(await cli.run(["daemon", "restart"])).toMatchObject({
      code: 4,
      stderr: expect.stringContaining("lost their keeper"),
    })
    await cli.sh("later", "cat")
    await cli.send("s", "this", { enter: true })
    expect([(await cli.run(["wait", "s", "--exit"])).code, await cli.ok("logs", "s")]).toEqual([4, "this\ngot this"])
    expect((await cli.info("s")).attention.evidence).toContain("exit code was lost")
    await cli.crash()
    expect([(await cli.info("later")).status, (await cli.keeperPid()) === keeper]).toEqual(["running", false])
  })

  test("ends with the daemon's stop, also if the daemon is killed in the middle of that", async () => {
    const cli = makeCli()
    const time = uniqueSeconds()
    // The program outlives the daemon's SIGTERM. The second SIGTERM ends it, so no grace period is waited out.
    const script = `trap 'trap - TERM; echo > go' TERM; echo up; while :; do sleep ${time}; done`
    await cli.shows(await cli.sh("s", script), "up")
    const pid = await cli.daemonPid()
    const stop = cli.start(["daemon", "stop"])
    await expect.poll(() => readdirSync(cli.cwd)).toContain("go")
    process.kill(pid, "SIGKILL")
    expect((await stop.done).code).toBe(0)
    expect([...processesWith(time), ...processesWith(cli.home)]).toEqual([])
  })

  test("ends all if the home is gone when the daemon dies", async () => {
    const cli = makeCli()
    const time = uniqueSeconds()
    await cli.shows(await cli.sh("s", `trap '' HUP; echo up; sleep ${time}`), "up")
    const pid = await cli.daemonPid()
    process.kill(pid, "SIGSTOP")
    rmSync(cli.home, { recursive: true })
    process.kill(pid, "SIGKILL")
    await expect.poll(() => [...processesWith(time), ...processesWith(cli.home)]).toEqual([])
  })

  test("if it dies with the daemon, the next ends even a session that was half started", async () => {
    const cli = makeCli()
    const time = uniqueSeconds()
    const id = await cli.sh("s", `trap '' HUP; echo up; sleep ${time}`)
    await cli.shows(id, "up")
    await cli.crashBoth()
    const path = join(cli.home, "sessions", id, "session.json")
    const record = JSON.parse(readFileSync(path, "utf8"))
    writeFileSync(path, JSON.stringify({ ...record, info: { ...record.info, status: "pending", run: 0, pid: null } }))
    expect([processesWith(time).length > 0, await cli.list()]).toEqual([true, []])
    await expect.poll(() => processesWith(time)).toEqual([])
  })
})

describe("resume", () => {
  test.each([
    ["daemon stop", (cli) => cli.ok("daemon", "stop")],
    ["a cut of the power", (cli) => cli.crashBoth()],
  ])("after %s brings back what was up, once", async (_, end) => {
    const cli = makeCli()
    writeFileSync(
      join(cli.cwd, "ptyard.yaml"),
      `name: shop
processes:
  migrate: { command: echo ran >> migrations }
  api: { command: sleep 600, dependsOn: { migrate: completed } }
  off: { command: sleep 600 }
  job: { command: "true", schedule: { every: 1h } }`,
    )
    await cli.ok("up", "-d", "--wait")
    await Promise.all([
      cli.sh("single", "sleep 600", "--restart", "always"),
      cli.sh("once", "echo ran >> once; sleep 600"),
      ...["shell", "closed"].map((name) => cli.ok("start", "-n", name, "--", "bash", "--norc")),
    ])
    await cli.ok("exec", "shell", "cd /usr; echo old output")
    await cli.ok("stop", "off", "closed")
    const place = join(cli.home, "sessions", (await cli.info("shell")).id, "shell.json")
    await expect.poll(() => readFileSync(place, "utf8")).toContain('"/usr"')
    await end(cli)

    // A daemon that has come and crashed in between changes nothing.
    await cli.ok("ls")
    await cli.crash()
    expect((await cli.list()).filter(({ status }) => status === "running")).toEqual([])
    const both = await Promise.all([cli.ok("resume", "--json"), cli.ok("resume", "--json")])
    expect(both.flatMap((text) => JSON.parse(text).map(({ name }) => name)).sort()).toEqual([
      "api",
      "job",
      "shell",
      "single",
    ])
    const running = (await cli.list()).filter(({ status }) => status === "running")
    expect(running.map(({ name, run }) => `${name} ${run}`).sort()).toEqual(["api 2", "shell 2", "single 2"])
    expect([lines(cli, "migrations"), lines(cli, "once")]).toEqual([["ran"], ["ran"]])
    expect(await cli.ok("exec", "shell", "pwd")).toBe("/usr")
    expect(await cli.ok("screen", "shell")).toMatch(/old output\n[^]*restarted/)
    expect(await cli.info("job")).toMatchObject({ state: "waiting", nextRunAt: expect.any(Number) })
    process.kill((await cli.info("single")).pid, "SIGKILL")
    await expect.poll(async () => (await cli.info("single")).run).toBe(3)
  })

  test("leaves out a stack that was taken down, before or after the stop, and takes over what was restarted by hand", async () => {
    const cli = makeCli()
    for (const name of ["before", "after", "byHand"]) {
      writeFileSync(join(cli.cwd, `${name}.yaml`), `name: ${name}\nprocesses: { ${name}: { command: sleep 600 } }`)
      await cli.ok("up", "-d", "-f", `${name}.yaml`)
    }
    await cli.ok("down", "before")
    await cli.ok("daemon", "stop")
    await cli.ok("down", "after")
    await cli.ok("restart", "byHand")
    const { pid } = await cli.info("byHand")
    expect(await cli.ok("resume")).toBe("resumed byHand/byHand")
    await expect.poll(() => cli.info("byHand")).toMatchObject({ pid, state: "ready" })
  })

  test("is part of daemon run, which stays through a crash and a restart, and stops all at SIGTERM", async () => {
    const cli = makeCli()
    const time = uniqueSeconds()
    await cli.sh("s", `sleep ${time}`, "--restart", "always")
    await cli.ok("daemon", "stop")
    const service = cli.start(["daemon", "run"])
    await expect.poll(service.stdout).toContain("resumed s")
    await cli.crash()
    await cli.ok("daemon", "restart")
    expect([service.child.exitCode, (await cli.info("s")).status]).toEqual([null, "running"])
    service.child.kill("SIGTERM")
    expect((await service.done).code).toBe(0)
    expect([...processesWith(time), ...processesWith(cli.home)]).toEqual([])
  })

  test.each([
    ["daemon stop", 0, (cli) => cli.ok("daemon", "stop")],
    ["the death of daemon and keeper", 4, (cli) => cli.crashBoth()],
  ])("daemon run ends after %s, with %i", async (_, code, end) => {
    const cli = makeCli()
    const service = cli.start(["daemon", "run"])
    await expect.poll(service.stderr).toContain("nothing to resume")
    await end(cli)
    expect((await service.done).code).toBe(code)
  })
})
