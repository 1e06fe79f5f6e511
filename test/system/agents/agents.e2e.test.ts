import { writeFileSync } from "node:fs"
import { expect, it } from "vitest"
import { makeCli, shareDaemon } from "../../support/cli.ts"

const sharedCli = shareDaemon()

const standIn = `${import.meta.dirname}/../../../examples/stand-in-agent.js`
const replyTo = (prompt) => `You asked about "${prompt}", and I have given it some thought. That is all.`

it("ask prints an agent's reply, agent reads it again, and an approval is left to the user", async () => {
  const cli = sharedCli()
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
  const cli = sharedCli()
  await cli.sh("plain", "cat")
  expect((await cli.run(["ask", "plain", "hello", "--timeout", "300ms"])).code).toBe(124)
  expect((await cli.run(["ask", "plain", " "])).code).toBe(2)
  expect(await cli.ok("screen", "plain")).toBe("")
  expect(JSON.parse(await cli.ok("agent", "plain"))).toEqual({ agent: null, state: "unknown", reply: "" })
})

it("a report is waited for and listed, and the daemon reads an agent by the user's settings", async () => {
  const cli = makeCli()
  const settings = (cli.env.PTYARD_CONFIG = `${cli.cwd}/settings.yaml`)
  writeFileSync(settings, "agents:\n  bot: { input: 'you:$', blocks: [{ kind: reply, start: '^bot: ' }] }\n")
  await cli.sh("build", "printf '\\033]7501;state=working:progress=40\\007'; cat")
  await cli.sh("bot", "printf 'bot: hello\\nyou:'; cat")
  expect(await cli.ok("wait", "build", "--activity", "done,working")).toBe("working")
  await cli.ok("wait", "bot", "--activity", "idle")
  expect(await cli.ok("ls")).toMatch(/ACTIVITY.*\nbuild .* working 40% .*\nbot .* idle /)

  writeFileSync(settings, "agents:\n  bot: { input: '(' }\n")
  expect(await cli.run(["agent", "bot"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("settings.yaml:2:"),
  })
})
