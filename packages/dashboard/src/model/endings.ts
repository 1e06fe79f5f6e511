// Stopping, restarting and removing, and the questions before them.
import { type Info, isOver } from "@ptyard/core"
import { keyFor } from "./keymap.ts"
import { outageOf } from "./list.ts"
import type { Command, Step } from "./messages.ts"
import { type EndAction, type Model, sessionOf, showNotice } from "./model.ts"
import { ownerOf, sessionsInView } from "./workspaces.ts"

const confirm = (model: Model, question: string, detail: string, command: Command): Step => [
  { ...model, mode: { kind: "confirm", question, detail, command } },
]

const confirmationTexts: Record<EndAction, readonly [verb: string, detail: string]> = {
  stop: ["Stop", "Its processes are asked to end, and killed if they do not."],
  kill: ["Kill", "Its processes get SIGKILL at once."],
  restart: ["Restart", "It is stopped, then started again."],
  remove: ["Remove", "It is stopped, and forgotten with its logs."],
}

/** The words after a name that say which session of that name is meant. */
const whose = (model: Model, info: Info) => {
  const owner = ownerOf(model, info)
  return `${owner && ` in ${owner}`}${info.host === undefined ? "" : ` on ${info.host}`}`
}

/** Stops, kills, restarts or removes a session. It asks first if the session is running, and before any removal. */
export const end = (model: Model, info: Info, kind: EndAction): Step => {
  const outage = outageOf(model, info)
  if (outage !== undefined) return [showNotice(model, outage, true)]
  const [verb, detail] = confirmationTexts[kind]
  const command = { kind, id: info.id }
  if (info.status === "running" || kind === "remove")
    return confirm(model, `${verb} ${info.name}${whose(model, info)}?`, detail, command)
  return (kind === "stop" || kind === "kill") && isOver(info)
    ? [showNotice(model, `${info.name} is not running.`)]
    : [model, command]
}

export const quit = (model: Model): Step => {
  const running = model.sessions?.filter(({ status }) => status === "running").length ?? 0
  if (model.settings.sessionsOutlive || running === 0) return [model, { kind: "quit" }]
  return confirm(model, "Quit?", `This ends ${running} running ${running === 1 ? "session" : "sessions"}.`, {
    kind: "quit",
  })
}

const namesOf = (sessions: ReadonlyArray<Info>) => {
  const names = sessions.map(({ name }) => name)
  return names.length > 12 ? `${names.slice(0, 12).join(", ")} and ${names.length - 12} more` : names.join(", ")
}

/** A stack in the foreground can have the name of another workspace's stack. */
const isSameStack = (a: Info, b: Info) => a.stack === b.stack && a.host === b.host && a.workspace === b.workspace

/** Stops, restarts or removes every process of the selected session's stack, after asking. */
export const endStack = (model: Model, how: EndAction): Step => {
  const selected = sessionOf(model, model.selected)
  const { stack, host } = selected ?? {}
  if (!selected || !stack) return [showNotice(model, "The selected session is in no stack.")]
  const members = (model.sessions ?? []).filter((info) => isSameStack(info, selected))
  // Only what is running is restarted.
  const chosen =
    how === "restart" ? members.filter(({ status, state }) => status === "running" || state === "backoff") : members
  if (chosen.length === 0)
    return [showNotice(model, `Nothing of ${stack} is up; ${keyFor(model.settings, "up")} starts it.`)]
  const command: Command = {
    kind: "end-all",
    how,
    ids: chosen.map(({ id }) => id),
    ...(host === undefined && { stack }),
  }
  return confirm(
    model,
    `${confirmationTexts[how][0]} the stack ${stack}${stack === selected.workspace && !host ? "" : whose(model, selected)}?`,
    namesOf(chosen),
    command,
  )
}

/**
 * Removes the ended sessions of the shown workspace, after asking. An ended process of a stack that is still up stays, since its dependents
 * need it.
 */
export const removeEnded = (model: Model): Step => {
  const all = sessionsInView(model)
  const isInLiveStack = (info: Info) =>
    info.stack !== null && all.some((other) => isSameStack(other, info) && other.status === "running")
  const ended = all.filter((info) => isOver(info) && !isInLiveStack(info) && outageOf(model, info) === undefined)
  if (ended.length === 0) return [showNotice(model, "No session has ended.")]
  const question = `Remove ${ended.length} ended ${ended.length === 1 ? "session" : "sessions"}, with the logs?`
  return confirm(model, question, namesOf(ended), { kind: "end-all", how: "remove", ids: ended.map(({ id }) => id) })
}
