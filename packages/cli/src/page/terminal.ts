import type { Info, Size } from "@ptyard/core"
import { element, showText } from "./dom.ts"
import { holdOf, setHold } from "./holds.ts"
import { openLink } from "./link.ts"
import { keepCursorInSight, makeScrollKeeper } from "./scroll.ts"
import { makeTerminal } from "./xterm.ts"

/** Whether `text` is a focus or mouse report, which a terminal sends without a key being pressed. */
const isReport = (text: string) => /^\x1b\[(?:[IO]$|[<M])/.test(text)

const arrows: Record<string, string> = { Up: "A", Down: "B", Right: "C", Left: "D" }
const keys: Record<string, string> = { Esc: "\x1b", Tab: "\t", "S-Tab": "\x1b[Z", Enter: "\r", "C-c": "\x03" }

/**
 * A snapshot has this many rows of scrollback unless the settings say otherwise. If the terminal has as many, older
 * output may be missing.
 */
const usualScrollback = 1000

/**
 * Shows one session in `parent`. The terminal has the session's size. The session is given the window's size on attach,
 * resize and typing.
 */
export const attach = (parent: HTMLElement, first: Info) => {
  const { terminal, sizeToFit } = makeTerminal(parent)
  let info = first
  /** The run that the socket was opened for. */
  let { run } = first
  /** The person has typed since they last came to this terminal, and so may be in the middle of a line. */
  let hasTyped = false
  let connectionError = ""
  const scroll = makeScrollKeeper(terminal)
  const revealCursor = keepCursorInSight(terminal, parent)

  const isControlOn = () => element("control").ariaPressed === "true"
  const setControl = (on: boolean) => {
    element("control").ariaPressed = `${on}`
  }

  const render = () => {
    const isRunning = info.status === "running"
    terminal.options.reflowCursorLine = !isRunning
    terminal.options.disableStdin = !isRunning
    element("held").hidden = holdOf(first.id) === undefined
    showText("held-reason", holdOf(first.id) ?? "")
    element<HTMLButtonElement>("resume").disabled = connectionError !== ""
    showText("trouble", connectionError && `Not connected: ${connectionError}. Typing is off.`)
    showText("ended", isRunning ? "" : "The program is not running, so it takes no typing.")
  }
  const offerLog = () => {
    const { viewportY, baseY } = terminal.buffer.active
    element("older").hidden = viewportY > 0 || baseY < usualScrollback - terminal.rows
  }
  const hold = () => setHold(first.id, "some of your keys may not have arrived")
  element("resume").onclick = () => {
    hasTyped = false
    setHold(first.id, undefined)
    terminal.focus()
  }

  /** Resizes the terminal in order with the output, which xterm.js draws later than it arrives. */
  const resize = ({ cols, rows }: Size) => terminal.write("", () => terminal.resize(cols, rows))
  const followRun = () => {
    if (info.run === run) return
    if (link.reopen()) run = info.run
  }
  /** An ended program cannot draw itself again, so its text is wrapped to the window. */
  const fit = () => {
    if (info.status === "running") link.tellSize()
    else resize(sizeToFit())
    revealCursor()
  }

  const link = openLink(first.id, {
    size: sizeToFit,
    onScreen: (size) => {
      terminal.write("", scroll.save)
      // In xterm.js, a reset leaves a hidden cursor hidden.
      terminal.write("\x18\x1bc\x1b[?25h")
      resize(size)
    },
    onScreenEnd: () => terminal.write("", scroll.restore),
    onOutput: (text, drawn) => terminal.write(text, drawn),
    onConnectionError: (why) => {
      connectionError = why
      render()
    },
    onInputUncertain: hold,
    // The event of the next run may have come before the end of this one.
    onOver: () => {
      resize(sizeToFit())
      followRun()
    },
  })

  const type = (text: string, bytes: Uint8Array<ArrayBuffer>) => {
    if (!isReport(text)) {
      hasTyped = true
      scroll.forget()
    }
    if (holdOf(first.id) === undefined && !link.type(bytes) && !isReport(text)) hold()
  }
  terminal.onData((given) => {
    const isLetter = isControlOn() && /^[ @-~]$/.test(given)
    const text = isLetter ? String.fromCharCode(given.charCodeAt(0) & 0x1f) : given
    if (!isReport(text)) setControl(false)
    type(text, new TextEncoder().encode(text))
  })
  terminal.onBinary((text) =>
    type(
      text,
      Uint8Array.from(text, (character) => character.charCodeAt(0)),
    ),
  )
  // Between two runs, keys make no data.
  terminal.onKey(() => {
    hasTyped = true
  })
  // Not `onScroll`, which fires for every line of a flood.
  terminal.onRender(offerLog)
  const observer = new ResizeObserver(fit)
  observer.observe(parent, { box: "border-box" })
  setControl(false)
  render()

  return {
    id: first.id,
    focus: () => terminal.focus(),
    /** The person has pressed a button, so no line is under way. */
    endLine: () => {
      hasTyped = false
    },
    /** Sends the key that an on-screen button stands for. */
    press: (name: string) => {
      if (name === "Ctrl") {
        setControl(!isControlOn())
        return terminal.focus()
      }
      terminal.input(keys[name] ?? `\x1b${terminal.modes.applicationCursorKeysMode ? "O" : "["}${arrows[name]}`)
    },
    update: (next: Info) => {
      const before = info
      info = next
      if (next.run !== before.run && hasTyped) setHold(first.id, "the program was restarted")
      if (next.cols !== before.cols || next.rows !== before.rows) resize(next)
      if (next.status !== before.status) resize(next.status === "running" ? next : sizeToFit())
      followRun()
      render()
    },
    close: () => {
      link.close()
      observer.disconnect()
      terminal.dispose()
      for (const id of ["held", "trouble", "ended", "older"]) element(id).hidden = true
    },
  }
}
