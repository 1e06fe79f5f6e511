import { createHash } from "node:crypto"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { bin, makeCli, shareDaemon, startProcess } from "../../support/cli.ts"
import { hasProgram } from "../../support/system.ts"

const sharedCli = shareDaemon()

const detach = "\x1c"
const modes = "\\033[?1049h\\033[?1000h\\033[?1006h\\033[?1h\\033[?25l"
const viewers = (cli, name, count) => expect.poll(async () => (await cli.info(name)).viewers).toBe(count)
const sizeOf = async (cli, name) => {
  const { cols, rows } = await cli.info(name)
  return `${cols}x${rows}`
}

test("modes set long ago hold in the client", async () => {
  const cli = sharedCli()
  await cli.sh("tui", `printf '${modes}'; yes "$(printf '\\033[Hredraw')" | head -c 3000000; printf '\\033[HDONE'; cat`)
  await cli.shows("tui", "DONE")
  expect(await (await cli.terminal(["attach", "tui"])).shows("DONE")).toMatchObject({
    modes: { alternateScreen: true, mouse: "click", mouseEncoding: "sgr", applicationCursor: true },
    cursor: { visible: false },
  })
})

test("the main screen is there when the program leaves the alternate one", async () => {
  const cli = sharedCli()
  await cli.sh("tui", "printf 'main\\n\\033[?1049h\\033[Halt'; read x; printf '\\033[?1049l'; cat")
  await cli.shows("tui", "alt")
  const terminal = await cli.terminal(["attach", "tui"])
  expect((await terminal.shows("alt")).text).toBe("alt")
  await terminal.type("\r")
  expect((await terminal.shows("main")).text).toBe("main")
})

test.each([
  ["a detach", 0, (_, terminal) => terminal.type(detach)],
  ["SIGTERM", 143, (cli) => process.kill(Number(readFileSync(join(cli.cwd, "pid"), "utf8")), "SIGTERM")],
  ["the program's exit", 0, (cli) => cli.ok("kill", "tui")],
  ["the death of daemon and keeper", 4, (cli) => cli.crashBoth()],
])("the terminal is as before after %s", async (_, code, leave) => {
  const cli = makeCli()
  await cli.sh("tui", `printf '${modes}inside'; cat`)
  const attach = `sh -c 'echo $$ > pid; exec "$NODE" "$BIN" attach tui'`
  const terminal = await cli.shell(
    `before=$(stty -g); ${attach}; code=$?; [ "$before" = "$(stty -g)" ] && same=yes; echo "code $code same $same."`,
  )
  await terminal.shows("inside")
  await leave(cli, terminal)
  expect(await terminal.shows(" same ")).toMatchObject({
    text: expect.stringContaining(`code ${code} same yes.`),
    modes: { alternateScreen: false, mouse: "none", applicationCursor: false },
    cursor: { visible: true },
  })
})

test("a read-only viewer is told when the session was larger than its terminal", async () => {
  const cli = sharedCli()
  await cli.sh("big", "echo inside; cat", "--size", "200x50")
  const terminal = await cli.shell("ptyard attach --read-only big; cat", { size: { cols: 120, rows: 30 } })
  await viewers(cli, "big", 1)
  await terminal.type(detach)
  await terminal.shows("the session is 200x50 and this terminal 120x30")
})

test.for([["attach", "tui"], ["--local"]])("%j ends without a crash when its window is closed", async (args) => {
  const cli = sharedCli()
  await cli.sh("tui", "exec cat")
  const window = `
import os, pty, sys
pid, master = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
os.read(master, 1)
os.close(master)
print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`
  const closing = startProcess("python3", ["-c", window, process.execPath, bin, ...args], { env: cli.env })
  expect((await closing.done).stdout).toMatch(/^(0|129)\n$/)
})

test("under the kitty protocol Shift+Enter arrives, the detach key works, and the mode is popped", async () => {
  const cli = sharedCli()
  await cli.sh("kitty", "stty raw -echo; printf '\\033[>1uup '; cat -v")
  const terminal = await cli.shell("ptyard attach kitty; cat")
  expect((await terminal.shows("up")).modes.kittyKeyboard).toBe(1)
  await terminal.type("\x1b[13;2u")
  await terminal.shows("^[[13;2u")
  await terminal.type("\x1b[92;5u")
  expect((await terminal.shows("[detached from kitty]")).modes.kittyKeyboard).toBe(0)
  expect(await cli.ok("screen", "kitty")).toBe("up ^[[13;2u")
})

test("recent history lands in the terminal's own scrollback, below what was there", async () => {
  const cli = sharedCli()
  await cli.sh("long", "seq 500000; cat")
  await cli.sh("short", "seq 100; cat")
  await Promise.all([cli.shows("long", "500000"), cli.shows("short", "100")])
  expect((await (await cli.terminal(["attach", "long"])).shows("500000")).text).toMatch(/\n499999\n500000$/)
  const terminal = await cli.shell("echo mine; ptyard attach short")
  await terminal.shows("100")
  const lines = (await terminal.screen({ scrollback: true })).text.split("\n").filter(Boolean)
  expect(lines).toEqual(["mine", ...Array.from({ length: 100 }, (_, index) => `${index + 1}`)])
})

test("the last to attach, type or resize decides the size, and a read-only viewer never does", async () => {
  const cli = sharedCli()
  await cli.sh("cat", "cat")
  const large = await cli.terminal(["attach", "cat"], { size: { cols: 120, rows: 40 } })
  await expect.poll(() => sizeOf(cli, "cat")).toBe("120x40")
  await cli.terminal(["attach", "cat"], { size: { cols: 60, rows: 20 } })
  await expect.poll(() => sizeOf(cli, "cat")).toBe("60x20")
  await large.type("typed")
  await expect.poll(() => sizeOf(cli, "cat")).toBe("120x40")
  await large.resize(110, 35)
  await expect.poll(() => sizeOf(cli, "cat")).toBe("110x35")
  const watcher = await cli.terminal(["attach", "cat", "--read-only"], {
    size: { cols: 50, rows: 10 },
    env: { PTYARD_DETACH_KEY: "C-a" },
  })
  await watcher.shows("typed")
  await watcher.type("ignored\x01")
  await watcher.exit()
  expect([await sizeOf(cli, "cat"), await cli.ok("screen", "cat")]).toEqual(["110x35", "typed"])
})

test("a stopped client holds nobody up, and catches up afterwards", async () => {
  const cli = sharedCli()
  await cli.sh("flood", "echo up; read x; yes | head -c 12000000; echo finished; cat")
  const [stopped, live] = [await cli.terminal(["attach", "flood"]), await cli.terminal(["attach", "flood"])]
  await Promise.all([stopped.shows("up"), live.shows("up")])
  process.kill(stopped.pid, "SIGSTOP")
  await live.type("\r")
  await live.shows("finished")
  process.kill(stopped.pid, "SIGCONT")
  expect((await stopped.shows("finished")).text).toBe(await live.text())
})

test("a query that was answered before is not answered again by the client's terminal", async () => {
  const cli = sharedCli()
  await cli.sh("asker", "stty raw -echo; printf '\\033[6n'; head -c 6 >/dev/null; printf 'up '; cat -v")
  await cli.shows("asker", "up")
  const terminal = await cli.terminal(["attach", "asker"])
  await terminal.shows("up")
  await terminal.type("END")
  expect((await terminal.shows("END")).text).toBe("up END")
})

test("a bare line feed, mouse reports and a paste larger than the input queue pass unchanged", async () => {
  const cli = sharedCli()
  const input = `\x1b[<0;5;5M\x1b[200~${"0123456789é\x1c\r".repeat(400_000)}\x1b[201~`
  await cli.sh("sink", `stty raw -echo; printf up; head -c ${Buffer.byteLength(input)} > got; printf '\\ndown'; cat`)
  const terminal = await cli.terminal(["attach", "sink"])
  await terminal.shows("up")
  const bytes = Buffer.from(input)
  for (let at = 0; at < bytes.length; at += 1e6) {
    await expect.poll(() => terminal.type(bytes.subarray(at, at + 1e6)).then(() => true)).toBe(true)
  }
  expect((await terminal.shows("down")).text).toBe("up\n  down")
  const digest = (data) => createHash("sha1").update(data).digest("hex")
  expect(digest(readFileSync(join(cli.cwd, "got")))).toBe(digest(bytes))
})

test("a session cannot be attached to itself, and start -a attaches at the terminal's size", async () => {
  const cli = sharedCli()
  const terminal = await cli.terminal([
    "start",
    "-a",
    "-n",
    "me",
    "--",
    "sh",
    "-c",
    `stty size; '${process.execPath}' '${bin}' attach me; cat`,
  ])
  expect((await terminal.shows("to itself")).text).toContain("30 100")
  await terminal.type(detach)
  expect((await terminal.exit()).exitCode).toBe(0)
  await viewers(cli, "me", 0)
})

test.for([
  ["vim", ["vim", "-u", "NONE", "-N", "-n", "file"], "line 1", "Goadded\x1b", "added"],
  ["less", ["less", "file"], "line 1", "G", "line 200"],
  ["htop", ["htop"], "Tasks", "h", "CPU usage bar"],
  ["tmux", ["tmux", "-S", "tmux.sock", "-f", "/dev/null", "new", "sh"], "[0]", "seq 77\r", "76"],
])("%s looks the same after a detach and a new attach", async ([program, argv, first, keys, second], { skip }) => {
  skip(!hasProgram(program), `${program} is not installed`)
  const cli = sharedCli({ env: { HTOPRC: "/dev/null" } })
  writeFileSync(join(cli.cwd, "file"), Array.from({ length: 200 }, (_, index) => `line ${index + 1}\n`).join(""))
  await cli.ok("start", "-n", "app", "--size", "100x30", "--", ...argv)
  // tmux's server would outlive its session.
  onTestFinished(() => cli.call("remove", { id: "app", shared: true }))
  const terminal = await cli.terminal(["attach", "app"])
  await terminal.shows(first)
  await terminal.type(keys)
  await terminal.shows(second)
  await terminal.type(detach)
  await terminal.exit()
  const again = await cli.terminal(["attach", "app"])
  await again.shows(second)
  const look = ({ ansi, cursor, modes }) => JSON.stringify({ ansi, cursor, modes })
  await expect
    .poll(async () => look(await again.screen()) === look(JSON.parse(await cli.ok("screen", "app", "--json"))))
    .toBe(true)
})
