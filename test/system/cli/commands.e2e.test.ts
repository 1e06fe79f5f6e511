import { spawnSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { bin, makeCli, shareDaemon } from "../../support/cli.ts"
import { isAlive, processesWith, uniqueSeconds } from "../../support/system.ts"

const sharedCli = shareDaemon()

test("a session can be started, typed into, changed, restarted, stopped and removed", async () => {
  const cli = sharedCli()
  const id = await cli.sh(
    "api",
    "echo $WORD $(stty size); cat",
    "-e",
    "WORD=a=b",
    "--size",
    "90x20",
    "--title",
    "The API",
  )
  expect(await cli.info("api")).toMatchObject({
    id,
    title: "The API",
    cwd: cli.cwd,
    status: "running",
    cols: 90,
    rows: 20,
  })
  await cli.shows("api", "a=b 20 90")
  await cli.ok("send", "api", "x=1;")
  await cli.run(["send", "api"], { input: " from stdin" })
  await cli.ok("keys", "api", "Enter")
  await cli.ok("wait", "api", "--text", "x=1; from stdin")
  await cli.ok("rename", "api", "web")
  await cli.ok("title", id, "The web")
  await cli.ok("resize", "web", "100x30")
  await cli.ok("restart", "web")
  await cli.shows("web", "a=b 30 100")
  expect(JSON.parse(await cli.ok("screen", "web", "--format", "json"))).toMatchObject({ cols: 100, cursor: { x: 0 } })
  const [stopped] = JSON.parse(await cli.ok("stop", "web", "--json"))
  expect(stopped).toMatchObject({
    id,
    title: "The web",
    status: "exited",
    exitCode: 143,
    signal: "SIGTERM",
    restarts: 1,
  })
  expect((await cli.run(["wait", "web", "--exit"])).code).toBe(143)
  await cli.ok("rm", "web")
  expect(await cli.list()).toEqual([])
})

test("each failure has its exit code, a cause on stderr, and nothing on stdout", async () => {
  const cli = sharedCli()
  writeFileSync(join(cli.cwd, "plain"), "")
  await cli.sh("api", "cat")
  await cli.sh("gone", "exit 3")
  for (const [args, code, cause] of [
    [["start", "--", "no-such-program"], 127, "not found"],
    [["start", "--", "./plain"], 126, "not an executable"],
    [["start", "-n", "api"], 1, "taken"],
    [["start", "--size", "99999x99999"], 2, "1000x1000"],
    [["screen", "apj"], 3, 'did you mean "api"?'],
    [["keys", "api", "Entr"], 2, "Entr"],
    [["wait", "api", "--text", "x", "--timeout", "5"], 2, "ms, s, m or h"],
    [["wait", "api"], 2, "give one of"],
    [["wait", "api", "--text", "x", "--timeout", "50ms"], 124, "timed out"],
    [["wait", "gone", "--text", "x"], 5, "code 3"],
    [["attach", "api"], 2, "needs a terminal"],
    [["kill", "api", "--signal", "NOPE"], 2, "a signal"],
    [["grep", "("], 2, "regular expression"],
    [["frobnicate"], 2, "frobnicate"],
    [[], 1, "ptyard ls"],
  ]) {
    const result = await cli.run(args)
    expect(result, args.join(" ")).toMatchObject({ code, stdout: "", stderr: expect.stringContaining(cause) })
    expect(result.stderr).not.toMatch(/\n\s+at /)
  }
  expect((await cli.list()).map(({ name }) => name)).toEqual(["api", "gone"])
})

test("kill ends a deaf program at once, or only signals it; an unknown name spares no other", async () => {
  const cli = sharedCli()
  await cli.sh("deaf", "trap '' TERM; trap 'echo reloaded' HUP; echo up; while :; do sleep 0.1; done")
  await cli.shows("deaf", "up")
  await cli.ok("kill", "deaf", "--signal", "hup")
  await cli.shows("deaf", "reloaded")
  const { pid } = await cli.info("deaf")
  expect((await cli.run(["kill", "nobody", "deaf"])).code).toBe(3)
  expect(await cli.info("deaf")).toMatchObject({ exitCode: 137, signal: "SIGKILL" })
  expect(isAlive(pid)).toBe(false)
})

test("send takes more from stdin than the input queue holds", async () => {
  const cli = sharedCli()
  await cli.sh("sink", "stty raw -echo; echo up; head -c 6000000 | wc -c")
  await cli.shows("sink", "up")
  expect((await cli.run(["send", "sink"], { input: "é".repeat(3_000_000) })).code).toBe(0)
  await cli.shows("sink", "6000000")
})

test("events are JSON lines", async () => {
  const cli = sharedCli()
  const events = cli.start(["events", "--listed"])
  await expect.poll(events.stdout).toContain("pty.listed")
  const id = await cli.sh("job", "exit 4")
  await expect.poll(events.stdout).toContain("pty.exited")
  await cli.ok("rm", "job")
  await expect.poll(events.stdout).toContain("pty.deleted")
  const all = events.stdout().trim().split("\n").map(JSON.parse)
  expect(all[1]).toMatchObject({ type: "pty.created", properties: { info: { id } } })
  expect(all.filter(({ type }) => type === "pty.exited")).toEqual([
    { type: "pty.exited", properties: { id, exitCode: 4 } },
  ])
})

test("ls fits the window, and no control character of a title or command reaches the terminal", async () => {
  const cli = sharedCli()
  await cli.sh("中文-name", `: ${"long ".repeat(40)} '\x1b[2J'; cat`, "--title", "a\x1b]0;x\x07\x9b2J")
  await cli.sh("crashed", "exit 3")
  await cli.run(["wait", "crashed", "--exit"])
  for (const cols of [40, 80, 200]) {
    const terminal = await cli.terminal(["ls"], { size: { cols, rows: 10 } })
    await terminal.exit()
    const { text, wrapped } = await terminal.screen()
    expect(wrapped).toEqual([])
    expect(text).toMatch(/^NAME.*\n中文-name +running.*\ncrashed +exited \(3\).*$/)
    expect(terminal.raw().replace(/\x1b\[\d+m|\r\n/g, "")).not.toMatch(/\p{Cc}/u)
  }
  expect(await cli.ok("ls", "--json")).not.toMatch(/\p{Cc}/u)
  const plain = await cli.terminal(["ls"], { env: { NO_COLOR: "1" } })
  await plain.shows("crashed")
  expect(plain.raw()).not.toContain("\x1b")
})

test("every command's help shows an example, and completions are valid shell", async () => {
  const cli = sharedCli()
  const names = [...(await cli.ok("--help")).matchAll(/^ {2}([a-z]+) {2,}[A-Z]/gm)].map(([, name]) => name)
  expect(names).toContain("start")
  for (const name of names) expect(await cli.ok(name, "--help")).toMatch(/EXAMPLES[^]*ptyard /)
  expect(await cli.run(["grep", "-v", "x"])).toMatchObject({ code: 2, stdout: "" })
  expect(await cli.ok("--version")).toMatch(/^\d+\.\d+\.\d+$/)
  expect(spawnSync("bash", ["-n"], { input: await cli.ok("--completions", "bash") }).status).toBe(0)
})

test("a client does not load the native addon", async () => {
  const cli = makeCli()
  await cli.ok("daemon", "start")
  const withoutAddons = (...args) => spawnSync(process.execPath, ["--no-addons", bin, ...args], { env: cli.env }).status
  expect([withoutAddons("start", "--", "true"), withoutAddons("ls"), withoutAddons("capture", "--", "true")]).toEqual([
    0, 0, 126,
  ])
})

test("capture prints the final screen, and exits as its ending says", async () => {
  const cli = makeCli()
  const capture = (flags, script) => cli.run(["capture", ...flags, "--", "sh", "-c", script])
  const red = "printf 'a\\r\\033[31mb\\033[0m\\n'"
  expect(await capture([], `${red}; exit 7`)).toMatchObject({ code: 7, stdout: "b\n", stderr: "" })
  expect((await capture(["--format", "raw"], red)).stdout).toBe("a\r\x1b[31mb\x1b[0m\r\n")
  expect((await capture(["--format", "ansi"], red)).stdout).toMatch(/^\x1b\[[\d;]*31mb\x1b\[0?m\n$/)
  expect(await capture(["--idle", "200ms"], "echo hi; cat")).toMatchObject({ code: 0, stdout: "hi\n" })
  expect((await capture(["--timeout", "200ms"], "sleep 10")).code).toBe(124)
  expect((await capture(["--until", "yes"], "echo no")).code).toBe(5)
  expect((await capture(["--until", "yes", "--idle", "100ms"], "echo no; cat")).code).toBe(124)
  const typed = await capture(
    ["--input", "6\\t*7\\r", "--until", "42", "--format", "json"],
    "read x; echo $(($x)); cat",
  )
  expect(typed.code).toBe(0)
  expect(Object.keys(JSON.parse(typed.stdout))).toEqual([
    "raw",
    "delta",
    "text",
    "elapsedMs",
    "truncated",
    "reason",
    "exitCode",
  ])
  expect((await cli.run(["daemon", "status"])).code).toBe(4)
})

test("an interrupted capture prints its last frame and stops the program", async () => {
  const cli = sharedCli()
  const time = uniqueSeconds()
  const capture = cli.start(["capture", "--stream", "--idle", "1h", "--", "sh", "-c", "echo up; sleep $T"], {
    env: { T: time },
  })
  await expect.poll(capture.stdout).toContain("up")
  capture.child.kill("SIGINT")
  const { code, stdout } = await capture.done
  expect(code).toBe(130)
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toMatchObject({ text: "up", reason: "cancelled" })
  expect(processesWith(time)).toEqual([])
})

test("a closed pipe turns no failure into a success", async () => {
  const cli = sharedCli()
  await cli.sh("failing", "exit 7")
  const unread = async (args, options = {}) => {
    const { child, done } = cli.start(args, options)
    child.stdout.destroy()
    return (await done).code
  }
  expect(await unread(["wait", "failing", "--exit", "--json"])).toBe(7)
  expect(await unread(["stop", "failing", "missing", "--json"])).toBe(3)
  expect(await unread(["capture", "--until", "never", "--", "echo", "done"])).toBe(5)
  expect(await unread(["daemon", "status", "--json"], { env: { PTYARD_HOME: join(cli.cwd, "none") } })).toBe(4)
  expect(await unread(["ls"])).toBe(0)
})
