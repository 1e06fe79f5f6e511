// Working in several sessions from one terminal: panes, switching, being told, and what the terminal keeps.
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"

const sharedCli = shareDaemon()
const detach = "\x1c"

const open = async (cli, size = { cols: 120, rows: 30 }) => {
  const board = await cli.terminal([], { size })
  await board.shows("q quit")
  return board
}
const hasSize = (cli, name, size) =>
  expect.poll(() => cli.info(name).then(({ cols, rows }) => `${cols}x${rows}`)).toBe(size)
const lastCopy = (terminal) => atob([...terminal.raw().matchAll(/\x1b\]52;c;(.*?)\x07/g)].at(-1)?.[1] ?? "")
const named = (cli, name) => cli.sh(name, `echo I am ${name}; exec cat`)

describe("panes", () => {
  it("are each live and typeable, and there again when the dashboard is reopened", async () => {
    const cli = makeCli()
    for (const name of ["one", "two", "three"]) await cli.ok("start", "-n", name, "--", "cat")
    const board = await open(cli)
    await board.type(`bvViTHREE${detach}oONE`)
    await Promise.all([cli.shows("three", "THREE"), cli.shows("one", "ONE"), hasSize(cli, "one", "58x27")])
    await cli.send("two", "TWO")
    await board.shows("TWO")
    await board.type(`${detach}q`)
    await board.exit()

    const again = await open(cli)
    for (const text of ["│ONE", "│TWO", "│THREE"]) await again.shows(text)
  })

  it("give sizes back when the window is closed in the grid", async () => {
    const cli = sharedCli()
    for (const name of ["a", "b"]) await cli.call("create", { name, command: "cat", autoSize: true })
    const board = await open(cli)
    await hasSize(cli, "a", "80x27")
    await board.type("g")
    await hasSize(cli, "b", "58x27")
    process.kill(board.pid, "SIGKILL")
    await Promise.all([hasSize(cli, "a", "80x27"), hasSize(cli, "b", "80x24")])
  })

  it("shrink an htop with a size of its own while it is typed into", async () => {
    const cli = sharedCli()
    await cli.ok("start", "-n", "htop", "--size", "80x24", "--", "htop")
    const board = await open(cli, { cols: 80, rows: 24 })
    await board.type("i")
    await hasSize(cli, "htop", "50x21")
    await board.shows("│F1Help")
    await board.type(detach)
    await hasSize(cli, "htop", "80x24")
  })

  it("pass on a link and a clipboard write", async () => {
    const cli = sharedCli()
    await cli.sh(
      "a",
      String.raw`printf '\033]8;;http://a.test/\aHERE\033]8;;\a\n'; read x; printf '\033]52;c;eWFuaw==\a'; cat`,
    )
    const [board, attached] = await Promise.all([
      open(cli),
      cli.shows("a", "HERE").then(() => cli.terminal(["attach", "a"])),
    ])
    // The pane's title has the command, and so the link's text, before the pane has its screen.
    for (const terminal of [board, attached])
      await expect
        .poll(async () => (await terminal.screen()).links)
        .toMatchObject([{ width: 4, url: "http://a.test/" }])
    await board.type("i\r")
    await expect.poll(() => lastCopy(board)).toBe("yank")
  })
})

describe("switching", () => {
  it("takes two keys, and each session brings its own history", async () => {
    const cli = sharedCli()
    for (const name of ["one", "two"]) await cli.sh(name, `seq -f ${name}%g 100; exec cat`)
    await Promise.all([cli.shows("one", "one100"), cli.shows("two", "two100")])
    const board = await open(cli)
    await board.type(`\rA${detach}2B`)
    await board.shows("two100\nB")
    expect((await board.screen({ scrollback: true })).text).toMatch(/two1\n(two\d+\n){99}B$/)
    await board.type(`${detach}-C`)
    await board.shows("one100\nAC")
    await board.type(`${detach}q`)
    await board.exit()
    await (await cli.terminal(["attach"])).shows("one100\nAC")
  })

  it("takes one key if the settings say so, attached or typing", async () => {
    const cli = sharedCli()
    cli.settings("keys:\n  direct: { session1: M-1, session2: F2 }\n")
    for (const name of ["one", "two"]) await named(cli, name)
    const board = await open(cli)
    await board.type("\r")
    await board.shows("I am one")
    await board.type(`a\x1bOQb\x1b1c${detach}id\x1bOQe`)
    await Promise.all([cli.shows("one", "\nacd"), cli.shows("two", "\nbe")])
  })

  it("lets the detach key through to a ptyard inside", async () => {
    const cli = sharedCli()
    await cli.sh("raw", "stty raw -echo; echo ready; exec cat -v")
    await cli.shows("raw", "ready")
    const board = await open(cli)
    await board.type(`\r${detach}${detach}x`)
    await cli.shows("raw", "^\\x")
  })
})

describe("being told", () => {
  const question = "read x; printf 'Deploy? [y/N] '; read y; exec cat"

  it.each([
    [["attach", "work"], ""],
    [[], "\r"],
    [[], "i"],
  ])("happens once through the terminal: ptyard %j, then %j", async (args, keys) => {
    const cli = sharedCli()
    await named(cli, "work")
    await cli.sh("deploy", question)
    const terminal = await cli.terminal(args)
    await terminal.shows("I am work")
    await terminal.type(`${keys}before\r`)
    await terminal.shows("before")
    await cli.keys("deploy", "Enter")
    await expect.poll(async () => (await terminal.screen()).title).toMatch(/^\(1\) /)
    await terminal.type("after")
    await terminal.shows("after")
    await cli.send("deploy", "y", { enter: true })
    await expect.poll(async () => (await terminal.screen()).title).toBe("")
    expect(terminal.raw().match(/\x1b\]9;.*?\x1b/g)).toEqual([
      "\x1b]9;ptyard: deploy needs you (prompt): Deploy? [y/N]\x1b",
    ])
  })

  it("waits for the end of a sequence that the program is in", async () => {
    const cli = sharedCli()
    await cli.sh("work", String.raw`stty -echo; printf 'go\033[3'; read x; printf '1mred'; exec cat`)
    await cli.sh("job", "read x; exit 3")
    const terminal = await cli.terminal(["attach", "work"])
    await terminal.shows("go")
    await cli.keys("job", "Enter")
    await expect.poll(async () => (await cli.info("job")).attention).not.toBeNull()
    await terminal.type("\r")
    await terminal.shows("gored")
    expect((await terminal.screen()).ansi).toBe("go\x1b[31mred\x1b[0m")
  })

  it("runs onAttention with no terminal open, and the evidence stays text", async () => {
    const cli = makeCli()
    const told = join(cli.cwd, "told")
    cli.settings(`onAttention: echo "$PTYARD_NAME $PTYARD_EVENT $PTYARD_EVIDENCE" >> ${told}\n`)
    await cli.sh("job", "echo '$(touch owned)'; exit 3")
    await expect
      .poll(() => existsSync(told) && readFileSync(told, "utf8"))
      .toBe("job crashed exited with code 3: $(touch owned)\n")
  })
})

describe("a session", () => {
  it("goes back to the size of the terminal that stays", async () => {
    const cli = sharedCli()
    await named(cli, "a")
    await (await cli.terminal(["attach", "a"], { size: { cols: 120, rows: 40 } })).shows("I am")
    const small = await cli.terminal(["attach", "a"], { size: { cols: 60, rows: 20 } })
    await small.shows("I am")
    await hasSize(cli, "a", "60x20")
    await small.type(detach)
    await hasSize(cli, "a", "120x40")
  })

  it.each([
    ["attach a", ""],
    ["", "i"],
  ])("reports the colours of the terminal of ptyard %s", async (args, keys) => {
    const cli = sharedCli()
    await cli.sh(
      "a",
      String.raw`stty -icanon -echo; while :; do printf '\033]11;?\a'; head -c 24 | cat -v; echo; sleep 0.1; done`,
    )
    await cli.shows("a", "rgb:1e1e")
    const white = await cli.shell(String.raw`printf '\033]11;#ffffff\a'; ptyard ${args}`)
    await white.shows("rgb:")
    await white.type(keys)
    await cli.shows("a", "]11;rgb:ffff/ffff/ffff^G")
  })

  it("keeps a long question through a narrow window, and a shell's line once", async () => {
    const cli = sharedCli()
    const question = `${"q".repeat(70)} [y/N]? .`
    await cli.sh("ask", `printf '${question}'; exec cat`)
    await cli.ok("start", "-n", "bash", "--env", "PS1=$ ", "--", "bash", "--norc")
    await cli.shows("bash", "$")
    await cli.send("bash", `echo ${"x".repeat(60)}`)
    await Promise.all([cli.shows("ask", question), cli.shows("bash", "x".repeat(60))])
    for (const id of ["ask", "bash"]) for (const size of ["40x24", "80x24"]) await cli.ok("resize", id, size)
    expect(await cli.ok("screen", "ask")).toBe(question)
    await expect.poll(() => cli.ok("screen", "bash")).toBe(`$ echo ${"x".repeat(60)}`)
  })

  it("has as much scrollback as the settings say", async () => {
    const cli = makeCli()
    cli.settings("scrollback: 3000\n")
    await cli.sh("a", "seq 5000; exec cat")
    await cli.shows("a", "5000")
    expect((await cli.call("screen", { id: "a", scrollback: true })).scrollback).toBe(3000)
  })
})

it("finds in the log what has left the scrollback, and copies a command's whole output", async () => {
  const cli = sharedCli()
  await cli.ok("start", "-n", "bash", "--", "bash")
  await cli.ok("exec", "bash", "echo NEE''DLE; seq 3000")
  await cli.run(["exec", "bash", "printf 'a\\nb\\n'; false"])
  const board = await open(cli)
  await board.type("s[")
  await board.shows("exit 1")
  await board.type("Y")
  await expect.poll(() => lastCopy(board)).toBe("a\nb")
  await board.type("/NEEDLE\r")
  await board.shows("›NEEDLE")
})
