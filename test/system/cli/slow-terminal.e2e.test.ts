// A terminal far away, whose answers about its colours come after the person's first keys.
import { spawn } from "node-pty"
import { expect, it, onTestFinished } from "vitest"
import { bin, shareDaemon } from "../../support/cli.ts"

const sharedCli = shareDaemon()
const detach = "\x1c"

const answers = new Map([
  ["\x1b]10;?", "\x1b]10;rgb:0000/0000/0000\x07"],
  ["\x1b]11;?", "\x1b]11;rgb:ffff/ffff/ffff\x07"],
  ["\x1b[c", "\x1b[?62c"],
])

/** Runs ptyard, and then `cat -v` in place of the shell that would get what it left unread. */
const open = async (cli, args) => {
  const script = `"$0" "$1" ${args}; stty raw -echo; echo SHELL; exec cat -v`
  const pty = spawn("sh", ["-c", script, process.execPath, bin], { cwd: cli.cwd, env: { ...cli.env, TERM: "xterm" } })
  onTestFinished(() => pty.kill("SIGKILL"))
  let output = ""
  pty.onData((data) => (output += data))
  const shows = (text) => expect.poll(() => output).toContain(text)
  await shows("\x1b]11;?")
  return {
    shows,
    type: (keys) => pty.write(keys),
    /** Its answers to all that it has been asked. */
    answers: () => [...output.matchAll(/\x1b(?:\]1[01];\?|\[c)/g)].map(([query]) => answers.get(query)),
    shell: () => output.split("SHELL")[1],
  }
}

const start = async () => {
  const cli = sharedCli()
  await cli.sh("a", "stty raw -echo; printf READY; exec cat -v")
  await cli.shows("a", "READY")
  return cli
}

it("keeps its answers from a program that the dashboard attaches to at once", async () => {
  const cli = await start()
  const terminal = await open(cli, "")
  await terminal.shows("READY")
  terminal.type("\r1")
  await cli.shows("a", "READY1")
  let typed = "READY1"
  for (const answer of terminal.answers()) {
    terminal.type(`${answer}.`)
    await expect.poll(() => cli.ok("screen", "a")).toBe((typed += "."))
  }
})

it.each([
  ["attach a", detach],
  ["", `${detach}q`],
])("keeps its answers from the shell after ptyard %s is left at once", async (args, leave) => {
  const cli = await start()
  const terminal = await open(cli, args)
  await terminal.shows("READY")
  terminal.type(args === "" ? "\r1" : "1")
  await cli.shows("a", "READY1")
  terminal.type(leave)
  await expect.poll(async () => (await cli.info("a")).viewers).toBe(0)
  terminal.type(terminal.answers().join(""))
  await terminal.shows("SHELL")
  terminal.type("typed")
  await terminal.shows("typed")
  expect(terminal.shell().trim()).toBe("typed")
})
