import headless from "@xterm/headless"
import { type Charsets, type Grid, type GridState, type Page, type CursorState } from "../emulator/grid.ts"
import type { Size } from "../types.ts"
import { xtermWidths } from "../width.ts"
import { penOf, readRow } from "./cells.ts"
import { writeTokens } from "./fast-write.ts"
import type { Core, XtermBuffer } from "./internals.ts"
import { patchEditing, patchLinks, patchPrinting, patchSaving, type SavedCursor } from "./patches.ts"
import { anchorCursor } from "./rewrap.ts"
import { packScrollback } from "./slabs.ts"

/** The designator of each of xterm's character sets, learnt as they are chosen. */
const designators = new Map<object | undefined, string>([[undefined, "B"]])

const charsetsOf = (slots: ReadonlyArray<object | undefined>, active: number): Charsets => ({
  slots: [0, 1, 2, 3].map((slot) => designators.get(slots[slot]) ?? "B"),
  active,
})

const mouseModes = { none: "none", x10: "x10", vt200: "click", drag: "drag", any: "any" } as const
const mouseEncodings = { DEFAULT: "default", SGR: "sgr", SGR_PIXELS: "sgr-pixels" } as const
const cursorStyles = { block: 2, underline: 4, bar: 6 }

/** A grid on xterm. A `plain` one takes no fast path. */
export const makeGrid = (size: Size, scrollbackRows: number, plain: boolean): Grid => {
  const terminal = new headless.Terminal({
    ...size,
    scrollback: scrollbackRows,
    allowProposedApi: true,
    logLevel: "off",
  })
  terminal.unicode.register(xtermWidths)
  terminal.unicode.activeVersion = xtermWidths.version
  // The typings leave out `_core`.
  const core = (terminal as unknown as { readonly _core: Core })._core
  const handler = core._inputHandler
  const charsets = core._charsetService
  const saved = new Map<XtermBuffer, SavedCursor>()

  const scrollback = packScrollback(core)
  patchPrinting(core)
  patchEditing(handler, core, terminal)
  patchSaving(core, saved)
  patchLinks(handler)
  const selectCharset = handler.selectCharset.bind(handler)
  handler.selectCharset = (designation) => {
    selectCharset(designation)
    for (const chosen of charsets._charsets) if (!designators.has(chosen)) designators.set(chosen, designation[1]!)
    return true
  }
  terminal.buffer.onBufferChange(() => {
    for (const buffer of saved.keys()) if (buffer !== core.buffers.normal) saved.delete(buffer)
  })
  terminal.parser.registerEscHandler({ final: "c" }, () => {
    core.coreService.isCursorHidden = false
    terminal.options.convertEol = terminal.options.cursorBlink = false
    return false
  })

  const cursorStateOf = ({ x, y, attributes, charsets, level, origin }: SavedCursor): CursorState => ({
    x,
    y,
    origin,
    pen: penOf(attributes.fg >>> 0, attributes.bg >>> 0, attributes.extended),
    charsets: charsetsOf(charsets, level),
  })

  const pageOf = (buffer: XtermBuffer): Page => {
    const cursorState = saved.get(buffer)
    return {
      history: buffer.ybase,
      row: (y) => readRow(buffer.lines.get(buffer.ybase + y), terminal.cols),
      top: buffer.scrollTop,
      bottom: buffer.scrollBottom,
      get tabs() {
        return Array.from({ length: terminal.cols }, (_, x) => x).filter((x) => x > 0 && buffer.tabs[x])
      },
      saved: cursorState && cursorStateOf(cursorState),
    }
  }

  const state = (): GridState => {
    const { cols, rows, modes, options } = terminal
    const { active, normal } = core.buffers
    const { cursorStyle: shape, cursorBlink } = core.coreService.decPrivateModes
    const { x, y } = active
    return {
      cols,
      rows,
      main: pageOf(normal),
      page: pageOf(active),
      cursorState: cursorStateOf({
        x,
        y,
        attributes: handler._curAttrData,
        charsets: charsets._charsets,
        level: charsets.glevel,
        origin: modes.originMode,
      }),
      cursor: {
        x: Math.min(x, cols - 1),
        y,
        visible: !core.coreService.isCursorHidden,
        shape: shape ?? "default",
        blinking: (shape ? cursorBlink : options.cursorBlink) === true,
      },
      cursorStyle: shape ? cursorStyles[shape] - (cursorBlink ? 1 : 0) : 0,
      modes: {
        alternateScreen: active !== normal,
        applicationCursor: modes.applicationCursorKeysMode,
        applicationKeypad: modes.applicationKeypadMode,
        bracketedPaste: modes.bracketedPasteMode,
        focusEvents: modes.sendFocusMode,
        mouse: mouseModes[modes.mouseTrackingMode],
        mouseEncoding: mouseEncodings[core.coreMouseService.activeEncoding],
        insert: modes.insertMode,
        newLine: options.convertEol === true,
        origin: modes.originMode,
        wrap: modes.wraparoundMode,
        reverseWrap: modes.reverseWraparoundMode,
        blink: options.cursorBlink === true,
        synchronized: modes.synchronizedOutputMode,
      },
      repeatable: handler._parser.precedingJoinState !== 0,
    }
  }

  return {
    state,
    write(data) {
      const bytes = typeof data === "string" ? Buffer.from(data) : data
      if (plain) return handler.parse(bytes)
      scrollback.attach()
      writeTokens(core, bytes)
    },
    resize({ cols, rows }) {
      // xterm moves its own saved row along with the text that it rewraps.
      for (const [buffer, cursorState] of saved) buffer.savedY = buffer.ybase + cursorState.y
      // A line editor, recognised by bracketed paste, redraws its own line, and counts on the rows being where it left
      // them.
      const rewrapsCursorLine = core.buffers.active === core.buffers.normal && !terminal.modes.bracketedPasteMode
      terminal.options.reflowCursorLine = rewrapsCursorLine
      const putBack = rewrapsCursorLine && cols !== terminal.cols && anchorCursor(core)
      scrollback.unpackedFor(() => terminal.resize(cols, rows))
      if (putBack) putBack()
      for (const [buffer, cursorState] of saved)
        cursorState.y = Math.max(0, Math.min(rows - 1, buffer.savedY - buffer.ybase))
      // xterm does not cut the alternate screen's rows, whose hidden ends an edit would then pull in.
      const { alt, normal } = core.buffers
      for (let y = 0; y < alt.lines.length; y++) alt.lines.get(y).resize(cols, alt.getNullCell())
      // xterm's timer for shrinking rows warns on the console when the machine is busy. The emulator's `sleep` frees
      // that memory too.
      for (const buffer of [alt, normal]) buffer._memoryCleanupQueue.clear()
      handler._parser.precedingJoinState = 0
    },
  }
}
