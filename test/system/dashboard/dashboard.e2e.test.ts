import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"
import { hasProgram, isAlive } from "../../support/system.ts"

const sharedCli = shareDaemon()

const size = { cols: 120, rows: 30 }
const detach = "\x1c"
const listHint = "q quit"

const open = async (cli, args = [], options = {}) => {
  const board = await cli.terminal(args, { size, ...options })
  await board.shows(listHint)
  return board
}
const read = (cli, name) => readFileSync(join(cli.cwd, name), "latin1")

it("starts a shell, attaches, detaches, resizes, kills and quits, all in one process", async () => {
  const cli = sharedCli()
  const board = await open(cli, ["--local"])
  await board.shows("No sessions yet")
  await board.type("nnosuchprogram\r")
  await board.shows('cannot run "nosuchprogram"')
  await board.type("\x15\tmine\r")
  await board.shows("80x27")

  await board.type(detach + "\rprintf '\\033[31m%s\\033[m\\n' \"size $(stty size)\"\r")
  expect((await board.shows("size 30 120")).text).not.toContain(listHint)
  await board.type(detach)
  await board.shows("80x27")
  await board.shows("│size 30 120")
  const { cells } = await board.screen({ cells: true })
  expect(
    cells
      .flat()
      .filter(({ fg }) => fg === 1)
      .map(({ text }) => text)
      .join(""),
  ).toBe("size 30 120")

  await board.type(`R70x20\riecho pid $$ $(stty size)\r${detach}`)
  await board.shows("20 70")
  const pid = Number(/pid (\d+)/.exec(await board.text())[1])
  await board.type("q")
  await board.shows("This ends 1 running session.")
  await board.type("nX")
  await board.shows("Kill mine?")
  expect(isAlive(pid)).toBe(true)
  await board.type("y")
  await board.shows("exit 137")
  expect(isAlive(pid)).toBe(false)
  await board.type("q")
  expect((await board.exit()).exitCode).toBe(0)
})

it("follows the command line and another dashboard, and leaves sessions running", async () => {
  const cli = sharedCli()
  const [one, two] = await Promise.all([open(cli), open(cli)])
  await cli.sh("api", "echo hello $$; exec cat")
  await two.shows("│hello")
  await one.shows("│hello")
  await one.type("e-v2\r")
  await two.shows("● api-v2")
  await two.type("ry")
  await one.shows("restarted")
  await one.type("q")
  await one.shows("1 session is still running")
  expect(await cli.list()).toMatchObject([{ name: "api-v2", status: "running", run: 2, cols: 80, rows: 24 }])
  await two.type("xy")
  await two.shows("■ api-v2")
  await two.type("dy")
  await two.shows("No sessions yet")
})

it("counts a session that is between two runs as still running", async () => {
  const cli = sharedCli()
  writeFileSync(
    join(cli.cwd, "ptyard.yaml"),
    "processes:\n  flaky:\n    command: exit 1\n    restart: { policy: always, backoff: 1h, maxBackoff: 1h }\n",
  )
  await cli.ok("up", "-d")
  const board = await open(cli)
  await board.shows("backoff")
  await board.type("q")
  await board.shows("1 session is still running")
})

it("jumps to a session at a question, clears the mark, and answers it", async () => {
  const cli = sharedCli()
  await cli.sh("quiet", "exec cat")
  await cli.sh("deploy", "printf 'Deploy? [y/N] '; read answer; echo \"got $answer\"; exec cat")
  const board = await open(cli)
  await board.shows("! prompt: Deploy? [y/N]")
  await board.type("a")
  await expect.poll(async () => (await cli.info("deploy")).attention).toBeNull()
  await board.shows("╰ ! prompt: Deploy? [y/N]")
  await board.type("iy\r")
  await board.shows("got y")
})

describe("typing into the pane", () => {
  it("passes on keys, the mouse and a large paste as the program asked", async () => {
    const cli = sharedCli()
    const modes = "\\033[?1h\\033[?2004h\\033[?1000h\\033[?1006h\\033[>1u"
    await cli.sh("raw", `stty raw -echo; printf '${modes}go'; exec cat > got`)
    const board = await open(cli)
    await board.shows("│go")
    await board.type("i")
    await expect
      .poll(async () => (await board.screen()).modes)
      .toMatchObject({ applicationCursor: true, kittyKeyboard: 1 })
    const keys = `q\x03\x1bOA\x1b[13;2u\xff\x1b[200~${"0123456789\r".repeat(30_000)}\x1b[201~`
    await board.type(Buffer.from(`${keys}\x1b[<0;42;4M\x1b[92;5u`, "latin1"))
    expect((await board.shows(listHint)).modes).toMatchObject({ applicationCursor: false, kittyKeyboard: 0 })
    await expect.poll(() => read(cli, "got") === `${keys}\x1b[<0;3;3M`).toBe(true)
  })

  it.each([
    ["a pane", "i"],
    ["an attach", "\r"],
  ])("gives the keys to nobody after the program of %s has ended", async (_, enter) => {
    const cli = sharedCli()
    await cli.sh("brief", "echo ready; read x")
    await cli.sh("other", "exec cat")
    const board = await open(cli)
    await board.shows("│ready")
    await board.type(`${enter}\r`)
    await board.shows("Keys go nowhere")
    await board.type(`rjistray\r${detach}2meant`)
    await cli.shows("other", "meant")
    expect(await cli.ok("screen", "other")).toBe("meant")
    expect(await cli.info("brief")).toMatchObject({ run: 1 })
  })

  it.skipIf(!hasProgram("vim"))("edits a file in vim, with another detach key", async () => {
    const cli = sharedCli()
    const board = await open(cli, ["--local", "--detach-key", "C-]"])
    await board.type("nvim --clean note\r")
    await board.shows("│~")
    await board.type("iihello")
    await board.shows("Ctrl-] back")
    await board.type("\x1d\r")
    await expect.poll(board.text).toMatch(/^hello/)
    await board.type(" there\x1b:wq\r")
    await board.shows("exit 0")
    expect(read(cli, "note")).toBe("hello there\n")
  })
})

it("gives an attached session each key once, and none of its own paint", async () => {
  const cli = sharedCli()
  await cli.sh("cat", "stty raw -echo; echo go; exec cat > got")
  const board = await open(cli)
  const letters = "abcdefghijklmnopqrstuvwxyz"
  await board.shows("│go")
  for (let round = 1; round <= 20; round++) {
    const from = board.raw().length
    // Every other round types ahead of the hand-over.
    await board.type(round % 2 ? "\r" : `\r${letters}`)
    await expect.poll(async () => (await board.text()).trim()).toBe("go")
    if (round % 2) await board.type(letters)
    await expect.poll(() => read(cli, "got")).toBe(letters.repeat(round))
    await expect.poll(() => board.raw().slice(from)).toContain("\x1b[?1049l")
    expect(board.raw().slice(from).split("\x1b[?1049l")[1]).not.toContain("│")
    await board.type(detach)
    await board.shows(listHint)
  }
  expect(read(cli, "got")).toBe(letters.repeat(20))
})

it("loses nothing of a burst that attaches, types, detaches, kills and quits", async () => {
  const cli = sharedCli()
  await cli.sh("cat", "exec cat > got")
  await cli.sh("doomed", "exec cat")
  const board = await open(cli)
  await board.type(`\rtyped\r${detach}jXyq`)
  expect((await board.exit()).exitCode).toBe(0)
  await expect.poll(() => read(cli, "got")).toBe("typed\n")
  await expect.poll(cli.list).toMatchObject([{ status: "running" }, { signal: "SIGKILL" }])
})

it("scrolls, searches and copies while output goes on, and finds what only the log still has", async () => {
  const cli = sharedCli()
  await cli.sh("other", "exec cat")
  await cli.sh("busy", "echo the needle; seq -f 'row %g' 20000; read go; seq -f 'later %g' 500; exec cat")
  const board = await open(cli)
  await board.type("j")
  await board.shows("row 20000")
  await board.type("/row 19900\r")
  await board.shows("›row 19900")
  await cli.keys("busy", "Enter")
  await cli.shows("busy", "later 500")
  await board.type("vjy")
  expect((await board.shows("Copied 2 lines")).text).not.toContain("│later")
  await expect.poll(board.raw).toContain(`\x1b]52;c;${btoa("row 19900\nrow 19901")}\x07`)
  await board.type("q")
  await board.shows("│later 500")
  await board.type("kSthe needle\r")
  await board.shows("busy  the needle")
  await board.type("\r")
  expect((await board.shows("›the needle")).text).toMatch(/›● busy[^]*│row 2 /)
})

it("keeps what a program prints inside its pane, at any window size", async () => {
  const cli = sharedCli()
  const noise = "\\033]0;stolen\\007\\033]52;c;eA==\\007\\007\\033[?5h\\033[41m\\033[2J\\033[999;999H中中\\033[H"
  await cli.sh("noisy", `printf '${noise}%0500d end' 0; exec cat`, "--size", "400x120")
  await cli.sh("calm", "echo calm output; exec cat")
  // The program's bell is a need, of which the dashboard would tell by a title and a bell of its own.
  const settings = join(cli.cwd, "quiet.yaml")
  writeFileSync(settings, "notify: false")
  const board = await open(cli, [], { env: { PTYARD_CONFIG: settings } })
  await board.type("g")
  for (const [cols, rows] of [
    [300, 100],
    [40, 10],
    [100, 30],
  ]) {
    await board.resize(cols, rows)
    const framed = async () => {
      const lines = (await board.text()).split("\n")
      const whole = lines.slice(0, -1).every((line) => /^[╭│╰].*[╮│╯]$/.test(line) && line.length === cols)
      return whole && lines.length === rows && lines[1].includes("0000")
    }
    await expect.poll(framed).toBe(true)
  }
  await board.shows("calm output")
  expect(board.raw().replace(/\x1b\]1[01];\?/g, "")).not.toMatch(/\x1b\]|\x07|\x1b\[\?5h/)
})

it("offers the folder's stack, and says why a process waits", async () => {
  const cli = sharedCli()
  const file =
    "name: shop\nprocesses:\n  db: { command: cat, ready: { log: open } }\n  web: { command: cat, dependsOn: [db] }\n"
  writeFileSync(join(cli.cwd, "ptyard.yaml"), `${file}restrat: always\n`)
  const board = await open(cli, ["--local"])
  await board.shows("u  start ptyard.yaml")
  await board.type("u")
  await board.shows("restrat")
  writeFileSync(join(cli.cwd, "ptyard.yaml"), file)
  await board.type("u")
  await board.shows("○ web")
  await board.shows("◐ db")
  // A process is starting before it has a program to type into.
  await board.shows("1 of 2 running")
  await board.type("G")
  await expect.poll(board.text).toMatch(/○ web {2}cat.*\n.*▌.*db/)
  await board.type(`kiopen\r${detach}`)
  await board.shows("● web")
})

it("starts a stack file that was written after it opened", async () => {
  const cli = sharedCli()
  const board = await open(cli, ["--local"])
  await board.type("u")
  await board.shows("has no stack file")
  writeFileSync(join(cli.cwd, "Procfile"), "late: cat\n")
  await board.type("u")
  await board.shows("● late")
})

it("shows what is wrong with the settings, and refuses a detach key that the list has", async () => {
  const cli = sharedCli()
  const settings = join(cli.cwd, "clash.yaml")
  writeFileSync(settings, "keys: { list: { remove: r } }")
  const board = await open(cli, [], { env: { PTYARD_CONFIG: settings }, size: { cols: 300, rows: 30 } })
  await board.shows("keys.list.remove: r is the key of restart too")
  expect((await cli.run(["--detach-key", "C-l"])).stderr).toContain("C-l is the key of redraw too")
})

it("finishes a slow removal before it quits", async () => {
  const cli = sharedCli()
  await cli.sh("slow", "trap '' TERM HUP; echo armed; until [ -e enough ]; do sleep 0.1; done")
  const board = await open(cli)
  await board.shows("│armed")
  await board.type("dyq")
  await board.shows("Finishing before quitting")
  writeFileSync(join(cli.cwd, "enough"), "")
  expect((await board.exit()).exitCode).toBe(0)
  expect(await cli.list()).toEqual([])
})

it("says what it waits for when its own sessions are slow to end", async () => {
  const cli = sharedCli()
  const command = "trap '' TERM; echo armed; until [ -e enough ]; do sleep 0.1; done"
  writeFileSync(
    join(cli.cwd, "ptyard.yaml"),
    JSON.stringify({ processes: { slow: { command, stop: { grace: "1m" } } } }),
  )
  const board = await open(cli, ["--local"])
  await board.type("u")
  await board.shows("│armed")
  await board.type("qy")
  await board.shows("waiting for the sessions to end")
  writeFileSync(join(cli.cwd, "enough"), "")
  expect((await board.exit()).exitCode).toBe(0)
})

it("says that the daemon is gone, and comes back with the next one", async () => {
  const cli = makeCli()
  await cli.sh("old", "echo first words; exec cat")
  const board = await open(cli)
  await board.type("\r")
  await expect.poll(board.text).toMatch(/^first words/)
  await cli.crashBoth()
  await board.shows("Reconnecting")
  await cli.sh("new", "echo second words; exec cat")
  await board.shows("the daemon died")
  await board.shows("● new")
  await board.type(`${detach}G`)
  expect((await board.shows("│second words")).text).not.toContain("Reconnecting")
})

describe("the terminal", () => {
  const untouched = { alternateScreen: false, applicationCursor: false, bracketedPaste: false, mouse: "none" }
  const script =
    'stty -g > before; seq 200; sh -c \'echo $$ > pid; exec "$NODE" "$BIN" --local\'; code=$?; stty -g > after; echo "code $code"; cat'
  const history = Array.from({ length: 200 }, (_, n) => n + 1).join("\n")

  it.each([
    ["q", "", 0],
    ["SIGTERM", "i", 143],
    ["SIGHUP", "", 129],
    ["SIGINT", "\r", 130],
  ])("is as it was after %s, in mode %j", async (way, mode, code) => {
    const cli = sharedCli()
    const board = await cli.shell(script, { size })
    await board.shows(listHint)
    await board.type(
      "nprintf '\\033[?1h\\033[?1003h\\033[3J'; echo pid=$$.; read x; printf '\\033[3Jerased'; exec cat\r",
    )
    await expect.poll(board.text).toMatch(/pid=\d+\./)
    const child = Number(/pid=(\d+)/.exec(await board.text())[1])
    await board.type(mode)
    if (mode !== "") {
      await expect.poll(async () => (await board.screen()).modes.applicationCursor).toBe(true)
      await board.type("\r")
      await expect.poll(board.text).toMatch(/(^|│)erased/m)
    }
    if (way === "q") await board.type("qy")
    else process.kill(Number(read(cli, "pid")), way)
    const { modes, cursor } = await board.shows(`code ${code}`)
    expect({ modes, cursor }).toMatchObject({ modes: untouched, cursor: { visible: true } })
    expect(read(cli, "after")).toBe(read(cli, "before"))
    expect((await board.screen({ scrollback: true })).text).toContain(history)
    expect(isAlive(child)).toBe(false)
  })

  it("keeps its history exactly, with 40 sessions in 15 rows", async () => {
    const cli = sharedCli()
    const board = await cli.shell("seq 200; ptyard --local; echo over; cat", { size: { cols: 80, rows: 15 } })
    await board.shows(listHint)
    await board.type("ncat\r".repeat(40))
    await board.shows("40 of 40 running")
    await board.type(`${"k".repeat(39)}qy`)
    await board.shows("over")
    expect((await board.screen({ scrollback: true })).text.replace(/ptyard: waiting.*\n/, "")).toBe(`${history}\nover`)
  })

  it("is taken again when the dashboard was stopped and goes on", async () => {
    const cli = sharedCli()
    const meddle = "until [ -e go ]; do sleep 0.1; done; kill -STOP $$; stty sane < /dev/tty; printf '\\033[Hjunk'"
    const board = await cli.shell(`echo $$ > pid; (${meddle}) & exec "$NODE" "$BIN" --local`, { size })
    await board.shows(listHint)
    writeFileSync(join(cli.cwd, "go"), "")
    await board.shows("junk")
    process.kill(Number(read(cli, "pid")), "SIGCONT")
    await board.shows("╭ ptyard")
    await board.type("q")
    expect((await board.exit()).exitCode).toBe(0)
  })

  it("has colour though CI is set, and none under NO_COLOR", async () => {
    const coloured = async (env) => {
      const board = await open(sharedCli(), ["--local"], { env })
      return (await board.screen({ cells: true })).cells.flat().some((cell) => "fg" in cell)
    }
    expect(await Promise.all([coloured({ CI: "true" }), coloured({ NO_COLOR: "1" })])).toEqual([true, false])
  })

  it("is needed, and the error points to ls", async () => {
    const { code, stdout, stderr } = await sharedCli().run([])
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" })
    expect(stderr).toMatch(/needs a terminal.*ptyard ls/)
  })
})
