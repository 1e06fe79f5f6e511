import { mouseReport } from "@ptyard/core/internal/terminal"
import type { Bytes, Input, Mouse } from "../tty/input.ts"
import { onListInput, onMouse } from "./browse.ts"
import { enter } from "./focus.ts"
import { wheelRows } from "./history.ts"
import { actionOf, isDirect } from "./keymap.ts"
import { contains, layoutOf, selectedPane, viewportOf } from "./layout.ts"
import type { Step } from "./messages.ts"
import { clamp, type Discarding, listMode, type Model, type Typing } from "./model.ts"

/** Enter or Ctrl-D, in the plain encoding, in kitty's and in xterm's `modifyOtherKeys`. */
const submits = /^(?:[\r\n\x04]|\x1b\[(?:13(?:;\d+)?u|100;\d+u|27;5;100~))$/

const write = (model: Model, { id, run }: Typing, data: Bytes): Step =>
  data === ""
    ? [model]
    : [
        { ...model, clearedAttention: undefined, submitted: submits.test(data) ? { id, at: model.now } : undefined },
        { kind: "write", id, run, data },
      ]

const onTypingMouse = (model: Model, typing: Typing, mouse: Mouse): Step => {
  const body = selectedPane(model)?.body
  const screen = model.screens.get(typing.id)
  if (body === undefined || screen === undefined) return [model]
  const { modes } = screen
  // A drag that leaves the pane still belongs to the program, which must see the button come up.
  if (!contains(body, mouse) && mouse.action !== "move" && mouse.action !== "release") {
    if (mouse.action !== "press") return [model]
    const [clicked] = onMouse({ ...model, mode: listMode }, mouse)
    const { parts, main } = layoutOf(model)
    // With several panes, a click on another pane moves the keyboard to that pane.
    return enter(clicked, parts && contains(main, mouse) ? "typing" : undefined)
  }
  if (modes.mouse !== "none") {
    const { top, left } = viewportOf(screen, body, true)
    const x = clamp(left + mouse.x - body.x, 0, screen.cols - 1)
    return write(model, typing, mouseReport(modes, mouse, x, clamp(top + mouse.y - body.y, 0, screen.rows - 1)))
  }
  if (modes.alternateScreen && (mouse.action === "wheel-up" || mouse.action === "wheel-down")) {
    // The wheel becomes arrow keys, as it does in a terminal for a pager without mouse support.
    const arrow = `\x1b${modes.applicationCursor ? "O" : "["}${mouse.action === "wheel-up" ? "A" : "B"}`
    return write(model, typing, arrow.repeat(wheelRows))
  }
  return onMouse(model, mouse)
}

/** Everything but the detach key goes to the program, in the form that it asked for. */
export const onTypingInput = (model: Model, typing: Typing, input: Input): Step => {
  if (actionOf("typing", input) === "leave") return [{ ...model, mode: listMode, detachedFrom: "typing" }]
  if (isDirect(input)) return onListInput({ ...model, mode: listMode, detachedFrom: "typing" }, input)
  if (input.kind === "mouse") return onTypingMouse(model, typing, input)
  const isPasteBracket = input.kind === "paste-start" || input.kind === "paste-end"
  return write(model, typing, isPasteBracket && !model.screens.get(typing.id)?.modes.bracketedPaste ? "" : input.raw)
}

/** Nothing but the detach key does anything: no direct key, no paste and no click. */
export const onDiscardedInput = (model: Model, { route }: Discarding, input: Input): Step => [
  actionOf("typing", input) === "leave" ? { ...model, mode: listMode, detachedFrom: route } : model,
]
