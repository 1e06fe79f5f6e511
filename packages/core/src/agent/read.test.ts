import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { inspect } from "./inspect.ts"
import { pageOf } from "./page.ts"
import { read } from "./read.ts"
import { Turn } from "./turn.ts"

const rule = "─".repeat(40)
const claude = (...rows) => [...rows, "", rule, "❯ ", rule, "  ? for shortcuts"].join("\n")
const approval = [rule, " Bash command", "", " Do you want to proceed?", " ❯ 1. Yes", "   2. No"]

describe("Claude Code", () => {
  it.each([
    ["a spinner", claude("> hi", "", "✻ Pondering… (2m 18s · ↓ 4.8k tokens)"), "working", ""],
    [
      "a spinner above a tip",
      claude("> hi", "", "⏺ One", "", "· Reading files…", "  ⎿  Tip: try /help"),
      "working",
      "One",
    ],
    ["a spinner that lingers", claude("> hi", "", "✶ Pondering…", "", "⏺ Hello"), "idle", "Hello"],
    [
      "the time that it took",
      claude("> hi", "", "⏺ Hello", "", "✶ Pondering…", "✻ Worked for 3m 38s"),
      "idle",
      "Hello",
    ],
    ["only the last turn", claude("> a", "", "⏺ Old", "", "> b", "  more", "", "⏺ New"), "idle", "New"],
    ["tool calls", claude("⏺ Bash(ls)", "  ⎿  a", "", "⏺ Done", "", "● Web Search(x)"), "idle", "Done"],
    [
      "a reply that starts like a call",
      claude("⏺ parse(x) returns 3", "  * and so on…"),
      "idle",
      "parse(x) returns 3\n* and so on…",
    ],
    ["an approval", ["⏺ Let me.", "", "⏺ Bash(rm x)", "", ...approval].join("\n"), "approval", "Let me."],
    ["an approval above the box", claude("⏺ Let me.", "", ...approval), "approval", "Let me."],
    [
      "an approval in a reply",
      claude("⏺ It asks:", "  Proceed?", "  ❯ 1. Yes"),
      "idle",
      "It asks:\nProceed?\n❯ 1. Yes",
    ],
    ["a shell, after it has quit", `${claude("⏺ Bye")}\ndev@box:~$ `, "unknown", "Bye"],
    [
      "a screen saved with CRLF",
      `\ufeff${claude("⏺ Hi", "  there").replaceAll("\n", "\r\n")}\r\n`,
      "idle",
      "Hi\nthere",
    ],
  ])("reads %s", (_, screen, state, reply) => expect(read(screen)).toEqual({ agent: "claude", state, reply }))
})

it.each(["", "$ ls\nfoo", "~/src\n❯ ", "● nginx.service - A web server", "> 1 + 1\n2\n> "])(
  "no agent shows %j",
  (screen) => expect(read(screen)).toEqual({ agent: null, state: "unknown", reply: "" }),
)

it("a screen that nearly fits a profile in very many ways is still read", () => {
  const screen = ["╭──╮", "│ > │", "╰──╯", ...Array(12).fill(" sandbox".repeat(20)), "$"].join("\n")
  expect(read(screen).state).toBe("unknown")
})

it("a caller's profile reads another program", () => {
  const blocks = [
    { kind: "prompt", start: /^you: / },
    { kind: "reply", start: /^bot: / },
  ]
  const profiles = [{ name: "bot", signs: [], input: /\nyou:$/g, approval: /Allow\?/, blocks }]
  for (const _ of [1, 2]) {
    expect(read("you: hi\nbot: hello\n  again\nyou:", { profiles })).toEqual({
      agent: "bot",
      state: "idle",
      reply: "hello\nagain",
    })
  }
})

it("a turn gives neither the reply before it nor a half-drawn frame, and retracts what is rewritten", () => {
  const see = (text) => inspect(pageOf(text))
  const old = ["> a", "", "⏺ Old words here"]
  const turn = new Turn(see(claude(...old)))
  const frames = [
    claude(...old, "", "✻ Thinking…"),
    ...["one two thr", "one", "one 2 three four"].map((text) => claude(...old, "", "> b", "", `⏺ ${text}`)),
  ]
  expect(frames.map((frame) => turn.see(see(frame)))).toMatchObject([
    { state: "working", delta: "" },
    { delta: "one two", retract: 0 },
    undefined,
    { delta: "2 three", retract: 3 },
  ])
})

const ruler = "─".repeat(78)
const gemini = (box, ...rows) => [" Gemini CLI v0.72.0", ...rows, "", ruler, box, " workspace   no sandbox"].join("\n")

it("Gemini CLI's shell mode is not ready for a prompt", () => {
  expect([" > x", " ! x"].map((box) => read(gemini(box)).state)).toEqual(["idle", "unknown"])
})

it.each([
  [
    "Gemini CLI's list of files",
    gemini(" > x", " > go", "", "✦ Hm.", "", "  Using 2 context files is it.", "", "  End."),
  ],
  ["an edit by Codex", "› go\n\n• Added a flag (+3 -1) to it.\n\n  End.\n\n› x\n\n  gpt-5 default · ~/p"],
  ["a hint by Claude Code", claude("❯ go", "", "⏺ Here:", "", `${" ".repeat(22)}\x1b[90m# so\x1b[m`, "", "  End.")],
])("a line that looks like %s does not cut a reply", (_, ansi) => {
  expect(read({ ansi, text: ansi.replace(/\x1b\[\d*m/g, "") }).reply).toMatch(/\n\nEnd\.$/)
})

// The screens are coder/agentapi's. The expected readings are model-labelled.
it.for([
  ["claude/auto-accept-edits", "idle", /^$/],
  ["claude/first_message", "idle", /^$/],
  ["claude/not_ready", "unknown", /^$/],
  ["claude/ready", "idle", /^$/],
  ["claude/ready_dashed_box", "idle", /^$/],
  ["claude/ready_slim_dashed_box", "idle", /^$/],
  [
    "claude/remove-task-tool-call",
    "idle",
    /^I'll build a snake game[^⎿●]*\n\nNow I'll[^⎿●]*\n\nI've built[^⎿●]*your score!$/,
  ],
  ["claude/second_message", "idle", /^I'm doing well!.*today\?$/],
  ["codex/confirmation_box", "approval", /^$/],
  ["codex/first_message", "idle", /^$/],
  ["codex/multi-line-input", "idle", /^The `formatCodexMessage`.*\n\n.*line 219\)$/],
  ["codex/not_ready", "unknown", /^$/],
  ["codex/ready", "idle", /^$/],
  ["codex/remove-task-tool-call", "unknown", /^Codex says:[^└]*\n\nI'm drafting[^└]*header\.$/],
  ["codex/thinking", "working", /^$/],
  ["gemini/first_message", "idle", /^$/],
  ["gemini/multi-line-input", "idle", /^I couldn't find[^│]*something else\?$/],
  ["gemini/not_ready", "unknown", /^$/],
  ["gemini/ready", "idle", /^$/],
])("the real screen %s is %s", ([name, state, reply], { skip }) => {
  if (!process.env.PTYARD_CORPUS) skip("PTYARD_CORPUS is not set")
  const screen = readFileSync(`${process.env.PTYARD_CORPUS}/agents/${name}.screen.txt`, "utf8")
  expect(read(screen)).toEqual({ agent: name.split("/")[0], state, reply: expect.stringMatching(reply) })
})
