// The daemon uses an attached terminal itself, but only while that is the client's.
import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { bin, makeCli } from "../support/cli.ts"

const orNothing = (read) => {
  try {
    return read()
  } catch {
    return ""
  }
}

/** A session that keeps what is typed, and a shell with job control that has attached to it. */
const attached = async (env = {}) => {
  const cli = makeCli({ env })
  await cli.sh("s", "stty -icanon -echo; echo ready; exec tee typed")
  const terminal = await cli.shell("PS1='shell> ' exec bash --norc")
  await terminal.shows("shell>")
  await terminal.type(`sh -c 'echo $$ > pid; exec "$NODE" ${bin} attach s'\r`)
  await terminal.shows("ready")
  const [client, daemon] = [Number(readFileSync(join(cli.cwd, "pid"), "utf8")), await cli.daemonPid()]
  const tty = readlinkSync(`/proc/${client}/fd/0`)
  const isLent = () =>
    readdirSync(`/proc/${daemon}/fd`).some((fd) => orNothing(() => readlinkSync(`/proc/${daemon}/fd/${fd}`)) === tty)
  return { cli, terminal, client, daemon, isLent, typed: () => readFileSync(join(cli.cwd, "typed"), "utf8") }
}

describe.runIf(process.platform === "linux")("a lent terminal", () => {
  test("passes keys and output in order, follows modes, and is given back with what follows the detach key", async () => {
    const { terminal, isLent, typed } = await attached()
    await expect.poll(isLent).toBe(true)
    const long = "x".repeat(3000)
    for (const text of ["a", long, "b", "\x1b[?1002h", "\x1b[200~\x1b[201~END"]) await terminal.type(text)
    expect(await terminal.shows("END")).toMatchObject({ modes: { mouse: "drag" } })
    expect((await terminal.screen({ scrollback: true })).text.replaceAll("\n", "")).toContain(`a${long}bEND`)
    await terminal.type("\x1c")
    await expect.poll(async () => (await terminal.screen()).modes.mouse).toBe("none")
    await expect.poll(isLent).toBe(false)
    expect(typed()).toBe(`a${long}b\x1b[?1002h\x1b[200~\x1b[201~END`)
  })

  test.each(["SIGSTOP", "SIGKILL"])("is the shell's again after the client has got %s", async (signal) => {
    const { terminal, client, isLent, typed } = await attached()
    await expect.poll(isLent).toBe(true)
    process.kill(client, signal)
    await terminal.shows(signal === "SIGSTOP" ? "Stopped" : "Killed")
    await terminal.type("echo $((40 + 2))nd\r")
    await terminal.shows("42nd")
    expect(typed()).toBe("")
  })

  test("is taken back from a daemon that hangs, so that the detach key works", async () => {
    const { terminal, daemon, isLent } = await attached()
    await expect.poll(isLent).toBe(true)
    process.kill(daemon, "SIGSTOP")
    onTestFinished(() => process.kill(daemon, "SIGCONT"))
    await terminal.type("\x1c")
    await terminal.shows("detached")
  })

  test("is not lent with PTYARD_LEND_TERMINAL=0, and the client relays", async () => {
    const { terminal, isLent } = await attached({ PTYARD_LEND_TERMINAL: "0" })
    await terminal.type("relayed")
    await terminal.shows("relayed")
    expect(isLent()).toBe(false)
  })
})
