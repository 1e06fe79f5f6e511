// The real Claude Code uses ptyard's MCP server, with the mock model making the calls.
import { expect, onTestFinished, test } from "vitest"
import { agents } from "./agents.js"
import { bin, openRig } from "./rig.js"

test("claude runs a command in a shell, and searches its log", async () => {
  const rig = await openRig(agents.find(({ name }) => name === "claude"))
  onTestFinished(rig.close)
  const config = { mcpServers: { ptyard: { command: process.execPath, args: [bin, "mcp"], alwaysLoad: true } } }
  await rig.launch("80x24", { args: ["--mcp-config", JSON.stringify(config), "--allowedTools", "mcp__ptyard"] })
  await rig.shows("trust this folder")
  await rig.reaches({ activity: { state: "blocked" } })
  await rig.ok("keys", "it", "Down", "Enter")
  await rig.reaches({ attention: { evidence: expect.stringMatching(/API key/) } })
  await rig.ok("keys", "it", "Up", "Enter")
  await rig.reaches({ activity: { state: "idle" } })

  const session = "work"
  const script = rig.model.script(
    { say: "I need a shell.", call: ["ptyard", ["start_session", { name: session, command: "bash" }]] },
    { say: "Now the command.", call: ["ptyard", ["exec", { session, command: "seq 3000; (exit 42)" }]] },
    { say: "And its start.", call: ["ptyard", ["search_logs", { session, pattern: "^17$" }]] },
    { say: "That is all." },
  )
  expect(await rig.ask(script.prompt)).toMatchObject({ code: 0, stdout: script.said })
  const heard = script.conversation.replaceAll("\\", "")
  for (const part of ['"exitCode":42', '"truncated":true', '"text":"17"']) expect(heard).toContain(part)
  expect(JSON.parse(await rig.ok("commands", session, "--json"))).toMatchObject([{ exitCode: 42 }])
})
