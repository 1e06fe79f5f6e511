import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { bin, makeCli, shareDaemon, startProcess } from "../../support/cli.ts"
import { startServe } from "../../support/http.ts"

const sharedCli = shareDaemon()
const startBash = (cli) => cli.ok("start", "-n", "it", "--", "bash", "--norc")

it("exec prints the output and exits with the code, and commands and logs read it back after a restart of the daemon", async () => {
  const cli = makeCli()
  await startBash(cli)
  const first = await cli.run(["exec", "it", "cd /; seq 2; (exit 9)"])
  expect(first).toMatchObject({ code: 9, stdout: "1\n2\n", stderr: "" })
  const piped = await cli.run(["exec", "it", "--json"], { input: "\ufeffecho a\r\n\r\n# why\r\necho b\r\n" })
  const { from, to, ...result } = JSON.parse(piped.stdout)
  expect(result).toEqual({ output: "a\nb\n", exitCode: 0, cwd: "/", durationMs: expect.any(Number), truncated: false })
  await cli.ok("daemon", "stop")
  expect(JSON.parse(await cli.ok("commands", "it", "--json"))).toMatchObject([
    { command: "cd /; seq 2; (exit 9)", exitCode: 9, cwd: cli.cwd },
    { exitCode: 0, cwd: "/", from, to },
  ])
  expect(await cli.ok("logs", "it", "--from", `${from}`, "--to", `${to}`)).toBe("a\nb")
  expect(await cli.ok("logs", "it", "--since", "1ms")).toBe("")
  expect(await cli.ok("logs", "it", "--since", "1h")).toContain("\n1\n2\n")
  expect(await cli.ok("logs", "it", "--since", "2020-01-01")).toContain("\n1\n2\n")
  expect(await cli.ok("logs", "it", "--since", "2999-01-01 12:00")).toBe("")
})

it("exec says why there is no result, with a code for each kind", async () => {
  const cli = sharedCli()
  await startBash(cli)
  await cli.call("create", { name: "cat", command: "cat" })
  const fails = async (code, why, ...args) =>
    expect(await cli.run(["exec", ...args])).toMatchObject({ code, stderr: expect.stringContaining(why) })
  await fails(2, "control character", "it", "echo \x1b")
  await fails(125, "unfinished", "it", "if true; then")
  await fails(124, "interrupted", "it", "sleep 600", "--timeout", "300ms")
  await cli.call("send", { id: "it", text: "cat", enter: true })
  await Promise.all([fails(125, "no shell", "cat", "true"), fails(125, 'is busy with "cat"', "it", "true")])
  await cli.call("keys", { id: "it", keys: ["C-d"] })
  await fails(5, "exited with code 0", "it", "exit 0")
})

it("exec refuses stdin that is meant for its command, and leaves a loop's alone", async () => {
  const cli = sharedCli()
  await startBash(cli)
  const inLoop = (command) => {
    const script = `while read line; do "$@" exec it "${command}" || exit; done`
    return startProcess("sh", ["-c", script, "sh", process.execPath, bin], {
      env: cli.env,
      cwd: cli.cwd,
      input: "a\nb\n",
    }).done
  }
  expect(await inLoop("echo $line")).toMatchObject({ code: 0, stdout: "a\nb\n" })
  expect(await cli.run(["exec", "it", "echo b"], { input: null })).toMatchObject({ code: 0, stdout: "b\n" })
  if (process.platform !== "linux") return
  const refused = (outcome) => ({ code: 2, stderr: expect.stringContaining(`stdin on, so the command ${outcome}`) })
  expect(await cli.run(["exec", "it", "cat >made"], { input: "data\n" })).toMatchObject(refused("was not run"))
  expect(await inLoop("cat")).toMatchObject(refused("was interrupted"))
  expect(await cli.ok("exec", "it", "test -e made || echo none")).toBe("none")
})

it.runIf(process.platform === "linux")("resume starts a shell in the folder of the shell inside it", async () => {
  const cli = makeCli()
  mkdirSync(join(cli.cwd, "project"))
  await startBash(cli)
  await cli.call("send", { id: "it", text: "bash --norc", enter: true })
  await cli.call("exec", { id: "it", command: "cd project" })
  await cli.ok("daemon", "stop")
  await cli.ok("resume")
  expect(await cli.call("exec", { id: "it", command: "true" })).toMatchObject({ cwd: join(cli.cwd, "project") })
})

it("exec and commands are routes too", async () => {
  const server = await startServe(sharedCli())
  await server.ok("POST", "/pty", { name: "it", command: "bash", args: ["--norc"] })
  expect(await server.ok("POST", "/pty/it/exec", { command: "echo hi; false" })).toMatchObject({
    output: "hi\n",
    exitCode: 1,
  })
  expect(await server.ok("GET", "/pty/it/commands")).toMatchObject([{ command: "echo hi; false" }])
  expect(await server.call("POST", "/pty/it/exec", { command: "echo '" })).toMatchObject({
    status: 409,
    body: { _tag: "ExecFailed", reason: "unfinished" },
  })
})

it("with shellIntegration off, a shell prints no marks until exec needs them", async () => {
  const cli = makeCli()
  mkdirSync(join(cli.cwd, "config/ptyard"), { recursive: true })
  writeFileSync(join(cli.cwd, "config/ptyard/config.yaml"), "shellIntegration: false\n")
  await startBash(cli)
  await cli.shows("it", "bash-")
  expect(await cli.ok("logs", "it", "--raw")).not.toContain("\x1b]133")
  expect(await cli.ok("exec", "it", "echo hi")).toBe("hi")
})

it("grep names a pattern that runs away", async () => {
  const cli = sharedCli()
  await cli.sh("it", "echo this is a sentence of quite a few ordinary words which never gets to the word")
  await cli.shows("it", "sentence")
  const { code, stderr } = await cli.run(["grep", String.raw`(\w+\s?)+ready`])
  expect([code, stderr]).toEqual([2, expect.stringContaining(String.raw`/(\w+\s?)+ready/ ran for over`)])
})

it("eval prints a REPL's answer, and send --secret types only what the program hides", async () => {
  const cli = sharedCli()
  await cli.ok("start", "-n", "py", "-e", `HOME=${cli.cwd}`, "--", "python3")
  const evaluate = (text, options) => cli.run(["eval", "py", "--prompt", ">>>", ...text], options)
  expect(await evaluate(["6 * 7"])).toMatchObject({ code: 0, stdout: "42\n", stderr: "" })
  expect(await evaluate([], { input: "\ufeffimport getpass\r\n\r\nx = 1\r\n" })).toMatchObject({ code: 0, stdout: "" })
  expect(await evaluate(["--continuation", "-> ", "1 + 1"])).toMatchObject({ code: 0, stdout: "2\n" })
  expect(await evaluate(["(1 +"])).toMatchObject({ code: 125, stderr: expect.stringContaining("wanted more") })

  const sendSecret = (...flags) => cli.run(["send", "py", "--secret", ...flags], { input: "zq9\r\n" })
  expect(await sendSecret("--timeout", "50ms")).toMatchObject({
    code: 124,
    stderr: expect.stringContaining("nothing was typed"),
  })
  await cli.ok("send", "py", "x = getpass.getpass()", "--enter")
  expect(await sendSecret()).toMatchObject({ code: 0 })
  expect(JSON.parse((await evaluate(["len(x)", "--json"])).stdout)).toEqual({ output: "3" })
  expect(await cli.ok("logs", "py", "--raw")).not.toContain("zq9")
})
