import { expect } from "vitest"
import { makeCli } from "../support/cli.ts"

/** The tools that the built command offers. */
export const mcpTools = async () => {
  const { child, stdout } = makeCli().start(["mcp"], { input: null })
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`)
  const request = async (id, method, params = {}) => {
    const answer = () =>
      stdout()
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
        .find((line) => line.id === id)
    send({ id, method, params })
    await expect.poll(answer).toBeDefined()
    return answer().result
  }
  const clientInfo = { name: "report", version: "0" }
  await request(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo })
  send({ method: "notifications/initialized" })
  const { tools } = await request(2, "tools/list")
  return tools
}
