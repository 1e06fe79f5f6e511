import { Effect, Stream } from "effect"
import { describe, expect, it } from "vitest"
import { layers, sh } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { Session } from "../../../packages/core/src/client/session.ts"
import * as Agent from "../../../packages/core/src/agent/index.ts"

const standIn = (cols = 200) =>
  Session.spawn({
    command: process.execPath,
    args: [`${import.meta.dirname}/../../../examples/stand-in-agent.js`],
    size: { cols, rows: 30 },
  })
const replyTo = (prompt) => `You asked about "${prompt}", and I have given it some thought. That is all.`
const replay = (updates) =>
  updates.reduce((text, { retract, delta }) => text.slice(0, text.length - retract) + delta, "")

describe.each(layers)("Agent.ask, $name", ({ layer }) => {
  const run = shareLayer(layer, { concurrently: true })
  const test = (name, body) => it.concurrent(name, () => run(body))

  test("ends with the recorded text, however that is drawn, and does so again for the same prompt", function* () {
    const agent = yield* standIn(30)
    for (const _ of [1, 2]) {
      const updates = yield* Stream.runCollect(Agent.ask(agent, "cats"))
      const reply = replyTo("cats")
      expect(replay(updates)).toBe(reply)
      expect(updates.at(-1)).toMatchObject({ reply, source: "record", conversation: "stand-in", done: true })
    }
  })

  test("follows a reply that is rewritten, to a prompt of several lines", function* () {
    const updates = yield* Stream.runCollect(Agent.ask(yield* standIn(), "a\ndraft"))
    expect(replay(updates)).toBe(replyTo("a\ndraft").replace("asked", "wondered"))
  })

  test("keeps a reply that is longer than the scrollback", function* () {
    const lines = Array.from({ length: 1100 }, (_, n) => `line ${n + 1}`).join("\n")
    expect((yield* Agent.answer(yield* standIn(), "lines 1100")).reply).toBe(`${lines}\n\n${replyTo("lines 1100")}`)
  })

  test("gives what the screen shows when asked to", function* () {
    const { reply, source } = yield* Agent.answer(yield* standIn(50), "cats", { screen: true, quiet: 200 })
    expect([reply, source]).toEqual([replyTo("cats").replace(" some", "\nsome"), "screen"])
  })

  test("types nothing into an agent whose record cannot be reached, and names --screen", function* () {
    const rule = "─".repeat(20)
    const agent = yield* Session.spawn(sh(`printf 'Claude Code\\n${rule}\\n❯ \\n${rule}'; cat`))
    const error = yield* Effect.flip(Agent.answer(agent, "cats"))
    expect(error).toMatchObject({ reason: "failed", message: expect.stringContaining("--screen") })
    expect(error.screen).not.toContain("cats")
  })

  test("stops at an approval, which needs attention, and never answers it", function* () {
    const agent = yield* standIn()
    for (const prompt of ["delete it", "1"]) {
      const error = yield* Effect.flip(Agent.answer(agent, prompt))
      expect(error).toMatchObject({ reason: "failed", message: expect.stringContaining("Do you want to proceed?") })
    }
    expect((yield* agent.waitFor({ attention: true })).text).toBe("Do you want to proceed?")
    expect(Agent.read(yield* agent.screen).state).toBe("approval")
  })

  test("fails when the agent exits", function* () {
    expect(yield* Effect.flip(Agent.answer(yield* standIn(), "quit"))).toMatchObject({ reason: "exited", exitCode: 3 })
  })

  test("types nothing into a program that is no agent", function* () {
    const error = yield* Effect.flip(Agent.answer(yield* Session.spawn(sh("cat")), "rm -r .", { timeout: 600 }))
    expect(error).toMatchObject({ reason: "timeout", screen: "" })
  })
})
