import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { expect, it, onTestFinished } from "vitest"
import { bin, makeCli, shareDaemon } from "../support/cli.ts"
import { isAlive } from "../support/system.ts"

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
    return result.structuredContent
  }
  const refusal = async (name, input) => {
    const result = await client.callTool({ name, arguments: input })
    expect(result.isError).toBe(true)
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
  expect([screen.length, screen.slice(-3), truncated]).toEqual([16_000, "END", true])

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
