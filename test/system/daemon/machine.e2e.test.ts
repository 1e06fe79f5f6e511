// What a new kind of machine must prove first: a keeper, and a stop. These use no stand-in, and nothing of Linux's own.
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"
import { isAlive } from "../../support/system.ts"

const sharedCli = shareDaemon()

test("every system call passes its trial, and terminals are counted", async () => {
  const { stdout } = await makeCli().run(["doctor"], { env: { PTYARD_SHELL_INTEGRATION: "0" } })
  expect(stdout).toMatch(/^ok +system calls /m)
  expect(stdout).toMatch(/ terminals .*; \d+ are free/)
})

test("a session outlives its daemon, with its output, its input and its exit code", async () => {
  const cli = sharedCli()
  await cli.shows(await cli.sh("s", 'echo before; read x; echo "got $x"; exit 7'), "before")
  await cli.crash()
  await cli.send("s", "after", { enter: true })
  expect(await cli.call("awaitExit", { id: "s" })).toMatchObject({ exitCode: 7 })
  await cli.shows("s", "before\nafter\ngot after")
})

test("a stop ends a server that has detached itself and set a title", async () => {
  const cli = sharedCli()
  const server = `process.title = "a server"; fs.writeFileSync("pid", String(process.pid)); setTimeout(() => {}, 6e5)`
  const detach = `child_process.spawn(process.execPath, ["-e", process.argv[1]], { detached: true, stdio: "ignore" }).unref()`
  await cli.shows(await cli.sh("s", `"${process.execPath}" -e '${detach}' '${server}'; echo detached; cat`), "detached")
  const pid = () => Number(readFileSync(join(cli.cwd, "pid"), "utf8"))
  await expect.poll(pid).toBeGreaterThan(0)
  await cli.call("stop", { id: "s" })
  expect(isAlive(pid())).toBe(false)
})

test.for(["a reader", "Ctrl-S"])("a stop ends a program whose output %s holds back", async (holder) => {
  const cli = sharedCli()
  const script = `
import os, select, signal
input()
os.set_blocking(1, False)
while select.select([], [1], [], 1)[1]:
    try: os.write(1, b"\\0" * 65536)
    except BlockingIOError: pass
open("full", "w").close()
signal.pause()`
  const request = { name: "s", command: "python3", args: ["-c", script], cwd: cli.cwd, baseEnv: cli.env }
  await cli.call("create", { ...request, hold: holder === "a reader" })
  await cli.keys("s", "Enter", ...(holder === "Ctrl-S" ? ["C-s"] : []))
  await expect.poll(() => existsSync(join(cli.cwd, "full"))).toBe(true)
  await cli.call("stop", { id: "s" })
  expect(await cli.info("s")).toMatchObject({ signal: "SIGTERM", survivors: [] })
})
