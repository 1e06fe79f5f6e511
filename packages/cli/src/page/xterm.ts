// The terminal itself, with the keys and gestures that a browser's user expects.
import type { Size } from "@ptyard/core"
import { xtermWidths } from "@ptyard/core/internal/browser"
import { FitAddon } from "@xterm/addon-fit"
import { Terminal } from "@xterm/xterm"
import { element, isNarrow } from "./dom.ts"

const maxDimension = 1000
const isApple = /Mac|iPhone|iPad/.test(navigator.platform)

/**
 * Whether a key goes to the program. Tab does, even after the program has ended, or else Tab and Enter would press a
 * button.
 */
const isForProgram = (terminal: Terminal, event: KeyboardEvent): boolean => {
  if (!event.ctrlKey || event.altKey) return true
  const key = event.key.toLowerCase()
  if (key === "c" && (event.shiftKey || (!isApple && terminal.hasSelection()))) {
    event.preventDefault()
    // Unlike `navigator.clipboard`, this works on a page that came by plain HTTP.
    if (event.type === "keydown" && terminal.hasSelection()) document.execCommand("copy")
    terminal.clearSelection()
    return false
  }
  // Ctrl-V is left to the browser, which pastes. Ctrl-\ and Ctrl-Shift-F are left to the page, which leaves the
  // terminal or opens the log.
  return !((key === "v" && !isApple) || key === "\\" || (key === "f" && event.shiftKey))
}

/** A swipe scrolls the history, or turns the wheel for a program that has the whole screen or the mouse. */
const scrollByTouch = (terminal: Terminal, area: HTMLElement) => {
  let lastY = 0
  area.addEventListener(
    "touchstart",
    ({ touches }) => {
      lastY = touches[0]?.clientY ?? 0
    },
    { passive: true },
  )
  area.addEventListener(
    "touchmove",
    ({ touches: [touch, second] }) => {
      if (!touch || second) return
      const rowHeight = area.clientHeight / terminal.rows
      const rows = Math.trunc((lastY - touch.clientY) / rowHeight)
      lastY -= rows * rowHeight
      if (terminal.buffer.active.type === "normal" && terminal.modes.mouseTrackingMode === "none")
        return terminal.scrollLines(rows)
      const { clientX, clientY } = touch
      const notch = { deltaY: Math.sign(rows), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true }
      for (let row = 0; row < Math.abs(rows); row++) area.dispatchEvent(new WheelEvent("wheel", notch))
    },
    { passive: true },
  )
}

export const makeTerminal = (parent: HTMLElement) => {
  const style = getComputedStyle(parent)
  const value = (name: string) => style.getPropertyValue(`--${name}`)
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: value("mono"),
    fontSize: isNarrow.matches ? 12 : 14,
    scrollback: 50_000,
    theme: {
      background: value("ground"),
      foreground: value("text"),
      cursor: value("accent"),
      red: value("bad"),
      green: value("good"),
      yellow: value("busy"),
      blue: "#74a7f5",
      magenta: "#c79bf0",
      cyan: value("accent"),
      brightBlack: "#6c798c",
    },
  })
  const fit = new FitAddon()
  terminal.loadAddon(fit)
  // The session's own screen measures characters by the same table.
  terminal.unicode.register(xtermWidths)
  terminal.unicode.activeVersion = xtermWidths.version
  terminal.open(parent)
  terminal.attachCustomKeyEventHandler((event) => isForProgram(terminal, event))
  const area = parent.querySelector<HTMLElement>(".xterm-screen")
  if (area) scrollByTouch(terminal, area)
  const sizeToFit = (): Size => {
    // The notes take room from the terminal's box, but must not resize the program.
    const { scrollTop } = parent
    element("notes").style.position = "absolute"
    const { cols, rows } = fit.proposeDimensions() ?? terminal
    element("notes").style.position = ""
    parent.scrollTop = scrollTop
    return { cols: Math.min(cols || 80, maxDimension), rows: Math.min(rows || 24, maxDimension) }
  }
  return { terminal, sizeToFit }
}
