// A pretend coding agent, drawn in the manner of Claude Code: an input box, a spinner, a tool call and a reply that
// streams in and is redrawn. It needs no account or network. These words in a prompt change what it does:
//   delete    asks for an approval        lines N   replies with N lines
//   quit      exits in mid-reply          draft     rewrites the start of its reply
// Like Claude Code, it keeps a record of each turn, from which ptyard takes the reply.
import { spawnSync } from "node:child_process"
import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { setTimeout as sleep } from "node:timers/promises"

// ptyard finds a record by the environment that a program was started with. So the stand-in starts itself again with a
// temporary folder there, which keeps it out of the real agent's.
if (process.argv[2] !== "--child") {
  const env = { ...process.env, CLAUDE_CONFIG_DIR: mkdtempSync(`${tmpdir()}/stand-in-agent-`) }
  for (const signal of ["SIGHUP", "SIGTERM"]) process.on(signal, () => {})
  const { status } = spawnSync(process.execPath, [import.meta.filename, "--child"], { env, stdio: "inherit" })
  rmSync(env.CLAUDE_CONFIG_DIR, { recursive: true })
  process.exit(status ?? 1)
}

const folder = process.env.CLAUDE_CONFIG_DIR
for (const name of ["sessions", "projects/here"]) mkdirSync(`${folder}/${name}`, { recursive: true })
writeFileSync(`${folder}/sessions/${process.pid}.json`, JSON.stringify({ sessionId: "stand-in", cwd: process.cwd() }))
const record = (type, more) =>
  appendFileSync(
    `${folder}/projects/here/stand-in.jsonl`,
    `${JSON.stringify({ type, timestamp: new Date(), ...more })}\n`,
  )

const { stdin, stdout } = process
const width = stdout.columns - 1
const rule = "─".repeat(width)

const wrap = (mark, text) =>
  text
    .split("\n")
    .flatMap((line) => line.match(new RegExp(`\\S.{0,${width - 3}}(?= |$)|\\S{${width - 2}}`, "g")) ?? [""])
    .map((row, y) => `${y === 0 ? mark : " "} ${row}`)

let input = ""
let reply = ""
let startedAt
let approve
let drawn = 0

/** Prints rows for good, then paints the part that changes below them. */
const draw = (...done) => {
  const ticks = Math.floor((Date.now() - startedAt) / 100)
  const spinner = startedAt ? [`${"·✢✳✶✻✽"[ticks % 6]} Pondering… (${Math.floor(ticks / 10)}s)`, ""] : []
  const live = approve
    ? [rule, " Bash command", "   rm -r build", "", " Do you want to proceed?", " ❯ 1. Yes", "   2. No"]
    : [...(reply ? [...wrap("⏺", reply), ""] : []), ...spinner, rule, ...wrap("❯", input), rule, "  ? for shortcuts"]
  stdout.write(`${"\x1b[A\x1b[2K".repeat(drawn)}${[...done, ...live].join("\r\n")}\r\n`)
  drawn = live.length
}

const respond = async (prompt) => {
  startedAt = Date.now()
  record("user", { message: { content: prompt } })
  const ticker = setInterval(draw, 100)
  draw(...wrap(">", prompt), "")
  await sleep(300)
  draw("⏺ Read(notes.md)", "  ⎿  Read 12 lines", "")
  if (/\bdelete\b/.test(prompt)) {
    const yes = await new Promise((resolve) => (approve = resolve))
    approve = undefined
    draw("⏺ Bash(rm -r build)", `  ⎿  ${yes ? "Approved" : "Refused"}`, "")
  }
  const lines = Number(/\blines (\d+)/.exec(prompt)?.[1] ?? 0)
  for (let n = 1; n <= lines; n++) {
    draw(`${n === 1 ? "⏺" : " "} line ${n}`, ...(n === lines ? [""] : []))
    if (n % 10 === 0) await sleep(20)
  }
  const list = Array.from({ length: lines }, (_, n) => `line ${n + 1}`).join("\n")
  if (list) record("assistant", { message: { content: list } })
  for (const word of `You asked about "${prompt}", and I have given it some thought. That is all.`.split(/(?= )/)) {
    reply += word
    if (word === " That" && /\bquit\b/.test(prompt)) process.exit(3)
    if (word === " all." && /\bdraft\b/.test(prompt)) reply = reply.replace("asked", "wondered")
    draw()
    await sleep(60)
  }
  const rows = wrap("⏺", reply)
  record("assistant", { message: { content: reply } })
  record("system", { subtype: "turn_duration" })
  clearInterval(ticker)
  reply = ""
  startedAt = undefined
  draw(...rows, "")
}

let pasting = false
let typedAt = 0
stdin.setRawMode(true).setEncoding("utf8")
stdin.on("data", (data) => {
  for (const [key] of data.matchAll(/\x1b\[20[01]~|[^]/gu)) {
    if (key === "\x03") process.exit(0)
    else if (key.startsWith("\x1b[")) pasting = key === "\x1b[200~"
    else if (approve) approve(key === "\r" || key === "1")
    // Like real agents, this program treats an Enter that comes right after text as part of a paste.
    else if (key === "\r" && !pasting && Date.now() - typedAt > 100) {
      if (input && !startedAt) respond(input)
      input = ""
    } else {
      input += key === "\r" ? "\n" : key
      typedAt = Date.now()
    }
  }
  draw()
})
process.on("exit", () => stdout.write("\x1b[?2004l\x1b[?25h"))
stdout.write("\x1b[?2004h\x1b[?25l")
draw("A stand-in for a coding agent. Ctrl-C quits.", "")
