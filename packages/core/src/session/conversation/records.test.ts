// The records here have the shapes that the agents write, without the fields that are not read.
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { claude } from "./claude.ts"
import { codex } from "./codex.ts"
import { turnIn } from "./format.ts"
import { gemini } from "./gemini.ts"
import { opencode } from "./opencode.ts"

const timestamp = "2027-01-01T00:00:00.000Z"
const makefile = "```make\nall:\n\tcc a.c  \n```"
const cwd = "/work/my.app"
const lastTurn = { changedSince: 0, known: undefined, since: undefined, isFarEnough: () => true }

const jsonLines = (lines) => lines.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("")

const homeWith = (files) => {
  const home = mkdtempSync(join(tmpdir(), "ptyard-records-"))
  onTestFinished(() => rmSync(home, { recursive: true }))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), Array.isArray(content) ? jsonLines(content) : content)
  }
  return home
}
const processIn = (home, more) => ({ pid: 7, isAgent: true, argv: [], env: {}, home, cwd, folders: [cwd], ...more })

/** The first turn that a search reaches in each conversation. */
const turnsOf = async (format, process, search) => {
  const conversations = await (await format(process)).read({ ...lastTurn, ...search })
  return conversations
    .flatMap((each) => turnIn(each, () => true) ?? [])
    .map(({ end, ...turn }) => ({ ...turn, end: end?.end, isFinal: end?.isFinal, error: end?.error }))
}

describe("Claude Code", () => {
  const user = (content, more) => ({ type: "user", timestamp, message: { role: "user", content }, ...more })
  const asks = (text) => user(text, { origin: { kind: "human" } })
  const says = (block, stop_reason, more) => ({
    type: "assistant",
    timestamp,
    message: { role: "assistant", model: "m", content: [block], stop_reason },
    ...more,
  })
  const text = (said, reason = "end_turn", more) => says({ type: "text", text: said }, reason, more)
  const over = { type: "system", subtype: "turn_duration" }
  const status = JSON.stringify({ pid: 7, sessionId: "own", cwd })
  const filesOf = (lines) => ({ ".claude/sessions/7.json": status, ".claude/projects/-work-my-app/own.jsonl": lines })
  const read = async (lines, search) => (await turnsOf(claude, processIn(homeWith(filesOf(lines))), search))[0]

  test("a reply is the model's messages, without thoughts, tools or subagents", async () => {
    const lines = [
      asks("old"),
      text("Old."),
      over,
      asks("build it"),
      { type: "api-request-blob", message: { role: "user", content: [{ type: "text", text: "context" }] } },
      says({ type: "thinking", thinking: "hm" }, "tool_use"),
      text("First.", "tool_use"),
      says({ type: "tool_use", name: "Bash" }, "tool_use"),
      text("A subagent's.", "end_turn", { isSidechain: true }),
      user([{ type: "tool_result", content: "hi" }], { toolUseResult: { stdout: "hi" } }),
      text(makefile),
      over,
      user("<command-name>/model</command-name>"),
    ]
    expect(await read(lines)).toEqual({
      conversation: "own",
      prompt: "build it",
      messages: ["First.", makefile],
      end: "done",
      isFinal: true,
    })
  })

  test.each([
    ["a tool call goes on", [text("Wait.", "tool_use")], { end: undefined }],
    ["the model's stop may yet be overruled by a hook", [text("Done.")], { end: "done", isFinal: false }],
    [
      "an error outlasts the mark of the end",
      [text("API Error: 400", "stop_sequence", { isApiErrorMessage: true }), over],
      { end: "error", error: "API Error: 400", messages: [] },
    ],
    ["an interruption", [user([{ type: "text", text: "[Request interrupted by user]" }])], { end: "interrupted" }],
  ])("%s", async (_, lines, expected) => {
    expect(await read([asks("go"), ...lines])).toMatchObject(expected)
  })

  test("a prompt in the middle of a turn overtakes it", async () => {
    const lines = [asks("go"), text("Wait.", "tool_use"), asks("no, stop"), text("Stopped."), over]
    const turn = await read(lines, { isFarEnough: (prompt) => prompt.text === "go" })
    expect(turn).toMatchObject({ end: "overtaken", messages: ["Wait."] })
  })

  test("only the turn is read, however its lines and characters fall across chunks", async () => {
    const long = "漢".repeat(300_000)
    const content = `${jsonLines(["an earlier line that is no JSON", asks("go"), text(long), over])}{"type":"assi`
    expect(await read(content)).toMatchObject({ messages: [long], end: "done" })
  })

  test("a line of an unknown shape fails, and is not quoted", async () => {
    const changed = { type: "assistant", timestamp, message: { parts: ["a secret"] } }
    await expect(read([asks("go"), changed, over])).rejects.toThrow(/^it has an unknown shape$/)
  })

  test("the process's own file is found in a moved home and under another folder", async () => {
    const home = homeWith({
      "moved/sessions/7.json": status,
      "moved/projects/-work-my-app/other.jsonl": [asks("go"), text("Not ours."), over],
      "moved/projects/-elsewhere/own.jsonl": [asks("go"), text("Ours."), over],
    })
    const env = { CLAUDE_CONFIG_DIR: join(home, "moved") }
    expect(await turnsOf(claude, processIn(home, { env }))).toMatchObject([{ messages: ["Ours."] }])
    expect(await claude(processIn(home, { env, pid: 8 }))).toBeUndefined()
  })
})

describe("Codex", () => {
  const line = (type, payload) => ({ timestamp, type, payload })
  const header = (id, more) => line("session_meta", { id, cwd, source: "vscode", ...more })
  const message = (role, text) => line("response_item", { type: "message", role, content: [{ type: "text", text }] })
  const item = (type, text) => line("event_msg", { type: "item_completed", item: { type, content: [{ text }] } })
  const over = (more) => line("event_msg", { type: "task_complete", ...more })
  const pathOf = (id) => `.codex/sessions/2027/01/01/rollout-2027-01-01T00-00-00-${id}.jsonl`
  const turn = [item("UserMessage", "go"), message("assistant", "Yes."), over()]

  test.each([
    [
      "a reply has each message once, and context is no prompt",
      [item("AgentMessage", makefile), message("assistant", makefile), message("user", "<context>"), over()],
      { prompt: "go", messages: [makefile], end: "done", isFinal: true },
    ],
    ["an error", [over({ error: { message: "no" } })], { end: "error", error: "no" }],
    ["an interruption", [line("event_msg", { type: "turn_aborted" })], { end: "interrupted" }],
  ])("%s", async (_, lines, expected) => {
    const home = homeWith({ [pathOf("a")]: [header("a"), message("user", "go"), item("UserMessage", "go"), ...lines] })
    expect(await turnsOf(codex, processIn(home))).toMatchObject([expected])
  })

  test("conversations of other folders, of subagents and of the past are not read, but the known one is", async () => {
    const home = homeWith({
      [pathOf("here")]: [header("here"), ...turn],
      [pathOf("away")]: [header("away", { cwd: "/other" }), "no JSON"],
      [pathOf("sub")]: [header("sub", { source: { subagent: {} } }), "no JSON"],
      [pathOf("past")]: [header("past"), "no JSON"],
      [pathOf("known")]: [header("known"), ...turn],
    })
    for (const id of ["past", "known"]) utimesSync(join(home, pathOf(id)), 1, 1)
    const turns = await turnsOf(codex, processIn(home), { changedSince: 60_000, known: "known" })
    expect(turns.map(({ conversation }) => conversation).toSorted()).toEqual(["here", "known"])
  })
})

describe("Gemini CLI", () => {
  const line = (type, id, content, more) => ({ id, timestamp, type, content, ...more })
  const asks = line("user", "u", [{ text: "go" }])
  const touched = { $set: { lastUpdated: timestamp } }

  test.each([
    [
      "a message that is written again counts once, and no end is final",
      [
        line("gemini", "a", "First.", { thoughts: [{ description: "hm" }] }),
        touched,
        line("gemini", "a", "First.", { toolCalls: [{ name: "read_file" }] }),
        line("user", "r", [{ functionResponse: { name: "read_file" } }]),
        line("gemini", "b", makefile),
      ],
      { conversation: "own", prompt: "go", messages: ["First.", makefile], end: "done", isFinal: false },
    ],
    ["a tool call goes on", [line("gemini", "a", "Wait.", { toolCalls: [{}] })], { end: undefined }],
    [
      "a failed turn is reported although a patch removes it",
      [{ $patch: { removeIds: ["u"] } }, line("error", "e", "[API Error: no]"), line("info", "i", "Press F12.")],
      { end: "error", error: "[API Error: no]" },
    ],
    ["an interruption", [line("info", "i", "Request cancelled.")], { end: "interrupted" }],
  ])("%s", async (_, lines, expected) => {
    const context = line("user", "c", [{ text: "<session_context>\nToday" }])
    const home = homeWith({
      ".gemini/projects.json": JSON.stringify({ projects: { [cwd]: "my-app", "/other": "other" } }),
      ".gemini/tmp/my-app/chats/session-1-own.jsonl": [{ sessionId: "own", kind: "main" }, context, asks, ...lines],
      ".gemini/tmp/my-app/chats/own/sub.jsonl": [{ sessionId: "sub", kind: "subagent" }, asks],
      ".gemini/tmp/other/chats/session-1-away.jsonl": [{ sessionId: "away", kind: "main" }, asks],
    })
    expect(await turnsOf(gemini, processIn(home))).toMatchObject([expected])
  })
})

test("Gemini CLI's record still gives its turn when another Gemini CLI has deleted its header", async () => {
  const lines = ["user", "gemini"].map((type) => ({ id: type, timestamp, type, content: "Hello." }))
  const home = homeWith({
    ".gemini/projects.json": JSON.stringify({ projects: { [cwd]: "app" } }),
    ".gemini/tmp/app/chats/session-1-0123abcd.jsonl": lines,
  })
  const [conversation] = await (await gemini(processIn(home))).read(lastTurn)
  expect([conversation.isNameless, turnIn(conversation, () => true).messages]).toEqual([true, ["Hello."]])
})

test("Gemini CLI is loading a conversation until it has written to that record again", async () => {
  const path = ".gemini/tmp/app/chats/session-1-0123abcd.jsonl"
  const home = homeWith({ ".gemini/projects.json": JSON.stringify({ projects: { [cwd]: "app" } }), [path]: "" })
  utimesSync(join(home, path), 5, 5)
  const { isLoading } = await gemini(processIn(home))
  expect([await isLoading("0123abcd-0", 6000), await isLoading("0123abcd-0", 4000)]).toEqual([true, false])
})

describe("opencode", () => {
  const sqlite = process.getBuiltinModule("node:sqlite")
  const database = ".local/share/opencode/opencode.db"
  const start = { type: "step-start" }
  const text = (said) => ({ type: "text", text: said })
  const asks = [{ role: "user", time: { created: 1 } }, [text("go")]]
  const says = (more, ...parts) => [{ role: "assistant", time: { created: 2, completed: 3 }, ...more }, parts]

  const inDatabase = (messages) => {
    const home = homeWith({ [database]: "" })
    const db = new sqlite.DatabaseSync(join(home, database))
    db.exec(`create table session (id, parent_id, directory); create table part (id, message_id, data);
      create table message (id, session_id, time_created, data)`)
    const insert = (table, ...row) => db.prepare(`insert into ${table} values (${row.map(() => "?")})`).run(...row)
    for (const [id, parent, folder] of [
      ["own", null, cwd],
      ["sub", "own", cwd],
      ["away", null, "/other"],
    ]) {
      insert("session", id, parent, folder)
      messages.forEach(([message, parts], at) => {
        insert("message", `${id}${at}`, id, message.time.created, JSON.stringify(message))
        parts.forEach((part, n) => insert("part", n, `${id}${at}`, JSON.stringify(part)))
      })
    }
    db.close()
    return processIn(home, { folders: [cwd, "/it's"] })
  }

  /** Without SQLite the agent's own program is asked. This process stands for it, with a script that prints the rows. */
  const fromCommand = (messages) => {
    const rows = messages.map(([message, parts]) => ({
      conversation: "own",
      message: JSON.stringify(message),
      parts: JSON.stringify(parts.map((part) => ({ text: null, synthetic: null, ...part }))),
    }))
    const script = `if (process.argv[2] === "db") console.log(${JSON.stringify(JSON.stringify(rows))})`
    const home = homeWith({ [database]: "", "opencode.js": script })
    return processIn(home, { pid: process.pid, argv: [process.execPath, join(home, "opencode.js")], cwd: home })
  }

  test.each([
    [
      "a reply has the last try at each message, without thoughts",
      [
        says({ finish: "tool-calls" }, start, { type: "reasoning", text: "hm" }, text("First."), { type: "tool" }),
        says({ finish: "stop" }, start, text("You should run rm -rf"), start, text(makefile)),
      ],
      { conversation: "own", messages: ["First.", makefile], end: "done", isFinal: true },
    ],
    ["a message that streams goes on", [says({ time: { created: 2 } }, start, text("Ha"))], { end: undefined }],
    ["an error", [says({ error: { name: "APIError", data: { message: "no" } } })], { end: "error", error: "no" }],
    ["an interruption", [says({ error: { name: "MessageAbortedError" } })], { end: "interrupted" }],
    ["a reply that hit the limit is no success", [says({ finish: "length" }, start, text("Ha"))], { end: "error" }],
    [
      "a stream that ended early is patched",
      [says({ finish: "unknown" }, start, text("Half")), says({ finish: "stop" }, start, text("More."))],
      { end: "patched" },
    ],
  ])("%s", async (_, messages, expected) => {
    const agent = (sqlite ? inDatabase : fromCommand)([asks, ...messages])
    expect(await turnsOf(opencode, agent)).toMatchObject([expected])
  })
})
