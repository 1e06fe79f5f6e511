import type { Activity, Attention, HostStatus, Info } from "@ptyard/core"
import { shownState } from "@ptyard/core/internal/text"
import { basename } from "node:path"
import { field } from "./field.ts"
import type { Model } from "./model.ts"
import { hasSeveralWorkspaces, isIn, sessionsInView, type WorkspaceSummary, workspacesOf } from "./workspaces.ts"

/** A row of the session list. */
export type Line =
  | { readonly kind: "host"; readonly status: HostStatus }
  | { readonly kind: "gap" }
  | { readonly kind: "workspace"; readonly summary: WorkspaceSummary }
  | { readonly kind: "host-error" | "stack"; readonly text: string }
  | { readonly kind: "session"; readonly info: Info }
  | { readonly kind: "evidence"; readonly info: Info; readonly attention: Attention }

/** What a running program is doing, unless its supervisor has more to say than that it is ready or broken. */
export const activityOf = ({ status, state, activity }: Info): Activity | undefined =>
  (status === "running" && (state === null || state === "ready" || activity?.source === "rules") && activity) ||
  undefined

/** One word for where a session stands. */
export const stateOf = (info: Info): string =>
  activityOf(info)?.state ?? shownState(info) ?? (info.endedBy === "stop" ? "stopped" : info.status)

/**
 * A session's attention. If looking at the session has cleared that, the cleared attention, while it stays selected.
 */
export const attentionOf = (model: Model, info: Info): Attention | undefined =>
  info.attention ??
  (info.handOver ? { reason: "prompt", evidence: info.handOver } : undefined) ??
  (info.id === model.selected ? model.clearedAttention : undefined)

export const describe = ({ reason, evidence }: Attention): string =>
  evidence === "" ? reason : `${reason}: ${evidence}`

/** Why a session cannot be reached. */
export const outageOf = (model: Model, info: Info): string | undefined => {
  const host = model.hosts.find((each) => each.host === info.host)
  return (
    model.connectionError ?? (host?.state === "down" ? `${host.host} is down: ${host.error ?? "no answer"}` : undefined)
  )
}

/** What tells a session from others of its kind: the program in its foreground, its folder, and its title. */
export const detailsOf = (model: Model, info: Info): Array<string> => {
  const { foreground, folder, title = "" } = (info.status === "running" && model.loads.get(info.id)) || {}
  const program =
    foreground && !info.name.startsWith(foreground) && foreground !== basename(info.command) ? foreground : ""
  // The top of its workspace is where a session is expected to be.
  const folderName =
    folder && folder !== info.workspaceFolder && (folder === model.settings.home ? "~" : basename(folder) || "/")
  // Many shells title themselves with the user, the host and the folder.
  const named = info.title === info.name ? title.replace(/^\S+@\S+:.*/, "") : info.title
  return [program, folderName || "", named].filter(Boolean)
}

const groupBy = <Key>(sessions: ReadonlyArray<Info>, first: ReadonlyArray<Key>, keyOf: (info: Info) => Key) => {
  const groups = new Map(first.map((key): [Key, Array<Info>] => [key, []]))
  for (const info of sessions) {
    const group = groups.get(keyOf(info))
    if (group) group.push(info)
    else groups.set(keyOf(info), [info])
  }
  return [...groups]
}

const filtered = (model: Model): ReadonlyArray<Info> => {
  const words = model.filter.value.toLowerCase().split(" ").filter(Boolean)
  const matches = (info: Info) => {
    const { name, title, stack, workspace, host, status, attention } = info
    const load = model.loads.get(info.id)
    const running = [
      load?.foreground,
      load?.folder,
      load?.title,
      load?.ports.map((port) => `:${port}`),
      info.activity?.message,
    ]
    const text = [
      name,
      title,
      stack,
      model.workspace ? "" : workspace,
      host,
      status,
      stateOf(info),
      attention?.reason,
      ...running,
    ]
      .join(" ")
      .toLowerCase()
    return words.every((word) => text.includes(word))
  }
  return words.length === 0 ? sessionsInView(model) : sessionsInView(model).filter(matches)
}

/** A window with at least this many rows has a blank row between groups. */
const roomyRows = 20

/**
 * The list's rows: the sessions that pass the filter, by host, by workspace in the view of all, and then by stack.
 * Sessions that are in no stack come first, under no heading of their own.
 */
export const linesOf = (model: Model): Array<Line> => {
  const lines: Array<Line> = []
  const byWorkspace = !model.workspace && hasSeveralWorkspaces(model)
  const startGroup = (heading: Line) => {
    const last = lines.at(-1)
    const isNested = (last?.kind === "host" && heading.kind !== "host") || (byWorkspace && heading.kind === "stack")
    const apart = last !== undefined && !isNested && model.window.rows >= roomyRows
    lines.push(...(apart ? [{ kind: "gap" } as const] : []), heading)
  }
  const addSessions = (sessions: ReadonlyArray<Info>) => {
    for (const [stack, members] of groupBy<string | null>(sessions, [null], (info) => info.stack)) {
      if (stack !== null) startGroup({ kind: "stack", text: stack })
      for (const info of members) {
        lines.push({ kind: "session", info })
        if (info.attention !== null) lines.push({ kind: "evidence", info, attention: info.attention })
      }
    }
  }
  const names = model.workspace ? [] : model.hosts.map(({ host }): string | undefined => host)
  for (const [host, sessions] of groupBy(filtered(model), names, (info) => info.host)) {
    const status = model.hosts.find((each) => each.host === host)
    if (host !== undefined) startGroup({ kind: "host", status: status ?? { host, state: "up", error: null } })
    if (status?.state === "down" && status.error !== null) lines.push({ kind: "host-error", text: status.error })
    if (!byWorkspace) addSessions(sessions)
    for (const summary of byWorkspace ? workspacesOf(model) : []) {
      const members = sessions.filter((info) => isIn(summary.workspace, info))
      if (members.length > 0) startGroup({ kind: "workspace", summary })
      addSessions(members)
    }
  }
  return lines
}

/** The sessions of the list, from the top. */
export const listed = (model: Model): Array<Info> =>
  linesOf(model)
    .filter((line) => line.kind === "session")
    .map((line) => line.info)

/** Every session, filtered or not: first those of the shown workspace, and then the others in the order of the bar. */
export const listedEverywhere = (model: Model): Array<Info> => {
  const all = listed({ ...model, workspace: undefined, filter: field() })
  return [...all.filter((info) => isIn(model.workspace, info)), ...all.filter((info) => !isIn(model.workspace, info))]
}
