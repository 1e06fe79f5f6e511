import { Effect, Fiber, Stream } from "effect"
import { expect } from "vitest"
import { begin, pass, rule } from "../../test/virtual.ts"
import { Sessions } from "../domain/sessions.ts"
import * as Agent from "./ask.ts"

// The played agents keep no record.
const answer = (session, prompt, options) => Agent.answer(session, prompt, { screen: true, ...options })
const readOn = (session, options) => Agent.readOn(session, { screen: true, ...options })

/** Plays an agent on the alternate screen, which wraps its own lines and draws only those that fit. */
const playAgent = Effect.fnUntraced(function* (spawn, respond) {
  const [session, program] = yield* spawn()
  const agent = { session, program, transcript: [], box: "", prompts: [], dialog: false }
  const report = (state) => program.print(`\x1b]7501;state=${state}\x07`)
  const draw = () => {
    const { cols, rows } = program.size
    const wrap = ([mark, text]) =>
      text
        .split("\n")
        .flatMap((line) => line.match(new RegExp(`\\S.{0,${cols - 3}}(?= |$)|\\S{${cols - 2}}`, "g")) ?? [""])
        .map((row, y) => `${y === 0 ? mark : " "} ${row}`)
    const line = "─".repeat(cols)
    const bottom = agent.dialog
      ? [line, " Do you want to proceed?", " ❯ 1. Yes"]
      : [line, ...wrap(["❯", agent.box]), line]
    const all = ["Claude Code", ...agent.transcript.flatMap((block) => ["", ...wrap(block)]), "", ...bottom]
    program.print(`\x1b[?1049h\x1b[?2004h\x1b[H\x1b[2J${all.slice(-rows).join("\r\n")}`)
  }
  agent.say = (text, state = "done", mark = "⏺") => {
    agent.transcript.push([mark, text])
    draw()
    report(state)
  }
  const type = (keys) => {
    if (keys === "\x05\x15") agent.box = ""
    else if (keys.startsWith("\x1b") && !keys.startsWith("\x1b[200~")) return
    else if (keys !== "\r") agent.box += keys.replace(/\x1b\[20[01]~/g, "")
    else {
      const prompt = agent.box
      agent.box = ""
      agent.prompts.push(prompt)
      agent.say(prompt, "working", "❯")
      respond(agent, prompt)
    }
    draw()
  }
  program.terminal.write = (data) => queueMicrotask(() => type(`${Buffer.from(data)}`))
  draw()
  return agent
})

/** Lets time pass until an effect that has begun is over, and gives its value or error. */
const outcomeOf = Effect.fnUntraced(function* ({ outcome }) {
  while (outcome() === undefined) yield* pass(100)
  return outcome()
})
const finish = (effect) => Effect.flatMap(begin(effect), outcomeOf)
const lines = (count) => Array.from({ length: count }, (_, n) => `line ${n}`).join("\n")

/** Asks an agent whose record has what `recorded` gives. */
const askWithRecord = (sessions, { session }, recorded) => {
  const agentTurn = ({ check }) => Effect.sync(() => ({ time: 0, ...(!check && recorded()) }))
  const updates = Stream.runCollect(Agent.ask(session, "hi"))
  return finish(Effect.provideService(updates, Sessions, { ...sessions, agentTurn }))
}
const turnOf = (end, reply, error = null) => ({ turn: { conversation: "c", reply, end, error } })

rule(
  "the screen gives a preview, and the record's end counts although it still shows work",
  function* ({ spawn, sessions }) {
    const agent = yield* playAgent(spawn, ({ say }) => say("Drawn so far", "working"))
    let reads = 0
    const updates = yield* askWithRecord(sessions, agent, () => turnOf(reads++ < 5 ? null : "done", "\tWritten."))
    expect(updates.slice(-2)).toMatchObject([
      { reply: "Drawn so", source: "screen", done: false },
      { reply: "\tWritten.", retract: 8, source: "record", conversation: "c", done: true },
    ])
  },
)

for (const [what, found, why] of [
  ["an error", turnOf("error", "Half", "out of\nluck"), /error: out of luck/],
  ["an empty reply", turnOf("done", ""), /without a reply/],
  ["no end", turnOf(null, "Half"), /no finished turn.*--screen/],
  ["an unknown shape", { problem: "it has an unknown shape" }, /unknown shape; --screen/],
]) {
  rule(`a record with ${what} is a failure, although the screen shows a reply`, function* ({ spawn, sessions }) {
    const agent = yield* playAgent(spawn, ({ say }) => say("Drawn."))
    expect((yield* askWithRecord(sessions, agent, () => found)).message).toMatch(why)
  })
}

for (const [what, respond, why] of [
  ["ends in a reported error", ({ say }) => say("Half of", "error:msg=b3V0IG9mIGx1Y2s="), /error: out of luck/],
  [
    "was interrupted",
    ({ say }) => {
      say("Half of", "working")
      say("Interrupted", "idle", "∷")
    },
    /interrupted/,
  ],
  ["is empty", ({ say }) => say("Cooked for 1s", "done", "✻"), /without a reply/],
  [
    "is to someone else's prompt, which is a part of this one",
    ({ say }) => {
      say("he", "working", "❯")
      say("Yes.")
    },
    /another prompt/,
  ],
  [
    "is to someone else's prompt",
    ({ say }) => {
      say("steer", "working", "❯")
      say("Yes.")
    },
    /another prompt/,
  ],
]) {
  rule(`a reply that ${what} is a failure`, function* ({ spawn }) {
    const agent = yield* playAgent(spawn, respond)
    const failure = yield* finish(answer(agent.session, "hello"))
    expect(failure).toMatchObject({ reason: "failed", message: expect.stringMatching(why) })
  })
}

rule("a reply that is taller than the screen is a failure, and no key or size is tried", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, ({ say }) => say(lines(60)))
  expect((yield* finish(answer(agent.session, "hi"))).message).toMatch(/does not fit/)
  expect([agent.program.size, agent.box]).toEqual([{ cols: 80, rows: 24 }, ""])
})

rule("an agent that says that it works is not done, however still its screen", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, ({ say }) => say("First.", "working"))
  const asking = yield* begin(answer(agent.session, "hi"))
  for (let n = 0; n < 50; n++) yield* pass(200)
  agent.say("Second.")
  expect((yield* outcomeOf(asking)).reply).toBe("First.\n\nSecond.")
})

rule("after an approval, reading on gives the whole turn", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, (it) => {
    it.dialog = true
    it.say("Let me.", "blocked")
  })
  expect((yield* finish(answer(agent.session, "hi"))).message).toMatch(/approval.*proceed\?.*--continue/)
  const reading = yield* begin(Stream.runCollect(readOn(agent.session)))
  yield* pass(1000)
  agent.dialog = false
  agent.say("Done.")
  expect((yield* outcomeOf(reading)).at(-1)).toMatchObject({ reply: "Let me.\n\nDone.", done: true })
  expect(agent.prompts).toEqual(["hi"])
})

rule("a draft of one line is set aside, and a longer one is refused", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, ({ say }) => say("Yes."))
  yield* agent.session.write("my draft")
  expect((yield* finish(answer(agent.session, "hi"))).reply).toBe("Yes.")
  expect(agent.box).toBe("my draft")
  yield* agent.session.write("\nmore")
  expect((yield* finish(answer(agent.session, "again"))).message).toMatch(/has a draft/)
  expect([agent.prompts, agent.box]).toEqual([["hi"], "my draft\nmore"])
})

rule("text that someone types beside the prompt keeps it from being sent", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, ({ say }) => say("Yes."))
  yield* pass(1000)
  agent.box = "not drawn yet "
  expect((yield* finish(answer(agent.session, "hi"))).message).toMatch(/was not sent/)
  expect(agent.prompts).toEqual([])
})

rule("asks take turns", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, ({ say }, prompt) => say(`To ${prompt}.`))
  const all = Effect.forEach(["one", "two", "six"], (prompt) => answer(agent.session, prompt), { concurrency: 3 })
  expect((yield* finish(all)).map(({ reply }) => reply)).toEqual(["To one.", "To two.", "To six."])
})

rule("a holder of the lock that is gone gives back the turn", function* ({ spawn, sessions }) {
  const [{ id }] = yield* spawn()
  const holder = yield* Effect.forkScoped(Stream.runDrain(sessions.lock({ id })))
  yield* pass(1)
  const next = yield* begin(Stream.runHead(sessions.lock({ id })))
  expect(next.outcome()).toBeUndefined()
  yield* Fiber.interrupt(holder)
  yield* next.join
})

rule("the reply before is not given for a prompt that was taken back", function* ({ spawn }) {
  let n = 0
  const agent = yield* playAgent(spawn, (it) => {
    if (n++ === 0) it.say("OLD REPLY")
  })
  yield* finish(answer(agent.session, "Explain this function briefly"))
  const asking = yield* begin(answer(agent.session, "Explain this function"))
  while (agent.prompts.length < 2) yield* pass(100)
  yield* pass(500)
  agent.transcript.pop()
  agent.box = "Explain this function"
  const [mark, text] = agent.transcript.pop()
  agent.say(text, "idle", mark)
  expect(yield* outcomeOf(asking)).toMatchObject({ message: expect.stringMatching(/back in its input box/) })
})

rule("a prompt that starts with a path is no command, and needs a reply", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, ({ say }) => say("Cooked for 1s", "done", "✻"))
  expect(yield* finish(answer(agent.session, "/src/app.ts has a bug; what is it?"))).toMatchObject({ reason: "failed" })
})

rule("a command that uncovers an older turn gives nothing of it", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  const draw = (input, ...turn) => paint(program, ["Claude Code", "", ...turn, "", ruler, `❯ ${input}`, ruler])
  draw("", "❯ two", "", "⏺ Second.")
  const asking = yield* begin(answer(session, "/rewind"))
  while (program.heard === "") yield* pass(100)
  draw("/rewind", "❯ two", "", "⏺ Second.")
  while (!program.heard.includes("\r")) yield* pass(100)
  draw("", "❯ one", "", "⏺ First.")
  expect(yield* outcomeOf(asking)).toMatchObject({ reply: "" })
})

rule("a draft that cannot be typed back is quoted", function* ({ spawn }) {
  const agent = yield* playAgent(spawn, () => {})
  yield* agent.session.write("my draft")
  const failure = yield* finish(answer(agent.session, "hi", { timeout: 3000 }))
  expect(failure).toMatchObject({ reason: "timeout", message: expect.stringMatching(/input box: my draft$/) })
})

const paint = (program, rows) => program.print(`\x1b[H\x1b[2J${rows.join("\r\n")}`)
const ruler = "─".repeat(78)

for (const [what, rows] of [
  ["a shell", ["Segmentation fault", "$ rm the old build folder"]],
  ["a dialog that the profile does not know", [ruler, " Run rm -rf build", " ▶ Allow", "   Deny"]],
]) {
  rule(`Enter is not pressed in ${what}`, function* ({ spawn }) {
    const [session, program] = yield* spawn()
    paint(program, ["Claude Code", "", ruler, "❯ ", ruler])
    const asking = yield* begin(answer(session, "rm the old build folder", { timeout: 4000 }))
    while (program.heard === "") yield* pass(50)
    paint(program, rows)
    yield* outcomeOf(asking)
    expect(program.heard).toBe("rm the old build folder")
  })
}

const botWith = (...blocks) => [{ name: "bot", signs: [], input: /\nyou:$/, approval: /(?!)/, blocks }]
const botReply = { kind: "reply", start: /^bot: / }

for (const [what, profiles] of [
  ["a mark of letters before its prompts", botWith({ kind: "prompt", start: /^you: / }, botReply)],
  ["no rule for prompts", botWith(botReply)],
]) {
  rule(`a profile with ${what} gives the new reply alone`, function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.print("you: one\r\nbot: Old.\r\nyou: ")
    const asking = yield* begin(answer(session, "two", { profiles }))
    while (program.heard === "") yield* pass(100)
    program.print("two")
    while (!program.heard.includes("\r")) yield* pass(100)
    program.print("\r\nbot: New.\r\nyou: ")
    expect((yield* outcomeOf(asking)).reply).toBe("New.")
  })
}

rule("a prompt of several lines is not typed where each would be sent alone", function* ({ spawn }) {
  const [session, program] = yield* spawn()
  program.print("bot: Hello.\r\nyou: ")
  const failure = yield* finish(answer(session, "one\ntwo", { profiles: botWith(botReply) }))
  expect([failure.message, program.heard]).toEqual([expect.stringMatching(/ask in one line/), ""])
})
