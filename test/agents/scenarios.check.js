// Each real agent is asked things, and its reply must be exactly what the mock model said.
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest"
import { agents } from "./agents.js"
import { longWord, paragraphs, sentence } from "./prose.js"
import { openRig } from "./rig.js"

/** The dialogs of a first start: what each asks, and the keys that agree. */
const firstRun = {
  claude: [
    [/trust this folder/i, ["Down", "Enter"]],
    [/API key/, ["Up", "Enter"]],
  ],
  codex: [[/./, ["Enter"]]],
  gemini: [[/trust the files/, ["Enter"]]],
  opencode: [],
}

describe.concurrent.for(agents)("$name", (agent) => {
  const { name } = agent
  let rig
  beforeAll(async () => {
    rig = await openRig(agent)
  })
  afterAll(() => rig.close())

  /** The scenarios share one session. After a failure its state is unknown, so the next gets another. */
  let isFit = false
  const scenario = (title, body, { applies = true, startsIt = false } = {}) =>
    test(title, { concurrent: false, skip: !applies }, async () => {
      if (!isFit && !startsIt) await start()
      isFit = false
      await body()
      isFit = true
    })

  const expectReply = ({ code, stdout, stderr }, said) => {
    expect(code, stderr).toBe(0)
    // Gemini CLI prints to the scrollback, and so is not made to draw prose again.
    const joined = (text) => (name === "gemini" ? text.replace(/(?<=\S)\n(?=\S)/g, " ") : text)
    expect(joined(stdout)).toBe(joined(said))
  }
  const expectFailure = ({ code, stderr }, why) =>
    expect({ code, why: stderr.split("\n")[0] }, stderr).toEqual({ code: 1, why: expect.stringMatching(why) })
  const replies = async (...steps) => {
    const script = rig.model.script(...steps)
    expectReply(await rig.ask(script.prompt), script.said)
    return script
  }
  /** A reply that stops half way until `release`. */
  const held = (say) => {
    const { promise: hold, resolve: release } = Promise.withResolvers()
    return Object.assign(rig.model.script({ say, hold }), { release })
  }
  const blocked = (kind) => rig.reaches({ activity: { state: "blocked", kind }, attention: { reason: "prompt" } })

  const start = async () => {
    await rig.launch("80x24")
    for (const [question, keys] of firstRun[name]) {
      await rig.reaches({ attention: { reason: "prompt", evidence: expect.stringMatching(question) } })
      expect((await rig.info()).activity).toMatchObject({ state: "blocked", kind: "permission" })
      expectFailure(await rig.ask("hello"), /approval/)
      await rig.ok("keys", "it", ...keys)
    }
    await rig.reaches({ activity: { state: "idle" }, attention: null })
  }

  scenario("marks each dialog of a first start, and types into none", start, { startsIt: true })

  scenario("a short reply, and the turn is marked as finished", async () => {
    const { said } = await replies({ say: "Hello there, this is short." })
    await rig.reaches({ activity: { state: "done" }, attention: { reason: "finished" } })
    expect(JSON.parse(await rig.ok("agent", "it"))).toEqual({ agent: name, state: "idle", reply: said })
  })

  scenario("working, then done, for a prompt that was typed", async () => {
    const script = held(paragraphs(3))
    await rig.ok("send", "it", script.prompt, "--enter")
    await rig.ok("wait", "it", "--activity", "working")
    expect((await rig.run("wait", "it", "--activity", "done", "--timeout", "500ms")).code).toBe(124)
    script.release()
    expect(await rig.ok("wait", "it", "--activity", "done,blocked,error")).toBe("done")
  })

  scenario("12 paragraphs, streamed", () => replies({ say: paragraphs(12), pause: 40 }))

  scenario("150 paragraphs at once", () => replies({ say: paragraphs(150), atOnce: true }))

  scenario("700 paragraphs, which no screen holds", async () => {
    const script = rig.model.script({ say: paragraphs(700, 6), atOnce: true })
    expectReply(await rig.ask(script.prompt), script.said)
  })

  scenario("30 paragraphs, tool calls and thoughts, then one line", () => {
    const think = "**Weighing it**\n\nThis is not for the reply."
    return replies(
      { think, say: paragraphs(30), call: ["run", "echo from the tool"] },
      { think, say: "Now the notes.", call: ["read", "notes.md"] },
      { think, say: "That is all." },
    )
  })

  scenario("words that no line holds", () => {
    const url = `https://example.com/${longWord(190, "abcdefghijk-/")}x`
    const say = [`See ${url} for more.`, longWord(120, "漢字仮名交文天地山川海空"), `${longWord(450)} ${sentence(260)}`]
    return replies({ say: say.join("\n\n") })
  })

  scenario("code, and lines that look like the agent's own", async () => {
    const code = `def f(x):\n    return g(${sentence(20)})\n\n\n# ${sentence(3)}\nf(1)`
    const decoys = ["O(n log n)", "Ran 3 tests", "Worked for 3s", "Do you want to proceed?"].join("\n\n")
    expect(
      (await rig.ask(rig.model.script({ say: "> A quotation.\n\n| In | a |\n|-|-|\n| small | table |" }).prompt))
        .stdout,
    ).toMatch(/^.{0,2}A quotation\.\n\n(?:.{0,30}\n)+.{0,4}small.{1,9}table.{0,4}(?:\n.{0,30})?$/)
    const script = rig.model.script({ say: `${decoys}\n\n\`\`\`python\n${code}\n\`\`\`\n\nThe end.` })
    expectReply(await rig.ask(script.prompt), `${decoys}\n\n${code}\n\nThe end.`)
  })

  scenario("a prompt of many lines", async () => {
    const script = rig.model.script({ say: "I have read it." })
    const prompt = `1. First this.\n\n${paragraphs(20, 8)}\n${script.prompt}`
    expectReply(await rig.ask(prompt), script.said)
    expect(script.heard).toContain(prompt)
  })

  scenario("a model error is a failure, and a problem", async () => {
    expectFailure(await rig.ask(rig.model.script({ refuse: "the mock says no" }).prompt), /error: .*the mock says no/)
    await rig.reaches({ activity: { state: "error" }, attention: { reason: "problem" } })
  })

  scenario("an approval is left to the user, and --continue reads on", async () => {
    const script = rig.model.script({ say: "Let me make it.", call: ["run", "touch made"] }, { say: paragraphs(12) })
    const result = await rig.ask(script.prompt)
    expectFailure(result, /approval.*--continue/)
    // An agent may cover its reply before `ask` has seen it.
    expect(["Let me make it.", ""]).toContain(result.stdout)
    await blocked("permission")
    expectFailure(await rig.ask("--continue"), /approval/)
    // As someone would who attached to answer.
    await rig.ok("resize", "it", "84x26")
    await rig.ok("keys", "it", "Enter")
    expectReply(await rig.ask("--continue"), script.said)
    await rig.ok("resize", "it", "80x24")
  })

  // Codex offers its model no such tool outside its plan mode.
  scenario(
    "a question without a question mark is marked",
    async () => {
      const script = rig.model.script({ say: "Pick one.", call: ["choose"] }, { say: "Red it is." })
      expectFailure(await rig.ask(script.prompt), /choice.*Which colour shall it be/)
      await blocked("question")
      await rig.ok("keys", "it", "Enter")
      expectReply(await rig.ask("--continue"), script.said)
    },
    { applies: name !== "codex" },
  )

  scenario("a menu is marked", async () => {
    await rig.ok("send", "it", "/model", "--enter")
    await blocked("question")
    expectFailure(await rig.ask("hello"), /choice.*[Mm]odel/)
    await rig.ok("keys", "it", "Escape")
    await rig.reaches({ activity: { state: expect.stringMatching(/idle|done/) }, attention: null })
  })

  scenario("an interrupted turn is a failure, and the next prompt goes alone", async () => {
    const script = held(paragraphs(4))
    const asking = rig.ask(script.prompt)
    await rig.shows(`${script.tag}[^]*Paragraph 1 says`)
    await rig.ok("keys", "it", ...(name === "opencode" ? ["Escape", "Escape"] : ["Escape"]))
    expectFailure(await asking, /interrupted/)
    script.release()
    expect((await replies({ say: "Back again." })).heard).not.toContain(script.tag)
  })

  scenario("a draft is not sent along, and is kept", async () => {
    await rig.ok("send", "it", "my unsent words")
    await rig.shows("my unsent words")
    expect((await replies({ say: "Only the prompt came." })).heard).not.toContain("unsent")
    await rig.shows("Only the prompt came[^]*my unsent words")
    await rig.ok("keys", "it", "C-u")
  })

  scenario("two asks at once take turns, and a killed one keeps none", async () => {
    const lost = held(paragraphs(2))
    const killed = rig.start(["ask", "it", lost.prompt])
    await vi.waitFor(() => expect(lost.heard).toBeDefined(), { timeout: 60_000 })
    const both = Promise.all([replies({ say: "This is for the one." }), replies({ say: "This is for the other." })])
    killed.child.kill("SIGKILL")
    lost.release()
    await both
  })

  scenario("a long reply at 160x40, which keeps its size", async () => {
    await rig.ok("resize", "it", "160x40")
    await replies({ say: paragraphs(40, 40) })
    expect(await rig.info()).toMatchObject({ cols: 160, rows: 40 })
  })

  scenario("a stream that is cut once gives the whole reply, or fails", async () => {
    const script = rig.model.script({ say: paragraphs(4), cut: "once", pause: 60 })
    const result = await rig.ask(script.prompt)
    // The other two leave the broken half in their transcripts.
    if (name === "claude" || name === "codex") expectReply(result, script.said)
    else expectFailure(result, /error: .*terminated|trying again: .*reset/)
  })

  scenario("a stream that ends early once gives the whole reply, or fails", async () => {
    const script = rig.model.script({ say: paragraphs(4), cut: "once", politely: true, pause: 60 })
    const result = await rig.ask(script.prompt)
    if (name === "claude" || name === "codex") expectReply(result, script.said)
    else expectFailure(result, /half way/)
  })

  scenario("a second try in other words is never passed off with the first", async () => {
    const again = "Other words come now.\n\nAnd they end well."
    const script = rig.model.script({ say: paragraphs(4), again, cut: "once", politely: true, pause: 60 })
    const result = await rig.ask(script.prompt)
    if (name === "gemini") return expectFailure(result, /half way and begun again/)
    if (name !== "opencode") return expectReply(result, again)
    // opencode does not try again. It hands the half to the model, which goes on from there in a second message.
    const [half] = result.stdout.split(`\n\n${again}`)
    expectReply(result, `${half}\n\n${again}`)
    expect(script.conversation).toContain(JSON.stringify(half).slice(1, -1))
  })

  scenario(
    "a second try that opens without a capital is not passed off with the first",
    async () => {
      for (const again of ["42 is the answer.", "別の答えです。", "- one\n- two"]) {
        const script = rig.model.script({ say: paragraphs(4), again, cut: "once", politely: true, pause: 60 })
        expectFailure(await rig.ask(script.prompt), /half way and begun again/)
      }
    },
    { applies: name === "gemini" },
  )

  scenario("a stream that is always cut is a failure", async () => {
    const script = rig.model.script({ say: paragraphs(4), cut: true, pause: 60 })
    expectFailure(await rig.ask(script.prompt), /error: .*(?:Error|disconnected)|trying again: .*reset/)
  })

  // Without a network, Claude Code ends before it offers a sign-in, and opencode needs none.
  scenario(
    "a sign-in is marked",
    async () => {
      await rig.launch("80x24", { signedIn: false })
      if (name === "gemini") await blocked("permission").then(() => rig.ok("keys", "it", "Enter"))
      await blocked("auth")
      expectFailure(await rig.ask("hello"), /sign in/)
    },
    { applies: name === "codex" || name === "gemini", startsIt: true },
  )
})
