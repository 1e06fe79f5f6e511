// A pretend coding agent, drawn in the manner of Claude Code: an input box, a spinner, a tool call and a reply that
// streams in and is redrawn. It needs no account or network. These words in a prompt change what it does:
//   delete    asks for an approval        lines N   replies with N lines
//   quit      exits in mid-reply          draft     rewrites the start of its reply
import { setTimeout as sleep } from "node:timers/promises"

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
  for (const word of `You asked about "${prompt}", and I have given it some thought. That is all.`.split(/(?= )/)) {
    reply += word
    if (word === " That" && /\bquit\b/.test(prompt)) process.exit(3)
    if (word === " all." && /\bdraft\b/.test(prompt)) reply = reply.replace("asked", "wondered")
    draw()
    await sleep(60)
  }
  const rows = wrap("⏺", reply)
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
