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
    test(title, { concurrent: false, skip: !applies }, async (context) => {
      if (!isFit && !startsIt) await start()
      isFit = false
      await body(context)
      isFit = true
    })

  const expectReply = ({ code, stdout, stderr }, said) => {
    expect(code, stderr).toBe(0)
    expect(stdout).toBe(said)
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

  scenario("Markdown, tabs and long lines, with a pause half way", async () => {
    const say = [
      "# A heading\n\n> A *quotation*, and [a link](https://example.com/a_b).",
      "```make\nall:\n\tcc -o a a.c  \n\n\n\t@echo done\n```",
      "| In | a |\n|-|-|\n| small | table |",
      "Ran 3 tests\n\nWorked for 3s\n\nDo you want to proceed?",
      `${longWord(120, "漢字仮名交文天地山川海空")} ${longWord(450)} ${sentence(260)}`,
    ].join("\n\n")
    await replies({ say, stall: 1500 })
  })

  scenario("300 paragraphs, which no screen holds, and which --screen refuses", async () => {
    await replies({ say: paragraphs(300, 6), atOnce: true })
    // Gemini CLI prints to the scrollback, which has room for them.
    if (name !== "gemini") expectFailure(await rig.ask("--continue", "--screen"), /does not fit/)
  })

  scenario("JSON names the source and the conversation", async ({ annotate }) => {
    const script = rig.model.script({ say: "It is **bold**." })
    const recorded = JSON.parse((await rig.ask(script.prompt, "--json")).stdout)
    await annotate(`ask returned ${Math.round(performance.now() - script.endedAt)} ms after the model's last byte`)
    expect(recorded).toMatchObject({ reply: script.said, source: "record", conversation: expect.any(String) })
    const drawn = JSON.parse((await rig.ask("--continue", "--screen", "--json")).stdout)
    expect(drawn).toMatchObject({ reply: "It is bold.", source: "screen", conversation: null })
  })

  scenario("30 paragraphs, tool calls and thoughts, then one line", () => {
    const think = "**Weighing it**\n\nThis is not for the reply."
    return replies(
      { think, say: paragraphs(30), call: ["run", "echo from the tool"] },
      { think, say: "Now the notes.", call: ["read", "notes.md"] },
      { think, say: "That is all." },
    )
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
    await rig.acceptDialog()
    expectReply(await rig.ask("--continue"), script.said)
  })

  // Codex offers its model no such tool outside its plan mode.
  scenario(
    "a question without a question mark is marked",
    async () => {
      const script = rig.model.script({ say: "Pick one.", call: ["choose"] }, { say: "Red it is." })
      expectFailure(await rig.ask(script.prompt), /choice.*Which colour shall it be/)
      await blocked("question")
      await rig.acceptDialog()
      expectReply(await rig.ask("--continue"), script.said)
    },
    { applies: name !== "codex" },
  )

  scenario("a menu is marked", async () => {
    // `ask` can return before the agent reports the turn's end, which would then be news when the menu closes.
    await rig.reaches({ activity: { state: expect.stringMatching(/idle|done/) } })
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

  const again = "Other words come now.\n\nAnd they end well."
  const broken = (politely) => rig.model.script({ say: paragraphs(4), again, cut: "once", politely, pause: 20 })

  scenario("a stream that is cut once gives the second try alone", async () => {
    const result = await rig.ask(broken(false).prompt)
    // Gemini CLI does not try again.
    if (name === "gemini") expectFailure(result, /error: .*terminated/)
    else expectReply(result, again)
  })

  scenario("a stream that ends early once gives the second try alone", async () => {
    const result = await rig.ask(broken(true).prompt)
    if (name !== "opencode") return expectReply(result, again)
    // opencode does not try again. It hands the half to the model, which may go on from there or begin anew.
    expectFailure(result, /half way/)
    expect((await rig.ask("--continue")).stdout).toMatch(/^Paragraph 1 says[^]*\n\nOther words come now/)
  })

  // opencode tries again for ever.
  scenario(
    "a stream that is always cut is a failure",
    async () => {
      const script = rig.model.script({ say: paragraphs(4), cut: true, pause: 20 })
      expectFailure(await rig.ask(script.prompt), /error: .*(?:Error|disconnected)/)
    },
    { applies: name !== "opencode" },
  )

  /** Asks, checks the reply, and gives the conversation's id. */
  const conversationOf = async (session, say) => {
    const { prompt } = rig.model.script({ say })
    const { reply, conversation } = JSON.parse(await rig.ok("ask", session, prompt, "--json", "--timeout", "150s"))
    expect(reply).toBe(say)
    return conversation
  }

  scenario("a cleared conversation is followed by another", async () => {
    const before = await conversationOf("it", "This is the old one.")
    expectReply(await rig.ask(name === "opencode" ? "/new" : "/clear"), "")
    expect(await conversationOf("it", "This is the new one.")).not.toBe(before)
  })

  /** The prompt on the command line of `other`, which the model must hear only once. */
  let opening
  const startOther = async () => {
    if (await rig.info("other")) return
    opening = rig.model.script({ say: "This is how the second one began." })
    await rig.launchInShell(opening.prompt)
    await rig.ok("wait", "other", "--screen", "--text", opening.said, "--timeout", "90s")
  }

  scenario("one prompt to two in a folder, the second started in a shell, gives each its own reply", async () => {
    await startOther()
    const each = ["Apples are what I would choose.", "Oranges seem better to me."]
    const { prompt } = rig.model.script({ each: [...each], stall: 1000 })
    const sessions = ["it", "other"]
    const said = await Promise.all(sessions.map((session) => rig.ok("ask", session, prompt, "--timeout", "150s")))
    expect(said.toSorted()).toEqual(each)
    for (const [at, session] of sessions.entries()) {
      expect(await rig.ok("screen", session)).toContain(said[at])
      expect(await rig.ok("ask", session, "--continue")).toBe(said[at])
    }
  })

  scenario("restart --resume of the first reopens its conversation, and the other's turn goes on", async () => {
    const conversation = await conversationOf("it", "Remember the heron.")
    await startOther()
    const script = held(paragraphs(2))
    const asking = rig.run("ask", "other", script.prompt, "--timeout", "150s")
    await vi.waitFor(() => expect(script.heard).toBeDefined(), { timeout: 60_000 })
    const { code, stderr } = await rig.run("restart", "it", "--resume")
    expect([code, stderr]).toEqual([0, name === "codex" ? expect.stringContaining("spared codex") : ""])
    script.release()
    expectReply(await asking, script.said)
    expect(script.requests).toBe(1)
    const last = JSON.parse(await rig.ok("ask", "it", "--continue", "--json", "--timeout", "150s"))
    expect(last).toMatchObject({ reply: "Remember the heron.", conversation })
  })

  scenario("resume reopens each conversation, also in a shell, and sends nothing", async () => {
    const each = (act) => Promise.all(["it", "other"].map(act))
    if (!(await rig.info("other"))) await replies({ say: "First a turn." }).then(startOther)
    const before = await each((session) => conversationOf(session, `The word for ${session} is plover.`))
    await rig.ok("daemon", "stop")
    expect((await rig.ok("resume")).split("\n").toSorted()).toEqual(["resumed it", "resumed other"])
    await each(async (session, at) => {
      const script = rig.model.script({ say: "I am back." })
      const answer = JSON.parse(await rig.ok("ask", session, script.prompt, "--json", "--timeout", "150s"))
      expect(answer).toMatchObject({ reply: script.said, conversation: before[at] })
      expect(script.conversation).toContain(`The word for ${session} is plover.`)
    })
    expect(opening.requests).toBe(1)
  })

  // Without a network, Claude Code ends before it offers a sign-in, and opencode needs none.
  scenario(
    "a sign-in is marked",
    async () => {
      await rig.launch("80x24", { signedIn: false })
      if (name === "gemini") await blocked("permission").then(() => rig.ok("keys", "it", "Enter"))
      await blocked("auth")
      expectFailure(await rig.ask("hello"), /sign in/)
      if (name !== "gemini") return
      await rig.ok("keys", "it", "Down", "Enter")
      await rig.reaches({ activity: { kind: "auth" }, attention: { evidence: "Enter Gemini API Key" } })
      expectFailure(await rig.ask("hello"), /sign in: Enter Gemini API Key/)
    },
    { applies: name === "codex" || name === "gemini", startsIt: true },
  )
})
