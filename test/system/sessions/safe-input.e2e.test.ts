// Input arrives once and whole where it was meant to, or its sender is told.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { bin, makeCli } from "../../support/cli.ts"

const read = (cli, name) => readFileSync(join(cli.cwd, name), "utf8")

test.each([[[]], [["--no-log"]]])(
  "after a restart, exec types neither behind a begun line nor into a read (%j)",
  async (flags) => {
    const cli = makeCli()
    writeFileSync(join(cli.cwd, "precious"), "")
    for (const name of ["begun", "reading"]) await cli.ok("start", "-n", name, ...flags, "--", "bash", "--norc")
    await cli.call("exec", { id: "begun", command: "true" })
    await cli.call("exec", { id: "reading", command: "true" })
    await cli.ok("send", "begun", "rm precious ")
    await cli.ok("send", "reading", "echo as''ks; read -p '$ ' answer; echo \"$answer\" > answer", "--enter")
    await cli.shows("reading", "asks")
    await cli.ok("daemon", "restart")

    const results = await Promise.all(["begun", "reading"].map((name) => cli.run(["exec", name, "echo hi"])))
    expect(results.map(({ code }) => code)).toEqual([125, 125])
    expect(["precious", "answer"].map((name) => existsSync(join(cli.cwd, name)))).toEqual([true, false])
  },
)

test("all that a send has acknowledged reaches a program that reads it after the daemon's death", async () => {
  const cli = makeCli()
  const text = Array.from({ length: 20_000 }, (_, index) => `${index},`).join("")
  await cli.sh("s", "stty raw -echo; echo up; until [ -e go ]; do sleep 0.02; done; exec cat > typed")
  await cli.shows("s", "up")
  expect((await cli.run(["send", "s"], { input: text })).code).toBe(0)
  await cli.crash()
  await cli.crash(() => writeFileSync(join(cli.cwd, "go"), ""))
  await cli.ok("send", "s", "END")
  await expect.poll(() => read(cli, "typed").endsWith("END")).toBe(true)
  expect(read(cli, "typed") === `${text}END`).toBe(true)
})

test("a line that the terminal would cut is refused before any of it is typed", async () => {
  const cli = makeCli()
  await cli.sh("s", "head -n1 > line")
  expect(await cli.run(["send", "s", "x".repeat(6000), "--enter"])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/6000 bytes.*at most (4095|1023)/),
  })
  await cli.ok("send", "s", "short", "--enter")
  await cli.call("awaitExit", { id: "s" })
  expect(read(cli, "line")).toBe("short\n")
})

/** A session that keeps what is typed, and a shell with job control that has attached to it. */
const attached = async () => {
  const cli = makeCli()
  await cli.sh("s", "stty -icanon -echo; echo ready; exec tee typed")
  const terminal = await cli.shell("PS1='shell> ' exec bash --norc")
  await terminal.shows("shell>")
  await terminal.type(`sh -c 'echo $$ > pid; exec "$NODE" ${bin} attach s'\r`)
  await terminal.shows("ready")
  return { cli, terminal, client: Number(read(cli, "pid")) }
}

test("keys that a dying daemon has been sent arrive once", async () => {
  const { cli, terminal } = await attached()
  for (const word of ["one ", "two "]) await cli.crash(() => terminal.type(word))
  await terminal.type("three")
  await expect.poll(() => read(cli, "typed")).toBe("one two three")
})

test("a suspended client leaves the keys to its shell, and passes single keys again after fg", async () => {
  const { cli, terminal, client } = await attached()
  process.kill(client, "SIGSTOP")
  await terminal.shows("Stopped")
  await terminal.type("echo $((40 + 2))nd\r")
  await terminal.shows("42nd")
  await terminal.type("clear; fg\r")
  await expect.poll(terminal.text).not.toContain("42nd")
  await terminal.shows("ready")
  await terminal.type("k")
  await expect.poll(() => read(cli, "typed")).toBe("k")
})

test("the detach key works while the daemon hangs", async () => {
  const { cli, terminal } = await attached()
  const daemon = await cli.daemonPid()
  process.kill(daemon, "SIGSTOP")
  onTestFinished(() => process.kill(daemon, "SIGCONT"))
  await terminal.type("\x1c")
  expect((await terminal.shows("detached")).text).toContain("[detached from s]")
})
