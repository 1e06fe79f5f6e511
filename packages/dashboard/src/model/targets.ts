// What a mode acts on, and what becomes of the mode when that changes under it.
import { type Info, isOver } from "@ptyard/core"
import { lossOf, removedReason } from "./focus.ts"
import { type Command, discardInput, type Mode, type Model, type Palette, sessionOf, type Typing } from "./model.ts"
import { entriesOf } from "./palette.ts"

/** The session that a mode acts on. */
export const subjectOf = (mode: Mode): string | undefined => {
  if (mode.kind === "confirm") return "id" in mode.command ? mode.command.id : undefined
  if (mode.kind === "help") return subjectOf(mode.back)
  return "id" in mode && mode.id !== "" ? mode.id : undefined
}

/** The typing that a mode is, or that it goes back to. */
export const typingOf = (mode: Mode): Typing | undefined => {
  if (mode.kind === "typing") return mode
  return "back" in mode ? typingOf(mode.back) : undefined
}

/** The runs of a supervised process count as one, or a question about a crash loop could never be answered. */
const wasStartedAgain = (before: Info, after: Info): boolean =>
  (isOver(before) && !isOver(after)) || (after.run !== before.run && after.state === null)

/** A question stands only for the sessions as they were when it was asked. */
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
  if (id !== undefined && sessionOf(model, id) === undefined) return discardInput(model, removedReason, palette.way)
  if (cursor < 0) return discardInput(model, "That entry no longer matches.", palette.way)
  return { ...model, mode: { ...palette, cursor } }
}

/** A mode ends with its target. The keys that follow were meant for that target, so the list does not get them. */
export const settleMode = (before: Model, model: Model): Model => {
  const { mode } = model
  if (mode.kind === "confirm") return checkQuestion(before, model, mode.command)
  if (mode.kind === "palette") return followEntry(before, model, mode)
  if (mode.kind === "typing") {
    const loss = lossOf(model, mode)
    return loss === undefined ? model : discardInput(model, loss, "typing")
  }
  const id = subjectOf(mode)
  return id !== undefined && sessionOf(model, id) === undefined ? discardInput(model, removedReason) : model
}
