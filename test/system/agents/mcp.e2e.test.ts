import { Client as LatestClient } from "@modelcontextprotocol/client"
import { StdioClientTransport as LatestTransport } from "@modelcontextprotocol/client/stdio"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { bin, makeCli, shareDaemon } from "../../support/cli.ts"
import { makeProject } from "../../support/project.ts"
import { isAlive } from "../../support/system.ts"

const sharedCli = shareDaemon()

const connect = async (cli) => {
  const client = new Client({ name: "test", version: "1" })
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [bin, "mcp"], env: cli.env, cwd: cli.cwd }),
  )
  onTestFinished(() => client.close())
  // Listing makes the client check each reply against the tool's schema.
  const { tools } = await client.listTools()
  const call = async (name, input = {}) => {
    const result = await client.callTool({ name, arguments: input })
    expect(result.isError, JSON.stringify(result)).toBeFalsy()
    expect(JSON.stringify(result).length).toBeLessThan(15_900)
    return result.structuredContent
  }
  const refusal = async (name, input) => {
    const result = await client.callTool({ name, arguments: input })
    expect(result.isError).toBe(true)
    expect(JSON.stringify(result).length).toBeLessThan(15_900)
    return result.content[0].text
  }
  return { client, tools, call, refusal }
}

it("an agent starts, types into, waits on, reads and stops a session that others see too", async () => {
  const cli = sharedCli()
  const { tools, call } = await connect(cli)
  expect(tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual([
    ["list_sessions", true],
    ["start_session", false],
    ["send_input", false],
    ["wait", true],
    ["read_screen", true],
    ["stop_session", false],
    ["exec", false],
    ["eval", false],
    ["ask", false],
    ["read_log", true],
    ["search_logs", true],
    ["start_stack", false],
    ["inspect_stack", true],
    ["restart_stack", false],
    ["stop_stack", false],
  ])
  const session = "work"
  await call("start_session", { name: session, command: "sh", env: { N: "6" } })
  const { pid, cwd } = await cli.info(session)
  expect(cwd).toBe(cli.cwd)

  await call("send_input", { session, text: "echo sum=$((N * 7))", enter: true })
  expect(await call("wait", { session, text: "never", regex: "sum=(.+)\\n" })).toMatchObject({
    met: "regex",
    groups: ["42"],
    screen: expect.stringContaining("sum=42"),
  })
  await call("send_input", { session, text: "printf 'Sure? '; read x", keys: ["Enter"] })
  expect((await call("wait", { session, attention: true })).text).toBe("Sure?")
  expect((await call("wait", { session, activity: ["blocked"] })).text).toBe("blocked")
  const marks = { attention: { reason: "prompt" }, activity: { state: "blocked" } }
  expect((await call("list_sessions")).sessions).toMatchObject([{ name: session, ...marks }])
  expect((await call("read_screen", { session })).screen).toMatch(/Sure\?$/)

  expect(await call("stop_session", { session, remove: true })).toMatchObject({ status: "exited" })
  expect(isAlive(pid)).toBe(false)
  expect(await cli.list()).toEqual([])
})

it("replies are bounded, and errors say what went wrong", async () => {
  const { call, refusal } = await connect(sharedCli())
  const session = "big"
  await call("start_session", { name: session, command: "sh", args: ["-c", "seq -f %0100g 2000; echo END; exit 3"] })
  expect(await call("wait", { session, exit: true })).toMatchObject({ met: "exit", exitCode: 3, truncated: false })
  expect((await call("read_screen", { session, history: 10 })).screen.split("\n")).toHaveLength(49)
  const { screen, truncated } = await call("read_screen", { session, history: 1000 })
  expect([screen, truncated]).toEqual([expect.stringMatching(/^(\d{100}\n){70,}END$/), true])

  expect(await refusal("wait", { session, text: "never" })).toMatch(/exited with code 3[^]*END$/)
  expect(await refusal("wait", { session })).toContain("give text")
  expect(await refusal("wait", { session, exit: true, timeout: 5 })).toContain("timeout")
  expect(await refusal("wait", { session, text: "never", idleMs: 0 })).toContain("idleMs")
  await call("start_session", { name: "cat", command: "cat" })
  expect(await refusal("send_input", { session: "cat", text: "a", keys: ["Entr"] })).toMatch(/was typed.*"Entr"/)
  expect(await refusal("read_screen", { session: "bog" })).toContain('did you mean "big"')
  expect(await refusal("start_session", { command: "no-such-program" })).toContain("no-such-program")
})

it("the server outlives the daemon, and ends with its input while the sessions go on", async () => {
  const cli = makeCli()
  const { client, call } = await connect(cli)
  await call("list_sessions")
  await cli.ok("daemon", "stop")
  await call("start_session", { name: "kept", command: "cat" })
  await client.close()
  expect((await cli.info("kept")).status).toBe("running")
  expect(await cli.run(["mcp"])).toMatchObject({ code: 0, stdout: "", stderr: "" })
})

it("eval gives a REPL's answer", async () => {
  const { call } = await connect(sharedCli())
  await call("start_session", { name: "repl", command: process.execPath, env: { NODE_REPL_HISTORY: "" } })
  expect(await call("eval", { session: "repl", text: "6 * 7", prompt: "> " })).toEqual({
    output: "42",
    truncated: false,
  })
})

it("exec gives the code, says that its output is cut, and read_log has all of it", async () => {
  const { call, refusal } = await connect(sharedCli())
  const session = "shell"
  await call("start_session", { name: session, command: "bash", args: ["--norc"] })
  const command = String.raw`seq 3000; printf '"%.0s' {1..9000}; printf '😀%.0s' {1..9000}; echo; seq 3000; false`
  const numbers = Array.from({ length: 3000 }, (_, at) => `${at + 1}\n`).join("")
  const whole = `${numbers}${'"'.repeat(9000)}${"😀".repeat(9000)}\n${numbers}`
  const { output, exitCode, truncated, from, to } = await call("exec", { session, command })
  expect([exitCode, truncated, whole.endsWith(`\n${output}`), output.length > 3000]).toEqual([1, true, true, true])
  let read = ""
  for (let next = { from }, text; next; read += text)
    ({ text, next } = await call("read_log", { session, to, ...next }))
  expect(read).toBe(whole)
  expect(await call("read_log", { session, to })).toMatchObject({ text: expect.stringMatching(/3000\n$/), truncated })

  const found = await call("search_logs", { pattern: "^299[89]$" })
  expect([found.total, found.matches[3], found.incomplete]).toMatchObject([4, { session, text: "2999" }, []])
  expect((await call("read_log", { session, from: found.matches[3].from, to })).text).toBe("2999\n3000\n")
  expect((await call("search_logs", { session, pattern: "^\\d+$" })).total).toBe(6000)
  expect(await refusal("search_logs", { pattern: "(" })).toContain("Unterminated group")
  expect(await refusal("search_logs", { pattern: '("+)+x' })).toContain("backtrack less")
  expect(await refusal("exec", { session, command: "seq 9000; exit 4" })).toMatch(/with code 4[^]*9000\nexit\n$/)
})

it("an agent starts, inspects and stops a stack, and is shown why one fails", async () => {
  const cli = sharedCli()
  const { call, refusal } = await connect(cli)
  const write = (api) =>
    writeFileSync(
      join(cli.cwd, "ptyard.yaml"),
      `name: app\nprocesses:\n  api: { command: "${api}", ready: { log: up } }`,
    )
  expect(await refusal("start_stack")).toContain("no stack file")
  write("echo no database; exit 3")
  expect(await refusal("start_stack")).toMatch(/api[^]*Its last lines:\nno database/)
  write("echo up; cat")
  const processes = [{ name: "api", state: "ready", stack: "app" }]
  expect(await call("start_stack")).toMatchObject({ stack: "app", processes })
  expect(await call("inspect_stack", { stack: "app" })).toMatchObject({ processes, total: 1 })
  expect(await refusal("inspect_stack", { stack: "ap" })).toContain('"ap"')
  expect(await call("restart_stack", { stack: "app" })).toMatchObject({ processes: [{ state: "ready", restarts: 1 }] })
  expect(await call("stop_stack", { stack: "app" })).toMatchObject({ processes: [{ status: "exited" }] })
})

it("a stack's name means the stack of the server's own worktree", async () => {
  const cli = makeProject(makeCli(), { "shop/ptyard.yaml": { name: "app", processes: { api: "sleep 600" } } })
  const git = "git -c user.name=t -c user.email=t@example.com"
  execFileSync("sh", ["-c", `git init -qb main; git add .; ${git} commit -qm a; git worktree add -q ../fix`], {
    cwd: cli.path("shop"),
  })
  expect(await cli.at("shop", "up", "--wait")).toMatchObject({ code: 0 })
  const { call, refusal } = await connect({ ...cli, cwd: cli.path("fix") })
  const tools = ["inspect_stack", "restart_stack", "stop_stack"]

  for (const tool of tools) expect(await refusal(tool, { stack: "app" })).toContain("app is not up here")
  await call("start_stack")
  for (const tool of tools)
    expect(await call(tool, { stack: "app" })).toMatchObject({ processes: [{ workspace: "fix" }] })
  expect(await cli.list()).toMatchObject([
    { workspace: "shop", status: "running", run: 1 },
    { workspace: "fix", status: "exited", run: 2 },
  ])
})

it("an agent asks another", async () => {
  const { call } = await connect(sharedCli())
  const args = [join(import.meta.dirname, "../../../examples/stand-in-agent.js")]
  await call("start_session", { name: "other", command: process.execPath, args })
  const { reply, next } = await call("ask", { session: "other", prompt: "terminals" })
  expect([reply, next]).toEqual([expect.stringMatching(/^You asked about "terminals"[^]*That is all.$/), null])
})

it("a client of the 2026-07-28 revision gets progress, and its cancelling interrupts the command", async () => {
  const cli = sharedCli()
  const client = new LatestClient(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  )
  await client.connect(new LatestTransport({ command: process.execPath, args: [bin, "mcp"], env: cli.env }))
  onTestFinished(() => client.close())
  await client.callTool({ name: "start_session", arguments: { name: "it", command: "bash", args: ["--norc"] } })
  const exec = (command, options) => client.callTool({ name: "exec", arguments: { session: "it", command } }, options)
  const cancel = new AbortController()
  const onprogress = ({ message }) => message === "half way" && cancel.abort("enough")
  await expect(exec("echo half way; sleep 600", { onprogress, signal: cancel.signal })).rejects.toThrow("enough")
  expect((await exec("echo $?")).structuredContent.output).toBe("130\n")
})

it("the server ends when its input closes during a wait, having answered what it could", async () => {
  const cli = sharedCli()
  await cli.sh("quiet", "cat")
  const clientInfo = { name: "test", version: "1" }
  const input = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    {
      id: 2,
      method: "tools/call",
      params: { name: "wait", arguments: { session: "quiet", exit: true, timeoutMs: 600_000 } },
    },
    { id: 3, method: "tools/call", params: { name: "list_sessions", arguments: {} } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const { code, stdout } = await cli.run(["mcp"], { input: input.join("") })
  const replies = stdout.trim().split("\n").map(JSON.parse)
  const result = (number) => replies.find(({ id }) => id === number).result
  expect([code, result(2).content[0].text, result(3).structuredContent.total]).toEqual([
    0,
    "the server's input was closed",
    1,
  ])
})
