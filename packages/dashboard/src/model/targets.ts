// The session that each mode acts on, and what becomes of the mode when that session changes or goes.
import { type Info, isOver } from "@ptyard/core"
import { removedReason, whyRunIsGone } from "./focus.ts"
import type { Command } from "./messages.ts"
import { discardInput, type Mode, type Model, type Palette, sessionOf, type Typing } from "./model.ts"
import { entriesOf } from "./palette.ts"

/** The session that a mode acts on. */
export const targetSessionOf = (mode: Mode): string | undefined => {
  if (mode.kind === "confirm") return "id" in mode.command ? mode.command.id : undefined
  if (mode.kind === "help") return targetSessionOf(mode.back)
  return "id" in mode && mode.id !== "" ? mode.id : undefined
}

/** The typing mode that is active, or that `mode` goes back to. */
export const typingOf = (mode: Mode): Typing | undefined => {
  if (mode.kind === "typing") return mode
  return "back" in mode ? typingOf(mode.back) : undefined
}

/**
 * Whether a session was started again. The runs of a supervised process count as one, or a question about a crash loop
 * could never be answered.
 */
const wasStartedAgain = (before: Info, after: Info): boolean =>
  (isOver(before) && !isOver(after)) || (after.run !== before.run && after.state === null)

/** Withdraws a confirmation if one of its sessions has been removed or restarted since the question was asked. */
const checkQuestion = (before: Model, model: Model, command: Command): Model => {
  const ids = "ids" in command ? command.ids : "id" in command ? [command.id] : []
  for (const id of ids) {
    const [was, is] = [sessionOf(before, id), sessionOf(model, id)]
    if (was === undefined) continue
    if (is === undefined) return discardInput(model, `${was.name} was removed, so the question is withdrawn.`)
    if (wasStartedAgain(was, is)) return discardInput(model, `${is.name} was restarted, so the question is withdrawn.`)
  }
  return model
}

/** The palette's cursor stays on its entry while others come, go or change their rank. */
const followEntry = (before: Model, model: Model, palette: Palette): Model => {
  if (before.mode !== palette || (before.sessions === model.sessions && before.loads === model.loads)) return model
  const target = entriesOf(before, palette.query.value)[palette.cursor]?.target
  if (target === undefined) return model
  const cursor = entriesOf(model, palette.query.value).findIndex(
    (entry) => JSON.stringify(entry.target) === JSON.stringify(target),
  )
  // An action is for the selected session.
  const id = "id" in target ? target.id : model.selected
  if (id !== undefined && sessionOf(model, id) === undefined) return discardInput(model, removedReason, palette.route)
  if (cursor < 0) return discardInput(model, "That entry no longer matches.", palette.route)
  return { ...model, mode: { ...palette, cursor } }
}

/**
 * Ends a mode whose target has gone. The keys that follow were meant for that target, so the list does not get them.
 */
export const normalizeMode = (before: Model, model: Model): Model => {
  const { mode } = model
  if (mode.kind === "confirm") return checkQuestion(before, model, mode.command)
  if (mode.kind === "palette") return followEntry(before, model, mode)
  if (mode.kind === "typing") {
    const loss = whyRunIsGone(model, mode)
    return loss === undefined ? model : discardInput(model, loss, "typing")
  }
  const id = targetSessionOf(mode)
  return id !== undefined && sessionOf(model, id) === undefined ? discardInput(model, removedReason) : model
}
