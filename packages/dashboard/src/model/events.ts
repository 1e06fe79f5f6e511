// What the sessions' events change in the model.
import type { Info, SessionEvent } from "@ptyard/core"
import { afterEvent } from "@ptyard/core/internal/sessions"
import type { Step } from "./messages.ts"
import { type Model, sessionOf, showNotice } from "./model.ts"
import { openFirstWorkspace, workspacesOf } from "./workspaces.ts"

/** Each run's start is put on the monotonic clock when the run is first seen, so that no step of the wall clock moves it. */
const startsOf = (model: Model, sessions: ReadonlyArray<Info>): Model["starts"] =>
  new Map(
    sessions.map(({ id, run, startedAt }) => {
      const known = model.starts.get(id)
      const age = Math.max(0, model.wallTime - (startedAt ?? model.wallTime))
      return [id, known?.run === run ? known : { run, at: model.now - age }]
    }),
  )

/** The model with a new list of sessions. */
export const withSessions = (model: Model, sessions: ReadonlyArray<Info>): Model => {
  const next = { ...model, sessions, starts: startsOf(model, sessions) }
  if (model.sessions === undefined) return openFirstWorkspace(next)
  const before = sessionOf(model, model.selected)
  const after = sessionOf(next, model.selected)
  const raised = after?.attention && JSON.stringify(after.attention) !== JSON.stringify(before?.attention)
  if (raised) return { ...next, lookingSince: undefined, clearedAttention: undefined }
  return after?.run === before?.run && after?.status === before?.status
    ? next
    : { ...next, clearedAttention: undefined }
}

const onEvent = (model: Model, event: SessionEvent): Model => {
  switch (event.type) {
    case "pty.listed": {
      const next = withSessions({ ...model, connectionError: undefined }, event.properties.sessions)
      return model.connectionError === undefined ? next : showNotice(next, "Connected again.")
    }
    case "pty.created":
    case "pty.updated":
    case "pty.deleted":
      return withSessions(model, afterEvent(model.sessions ?? [], event))
    default:
      return model
  }
}

/** Whether a command has just ended in the shell that the person types into, which is no news to them. */
const isOwnCommandEnd = ({ mode }: Model, { id, attention, activity }: Info) =>
  mode.kind === "typing" &&
  mode.id === id &&
  activity?.source === "shell" &&
  (attention?.reason === "finished" || attention?.reason === "problem")

/** Handles an event, and asks for the branch of a workspace that it has brought. */
export const onSessionEvent = (model: Model, event: SessionEvent): Step => {
  if (event.type === "pty.updated" && isOwnCommandEnd(model, event.properties.info)) {
    const info = { ...event.properties.info, attention: null }
    return [onEvent(model, { ...event, properties: { info } }), { kind: "seen", id: info.id }]
  }
  const next = onEvent(model, event)
  const unknown = workspacesOf(next).filter(({ key, workspace }) => workspace.folder && !next.branches.has(key))
  if (unknown.length === 0) return [next]
  const branches = new Map([...next.branches, ...unknown.map(({ key }) => [key, null] as const)])
  return [{ ...next, branches }, { kind: "read-workspaces" }]
}
