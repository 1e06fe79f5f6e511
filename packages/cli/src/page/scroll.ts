// Which of a terminal's rows are in sight.
import type { Terminal } from "@xterm/xterm"

/** Keeps a person's place in the history across a snapshot, which replaces all rows. */
export const makeScrollKeeper = (terminal: Terminal) => {
  /** The rows that were in sight, and how far above the screen they began. */
  let saved: { readonly rows: ReadonlyArray<string>; readonly depth: number } | undefined
  const textAt = (y: number) => terminal.buffer.active.getLine(y)?.translateToString(true) ?? ""

  return {
    save: (): void => {
      const { viewportY, baseY } = terminal.buffer.active
      const depth = baseY - viewportY
      // The rows of the screen itself may change, so only those of the history can mark a place.
      const rows = Array.from({ length: Math.min(depth, terminal.rows) }, (_, index) => textAt(viewportY + index))
      if (depth > 0) saved = { rows, depth }
    },
    /** New output can only have moved the rows further up. If they are gone, the oldest rows are the nearest. */
    restore: (): void => {
      if (!saved) return
      const { rows, depth } = saved
      let y = terminal.buffer.active.baseY - depth
      while (y > 0 && !rows.every((text, index) => text === textAt(y + index))) y--
      terminal.scrollToLine(Math.max(0, y))
      saved = undefined
    },
    forget: (): void => {
      saved = undefined
    },
  }
}

/**
 * A terminal is taller than its `box` while notes are shown, or if another client has set its size. This scrolls the box
 * to the cursor's row whenever that moves, and gives a function that does so at once.
 */
export const keepCursorInSight = (terminal: Terminal, box: HTMLElement): (() => void) => {
  const reveal = () => {
    const rowHeight = (box.querySelector(".xterm-screen")?.clientHeight ?? 0) / terminal.rows
    const top = terminal.buffer.active.cursorY * rowHeight
    box.scrollTop = Math.min(top, Math.max(box.scrollTop, Math.ceil(top + rowHeight - box.clientHeight)))
  }
  let revealed = ""
  terminal.onRender(() => {
    const place = `${terminal.buffer.active.cursorY} of ${terminal.rows}`
    if (place !== revealed) reveal()
    revealed = place
  })
  return reveal
}
