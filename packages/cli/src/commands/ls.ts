import { Hosts, type Info, Sessions } from "@ptyard/core"
import { formatDuration } from "@ptyard/core/internal"
import * as Clock from "effect/Clock"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { withSessions } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson, type Style, warn } from "../output.ts"
import { type Column, table } from "../table.ts"

const statusOf = ({ status, endedBy, signal, exitCode }: Info) => {
  if (status !== "exited") return status
  return endedBy === "daemon-crash" ? "exited (daemon crash)" : `exited (${signal ?? exitCode})`
}

const styleOf = ({ status, state, exitCode, endedBy }: Info): Style => {
  if (state === "failed" || state === "blocked") return "red"
  if (state === "waiting" || state === "starting" || state === "backoff") return "yellow"
  if (status === "running") return "green"
  return exitCode === 0 || endedBy === "stop" ? "dim" : "red"
}

const quoted = (word: string) => (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)

const uptimeOf = ({ status, startedAt }: Info, now: number) =>
  status === "running" && startedAt !== null
    ? formatDuration(Math.max(1, Math.floor((now - startedAt) / 1000)) * 1000)
    : "-"

const columns = (now: number): ReadonlyArray<Column<Info>> => [
  { heading: "HOST", text: (info) => info.host ?? "", least: 8 },
  { heading: "NAME", text: (info) => info.name, least: 20 },
  { heading: "STACK", text: (info) => info.stack ?? "", least: 8, spare: 3 },
  { heading: "STATUS", text: statusOf, style: styleOf },
  { heading: "STATE", text: (info) => info.state ?? "", style: styleOf },
  { heading: "UPTIME", text: (info) => uptimeOf(info, now), spare: 1 },
  { heading: "RESTARTS", text: (info) => (info.state || info.restarts > 0 ? `${info.restarts}` : ""), spare: 2 },
  { heading: "PID", text: (info) => (info.status === "running" ? `${info.pid}` : "-"), spare: 6 },
  {
    heading: "ATTENTION",
    text: ({ attention, logError }) =>
      [logError && `log not written: ${logError}`, attention && `${attention.reason}: ${attention.evidence}`]
        .filter(Boolean)
        .join("; "),
    style: () => "yellow",
    least: 20,
  },
  { heading: "TITLE", text: (info) => (info.title === info.name ? "" : info.title), least: 10, spare: 4 },
  { heading: "COMMAND", text: (info) => [info.command, ...info.args].map(quoted).join(" "), least: 10, spare: 5 },
]

export const ls = Command.make(
  "ls",
  { json: flags.json },
  Effect.fnUntraced(function* ({ json }) {
    const all = yield* (yield* Sessions).list()
    const hosts = Option.getOrElse(yield* Stream.runHead(yield* Hosts), () => [])
    const missing = hosts.filter(({ state }) => state !== "up")
    const width = (process.stdout.isTTY && process.stdout.columns) || Infinity
    if (json) yield* printJson(all)
    else if (all.length > 0) yield* print(table(all, columns(yield* Clock.currentTimeMillis), width).join("\n"))
    else if (missing.length === 0) warn('no sessions; "ptyard start" makes one')
    for (const { host, error } of missing) warn(`${host} is down: ${error ?? "no answer yet"}`)
    if (missing.length > 0) return yield* new Finished({ exitCode: 4 })
  }, withSessions),
).pipe(Command.withDescription("List sessions"), Command.withExamples([{ command: "ptyard ls --json" }]))
