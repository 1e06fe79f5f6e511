import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"

const sharedCli = shareDaemon()

const numbers = (count, end = "\n") => Array.from({ length: count }, (_, index) => `${index + 1}${end}`).join("")

const finish = async (cli, name, script, ...flags) => {
  const id = await cli.sh(name, script, ...flags)
  await cli.call("awaitExit", { id })
  return id
}

test("logs are plain lines or exact bytes, through restarts and a new daemon", async () => {
  const cli = makeCli()
  await finish(cli, "job", "printf '10%%\\r50%%\\r100%%\\n\\033[1mbold\\033[0m\\377'")
  const run = Buffer.from("10%\r50%\r100%\r\n\x1b[1mbold\x1b[0m\xff", "latin1")
  await cli.ok("daemon", "stop")
  await cli.ok("restart", "job")
  await cli.succeeds("job")
  expect(await cli.ok("logs", "job")).toMatch(/^100%\nbold.?\n── restarted ──\n100%\nbold.?$/)
  expect((await cli.run(["logs", "job", "--raw"])).bytes).toEqual(Buffer.concat([run, run]))
  expect(await cli.ok("logs", "job", "-n", "2", "--timestamps")).toMatch(/^\d{4}-\S+Z 100%\n\d{4}-\S+Z bold.?$/)
})

test("logs -n gives the same lines as the whole log ends with, however far back they begin", async () => {
  const cli = sharedCli()
  const progress = (bytes) => `yes 'working' | head -c ${bytes} | tr '\\n' '\\r'; echo done.....`
  await cli.sh("job", `seq 100000; ${progress(2_000_000)}; echo near; ${progress(300_000)}; seq 3; printf open`)
  await cli.succeeds("job")
  const whole = (await cli.ok("logs", "job")).split("\n")
  for (const count of [1, 4, 5, 6, 9, 20_000, 200_000]) {
    const { stdout, stderr } = await cli.run(["logs", "job", "-n", `${count}`])
    expect({ stdout, stderr }).toEqual({ stdout: `${whole.slice(-count).join("\n")}\n`, stderr: "" })
  }
  expect(await cli.ok("logs", "job", "-n", "0")).toBe("")
  expect(await cli.ok("logs", "job", "-n", "2", "--to", "9")).toBe("2\n3")
})

test("several logs merge in order of time under their names, and grep searches them all", async () => {
  const cli = sharedCli()
  for (const name of ["a", "bee"]) await cli.sh(name, "stty -echo; echo up; cat")
  for (const [name, text] of [
    ["bee", "up"],
    ["a", "up"],
  ])
    await cli.shows(name, text)
  for (const [name, text] of [
    ["a", "one"],
    ["bee", "Two"],
    ["a", "three"],
  ]) {
    await cli.send(name, text, { enter: true })
    await cli.shows(name, text)
  }
  expect(await cli.ok("logs")).toMatch(/\na {3}\| one\nbee \| Two\na {3}\| three$/)
  expect(await cli.ok("grep", "-i", "^t")).toBe("a   | three\nbee | Two")
  expect(JSON.parse(await cli.ok("grep", "o", "bee", "--json"))).toMatchObject({ name: "bee", text: "Two" })
  expect(await cli.run(["grep", "-F", "^t"])).toMatchObject({ code: 1, stdout: "", stderr: "" })
})

test("logs -f follows restarts and later sessions, and ends when its session is removed", async () => {
  const cli = sharedCli()
  await cli.sh("api", "seq 3; cat")
  await cli.shows("api", "3")
  const [one, all] = [cli.start(["logs", "-f", "-n", "1", "api"]), cli.start(["logs", "-f"])]
  await expect.poll(one.stdout).toBe("3\n")
  await cli.ok("restart", "api")
  await cli.sh("new", "echo hello")
  await expect.poll(all.stdout).toContain("new | hello")
  await expect.poll(one.stdout).toBe("3\n── restarted ──\n1\n2\n3\n")
  await cli.ok("rm", "api")
  expect((await one.done).code).toBe(0)
})

test("logs -f loses nothing to a slow pipe, even past the cap, which later readers are told of", async () => {
  const cli = sharedCli()
  await cli.sh("flood", "stty -echo; echo up; read x; seq 700000", "--log-limit", "1M")
  const follower = cli.start(["logs", "-f", "flood"])
  await expect.poll(follower.stdout).toBe("up\n")
  follower.child.stdout.pause()
  await cli.keys("flood", "Enter")
  await cli.succeeds("flood")
  const late = await cli.run(["logs", "flood", "--raw"])
  expect(late.stderr).toMatch(/\d+ bytes of output are missing/)
  expect(late.bytes.length).toBeLessThan(1024 * 1024)
  expect(numbers(700_000, "\r\n").endsWith(late.stdout)).toBe(true)
  await cli.ok("rm", "flood")
  follower.child.stdout.resume()
  expect((await follower.done).stdout === `up\n${numbers(700_000)}`).toBe(true)
})

test("a closed pipe ends logs quietly", async () => {
  const cli = sharedCli()
  await finish(cli, "job", "seq 300000")
  const logs = cli.start(["logs", "-f", "job"])
  logs.child.stdout.once("data", () => logs.child.stdout.destroy())
  expect(await logs.done).toMatchObject({ code: 0, stderr: "" })
})

test("files are private, hold no keystroke, and go with rm; --no-log stores no output", async () => {
  const cli = makeCli()
  await cli.sh("login", "stty -echo; echo ready; read secret; echo accepted")
  await cli.shows("login", "ready")
  await cli.ok("send", "login", "hunter2", "--enter")
  await cli.succeeds("login")
  await finish(cli, "quiet", "echo off the $((40 + 2))nd record; echo", "--no-log")
  expect(await cli.ok("logs", "quiet")).toContain("off the 42nd record")
  const paths = readdirSync(cli.home, { recursive: true })
    .filter((path) => !path.startsWith("run/"))
    .map((path) => join(cli.home, path))
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([])
  const stored = paths
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, "latin1"))
    .join("")
  expect(stored).toContain("ptyard-log 1\n")
  expect(stored).not.toMatch(/hunter2|42nd/)
  await cli.ok("rm", "login", "quiet")
  expect(readdirSync(join(cli.home, "sessions"))).toEqual([])
})

test("a disk that cannot be written stops no session, and shows in ls and the daemon's log", async () => {
  const cli = makeCli()
  await cli.ok("daemon", "start")
  writeFileSync(join(cli.home, "sessions"), "in the way")
  await cli.sh("api", "echo still here; cat")
  await cli.shows("api", "still here")
  expect(await cli.ok("ls")).toContain("log not written: ENOTDIR")
  expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).toContain("cannot write the files")
  expect((await cli.run(["logs", "api"])).stderr).toContain("ENOTDIR")
})

test("a damaged record is skipped and kept, and a damaged log gives the rest", async () => {
  const cli = makeCli()
  const broken = await finish(cli, "broken", "echo x")
  const scratched = await cli.sh("scratched", "stty -echo; echo first; read x; echo second")
  await cli.shows(scratched, "first")
  await cli.keys(scratched, "Enter")
  await cli.call("awaitExit", { id: scratched })
  await cli.ok("daemon", "stop")
  const path = (id, name) => join(cli.home, "sessions", id, name)
  writeFileSync(path(broken, "session.json"), "{ half")
  // What a crash in the middle of a start leaves behind.
  mkdirSync(path("stray", ""))
  writeFileSync(path("stray", "session.json.new"), "{")
  const log = readFileSync(path(scratched, "00000001.log"))
  log[log.indexOf("ptyard-log 1\n") + 20] ^= 0xff
  writeFileSync(path(scratched, "00000001.log"), log)
  expect((await cli.list()).map(({ name }) => name)).toEqual(["scratched"])
  expect(await cli.ok("logs", "scratched")).toBe("first\nsecond")
  expect(readFileSync(join(cli.home, "daemon.log"), "utf8")).toContain(`skipping ${path(broken, "session.json")}`)
  expect([existsSync(path(broken, "00000001.log")), existsSync(path("stray", ""))]).toEqual([true, false])
})
