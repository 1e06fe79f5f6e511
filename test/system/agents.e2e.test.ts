import { expect, it } from "vitest"
import { makeCli } from "../support/cli.ts"

const standIn = `${import.meta.dirname}/../../examples/stand-in-agent.js`
const replyTo = (prompt) => `You asked about "${prompt}", and I have given it some thought. That is all.`

it("ask prints an agent's reply, agent reads it again, and an approval is left to the user", async () => {
  const cli = makeCli()
  await cli.ok("start", "-n", "bot", "--size", "120x30", "--", process.execPath, standIn)
  expect(await cli.run(["ask", "bot", "cats"])).toMatchObject({ code: 0, stdout: `${replyTo("cats")}\n`, stderr: "" })
  expect(JSON.parse(await cli.ok("agent", "bot"))).toEqual({ agent: "claude", state: "idle", reply: replyTo("cats") })
  expect(JSON.parse((await cli.run(["ask", "bot", "--json"], { input: "dogs\n" })).stdout).reply).toBe(replyTo("dogs"))

  const steps = (await cli.ok("ask", "bot", "draft", "--stream")).split("\n").map((line) => JSON.parse(line))
  expect(steps.at(-1)).toMatchObject({ done: true, reply: replyTo("draft").replace("asked", "wondered") })

  const { code, stderr } = await cli.run(["ask", "bot", "delete it"])
  expect([code, stderr]).toEqual([1, expect.stringContaining("approval")])
  expect(JSON.parse(await cli.ok("agent", "bot")).state).toBe("approval")
})

it("a session without an agent is read as unknown, and is not typed into", async () => {
  const cli = makeCli()
  await cli.sh("plain", "cat")
  expect((await cli.run(["ask", "plain", "hello", "--timeout", "300ms"])).code).toBe(124)
  expect((await cli.run(["ask", "plain", " "])).code).toBe(2)
  expect(await cli.ok("screen", "plain")).toBe("")
  expect(JSON.parse(await cli.ok("agent", "plain"))).toEqual({ agent: null, state: "unknown", reply: "" })
})
