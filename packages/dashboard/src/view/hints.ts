import { bindingsOf, contextOf, labelOf } from "../model/keymap.ts"
import { isListHidden } from "../model/layout.ts"
import { type Model, sessionOf } from "../model/model.ts"
import { shownSplit } from "../model/split.ts"
import { hasSeveralWorkspaces } from "../model/workspaces.ts"
import type { Span } from "../tty/painter.ts"
import type { Draw } from "./draw.tsx"
import { fieldSegments, lengthOf, stacked } from "./parts.tsx"
import type { Segment } from "./theme.tsx"

/** Keys that would do nothing now get no hint. */
const useful = (model: Model, action: string): boolean => {
  if (model.mode.kind === "form" && action === "next") return model.mode.fields.length > 1
  if (contextOf(model) !== "list") return true
  if (action === "attention") return model.sessions?.some(({ attention }) => attention !== null) ?? false
  if (action === "back") return model.zoom || model.grid || model.filter.value !== ""
  if (action === "nextWorkspace") return hasSeveralWorkspaces(model)
  if (action === "toggleList") return isListHidden(model)
  if (action === "paste") return model.copied !== undefined
  if (action === "nextPane") return shownSplit(model) !== undefined
  return (
    model.selected !== undefined ||
    ["shell", "new", "help", "quit"].includes(action) ||
    (action === "filter" && model.filter.value !== "")
  )
}

/** The badge that says whether the list or a program has the keyboard. */
const keyboardHolderOf = (model: Model): Array<Segment> => {
  const { mode, window } = model
  if (mode.kind === "list") return [[" LIST ", "selected", true]]
  if (mode.kind !== "typing" || window.cols < 60) return []
  return [[` Keys go to ${sessionOf(model, mode.id)?.name.slice(0, 20).toWellFormed()} `, "good", true]]
}

/**
 * The bottom row: what is being typed, if anything, and the keys of the current mode. The key that leaves the mode
 * always shows.
 */
export const hintsView = (draw: Draw, model: Model): Array<Span> => {
  const { mode, window, settings } = model
  const context = contextOf(model)
  const hints = bindingsOf(context, settings.keys)
    .filter(([action, { keys, hint }]) => hint !== undefined && keys.length > 0 && useful(model, action))
    .map(
      ([
        ,
        {
          keys: [key = ""],
          hint,
        },
      ]): Array<Segment> => [
        [` ${labelOf(key, settings.detachKey)}`, "accent", true],
        [` ${hint} `, "dim"],
      ],
    )
  // Just after the detach key, the keys that select a session also enter it.
  if (context === "list" && model.detachedFrom !== undefined)
    hints.unshift([
      [" 1-9", "accent", true],
      [model.detachedFrom === "attached" ? " attach there " : " type there ", "dim"],
    ])
  const rect = { x: 0, y: window.rows - 1, width: window.cols, height: 1 }
  if (context === "prompt") {
    const right = (window.cols < 60 ? hints.slice(-1) : hints).flat()
    const [label, field] = mode.kind === "history" ? [" /", mode.query] : [" filter: ", model.filter]
    const left = [
      [label, "accent", true] as const,
      ...fieldSegments(field, window.cols - lengthOf(right) - label.length),
    ]
    return stacked(draw, rect, [{ left, right }])
  }
  if (mode.kind === "discarding")
    return stacked(draw, rect, [{ left: [[" Keys go nowhere.", "warn", true], ...hints.flat()] }])
  const exits = context === "list" ? hints.splice(-2).flat() : hints.splice(-1).flat()
  const holder = keyboardHolderOf(model)
  while (hints.length > 0 && lengthOf([...holder, ...hints.flat(), ...exits]) > window.cols) hints.pop()
  const row =
    context === "list"
      ? { left: [...holder, ...hints.flat()], right: exits }
      : { left: [...holder, ...hints.flat(), ...exits] }
  return stacked(draw, rect, [row])
}
