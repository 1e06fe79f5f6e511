import { type Info, Sessions, type Usage, Workspaces } from "@ptyard/core"
import { formatBytes, formatDuration, shellWord, shownState } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { areSeveral, HostFlag, withSessions } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, print, printJson, type Style, warn } from "../output.ts"
import { hostsNow, listWithHosts, warnOfMissing } from "../selection.ts"
import { type Column, table } from "../table.ts"

const statusOf = ({ status, endedBy, signal, exitCode }: Info) => {
  if (status !== "exited") return status
  return endedBy === "daemon-crash" ? "exited (daemon crash)" : `exited (${signal ?? exitCode ?? "code unknown"})`
}

const styleOf = ({ status, state, exitCode, endedBy }: Info): Style => {
  if (state === "failed" || state === "blocked") return "red"
  if (state === "waiting" || state === "starting" || state === "backoff") return "yellow"
  if (status === "running") return "green"
  return exitCode === 0 || endedBy === "stop" ? "dim" : "red"
}

const activityStyles = { idle: "dim", working: "green", blocked: "yellow", done: "green", error: "red" } as const

const activityOf = ({ activity }: Info) =>
  activity ? `${activity.state}${activity.progress === null ? "" : ` ${activity.progress}%`}` : ""

const uptimeOf = ({ status, startedAt }: Info, now: number) =>
  status === "running" && startedAt !== null
    ? formatDuration(Math.max(1, Math.floor((now - startedAt) / 1000)) * 1000)
    : "-"

const nextRunOf = ({ nextRunAt }: Info, now: number) =>
  nextRunAt ? `in ${formatDuration(Math.max(1, Math.ceil((nextRunAt - now) / 1000)) * 1000)}` : ""

/** With `--usage`, a running session has its `usage`, and any other session has null. */
type Row = Info & { readonly usage?: Omit<Usage, "id"> | null }

const withUsage = Effect.fnUntraced(function* (infos: ReadonlyArray<Info>) {
  const used = new Map((yield* (yield* Sessions).usage()).map(({ id, ...usage }) => [id, usage]))
  return infos.map((info): Row => ({ ...info, usage: used.get(info.id) ?? null }))
})

const columns = (now: number, hasWorkspaces: boolean): ReadonlyArray<Column<Row>> => [
  { heading: "HOST", text: (info) => info.host ?? "", least: 8 },
  { heading: "NAME", text: (info) => info.name, least: 20 },
  { heading: "WORKSPACE", text: (info) => (hasWorkspaces ? info.workspace : ""), least: 9 },
  { heading: "STACK", text: (info) => info.stack ?? "", least: 8, spare: 3 },
  // An archived session has no other name.
  { heading: "ARCHIVED AS", text: (info) => (info.archived ? info.id : "") },
  { heading: "STATUS", text: statusOf, style: styleOf },
  { heading: "STATE", text: (info) => shownState(info) ?? "", style: styleOf },
  { heading: "ACTIVITY", text: activityOf, style: ({ activity }) => activityStyles[activity?.state ?? "idle"] },
  { heading: "UPTIME", text: (info) => uptimeOf(info, now), spare: 1 },
  { heading: "NEXT RUN", text: (info) => nextRunOf(info, now) },
  {
    heading: "PORTS",
    text: ({ usage, port }) => (usage ? usage.ports.join(",") : usage === undefined ? `${port ?? ""}` : ""),
    least: 11,
  },
  { heading: "CPU TIME", text: ({ usage }) => (usage ? formatDuration(usage.cpuMs) : "") },
  { heading: "MEMORY", text: ({ usage }) => (usage ? formatBytes(usage.memoryBytes) : "") },
  { heading: "FOREGROUND", text: ({ usage }) => usage?.foreground ?? "", spare: 7 },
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
  { heading: "COMMAND", text: (info) => [info.command, ...info.args].map(shellWord).join(" "), least: 10, spare: 5 },
]

/** Groups sessions by their workspaces, the caller's first. */
const byWorkspace = (sessions: ReadonlyArray<Row>) => {
  const own = Workspaces.folderOf()
  const groups = new Map<string, Array<Row>>([["own", []]])
  for (const info of sessions) {
    const key = info.host === undefined && info.workspaceFolder === own ? "own" : `${info.host} ${info.workspace}`
    if (groups.has(key)) groups.get(key)?.push(info)
    else groups.set(key, [info])
  }
  return [...groups.values()].flat()
}

const printTable = Effect.fnUntraced(function* (sessions: ReadonlyArray<Row>) {
  const hasWorkspaces = sessions.some(({ workspaceFolder }) => workspaceFolder !== null)
  const shown = columns(yield* Clock.currentTimeMillis, hasWorkspaces)
  if (sessions.length > 0) yield* print(table(byWorkspace(sessions), shown).join("\n"))
})

/** The sessions of the hosts that answer at about the same time as the first, so that a silent one delays no rows. */
const earlyAnswers = Sessions.use((sessions) =>
  sessions.events({ listed: true }).pipe(
    Stream.map((event) => (event.type === "pty.listed" ? event.properties.sessions : [])),
    Stream.filter((listed) => listed.length > 0),
    Stream.debounce("1 second"),
    Stream.runHead,
    Effect.map(Option.getOrElse(() => [])),
  ),
)

export const ls = Command.make(
  "ls",
  {
    all: flags.toggle("all", "Also list the archived sessions, which are kept for their logs"),
    usage: flags.toggle("usage", "Add each session's ports, CPU time and memory"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ all: withArchived, usage, json }) {
    const listing = yield* Effect.forkChild(listWithHosts({ all: withArchived }))
    const early =
      json || usage || !areSeveral(yield* HostFlag)
        ? []
        : yield* Effect.raceFirst(earlyAnswers, Effect.as(Fiber.await(listing), []))
    yield* ignoringClosedPipe(printTable(early))
    const { all: infos, ...missing } = yield* Fiber.join(listing)
    const all = usage ? yield* withUsage(infos) : infos
    const later = all.filter(({ id }) => !early.some((shown) => shown.id === id))
    yield* ignoringClosedPipe(json ? printJson(all) : printTable(later))
    // A host may also have been lost while it was asked for its usage.
    if (warnOfMissing(missing) || (usage && warnOfMissing({ hosts: yield* hostsNow, stacks: [] })))
      return yield* new Finished({ exitCode: 4 })
    if (!json && all.length === 0) warn('no sessions; "ptyard start" makes one')
  }, withSessions),
).pipe(Command.withDescription("List sessions"), Command.withExamples([{ command: "ptyard ls --json" }]))
