import type { Bytes, Input, Mouse } from "../tty/input.ts"
import { mouseReport } from "../tty/modes.ts"
import { onListInput, onMouse } from "./browse.ts"
import { enter } from "./focus.ts"
import { wheelRows } from "./history.ts"
import { actionOf, isDirect } from "./keymap.ts"
import { contains, layoutOf, selectedPane, viewportOf } from "./layout.ts"
import { clamp, listMode, type Model, type Step } from "./model.ts"

const write = (model: Model, id: string, data: Bytes): Step =>
  data === ""
    ? [model]
    : [
        { ...model, seen: undefined },
        { kind: "write", id, data },
      ]

const onTypingMouse = (model: Model, id: string, mouse: Mouse): Step => {
  const body = selectedPane(model)?.body
  const screen = model.screens.get(id)
  if (body === undefined || screen === undefined) return [model]
  const { modes } = screen
  // A drag that leaves the pane still belongs to the program, which must see the button come up.
  if (!contains(body, mouse) && mouse.action !== "move" && mouse.action !== "release") {
    if (mouse.action !== "press") return [model]
    const [clicked] = onMouse({ ...model, mode: listMode }, mouse)
    const { parts, main } = layoutOf(model)
    // Among several panes, a click takes the keyboard along.
    return enter(clicked, parts && contains(main, mouse) ? "typing" : undefined)
  }
  if (modes.mouse !== "none") {
    const { top, left } = viewportOf(screen, body, true)
    const x = clamp(left + mouse.x - body.x, 0, screen.cols - 1)
    return write(model, id, mouseReport(modes, mouse, x, clamp(top + mouse.y - body.y, 0, screen.rows - 1)))
  }
  if (modes.alternateScreen && (mouse.action === "wheel-up" || mouse.action === "wheel-down")) {
    // As terminals do for a pager that knows no mouse.
    const arrow = `\x1b${modes.applicationCursor ? "O" : "["}${mouse.action === "wheel-up" ? "A" : "B"}`
    return write(model, id, arrow.repeat(wheelRows))
  }
  return onMouse(model, mouse)
}

/** Everything but the detach key goes to the program, in the form that it asked for. */
export const onTypingInput = (model: Model, id: string, input: Input): Step => {
  if (actionOf("typing", input) === "leave") return [{ ...model, mode: listMode, left: "typing" }]
  if (isDirect(input)) return onListInput({ ...model, mode: listMode, left: "typing" }, input)
  if (input.kind === "mouse") return onTypingMouse(model, id, input)
  const marker = input.kind === "paste-start" || input.kind === "paste-end"
  return write(model, id, marker && !model.screens.get(id)?.modes.bracketedPaste ? "" : input.raw)
}
