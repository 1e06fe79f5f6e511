import {
  charactersOf,
  type Charsets,
  defaultPen,
  type GridState,
  type Page,
  type Pen,
  type CursorState,
  type Row,
} from "./grid.ts"
import { pushKitty, type Settings } from "./settings.ts"
import { linkTo } from "../parser/links.ts"
import { changePen } from "../parser/sgr.ts"

const CSI = "\x1b["
const ascii: Charsets = { slots: ["B", "B", "B", "B"], active: 0 }
const shifts = ["\x0f", "\x0e", "\x1bn", "\x1bo"]
const mouseModes = { none: 0, x10: 9, click: 1000, drag: 1002, any: 1003 }
const mouseEncodings = { default: 0, sgr: 1006, "sgr-pixels": 1016 }

/** Writes to a terminal that starts out fresh, and remembers its pen and character sets. */
const makePainter = () => {
  const parts: Array<string> = []
  let pen = defaultPen
  let charsets = ascii
  const write = (bytes: string) => {
    parts.push(bytes)
  }
  return {
    write,
    moveTo: (x: number, y: number) => write(`${CSI}${y + 1};${x + 1}H`),
    usePen(next: Pen) {
      // Terminals differ on whether a plain reset of the pen ends guarding.
      const guard = next.guarded || pen.guarded ? `${CSI}${next.guarded ? 1 : 0}"q` : ""
      write(changePen(pen.sgr, next.sgr) + guard + (next.link === pen.link ? "" : linkTo(next.link)))
      pen = next
    },
    useCharsets(next: Charsets) {
      next.slots.forEach((set, slot) => {
        if (set !== charsets.slots[slot]) write(`\x1b${"()*+"[slot]}${set}`)
      })
      if (next.active !== charsets.active) write(shifts[next.active]!)
      charsets = next
    },
    done: () => parts.join(""),
  }
}
type Painter = ReturnType<typeof makePainter>

/** Paints a row from its first column. Empty cells stay empty, so that a later resize rewraps the same text. */
const paintRow = (painter: Painter, { runs, wrapped }: Row) => {
  runs.forEach((run, index) => {
    // Wrapping onto a row may have scrolled it in with the pen's background, so there even default cells are erased.
    const erases = run.text === "" && (wrapped || run.pen.sgr !== "")
    if (run.text !== "" || erases) painter.usePen(run.pen)
    if (erases) painter.write(`${CSI}${run.cells}X`)
    painter.write(run.text || (index < runs.length - 1 ? `${CSI}${run.cells}C` : ""))
    // Any sequence keeps the next cell from being joined to this one.
    if (run.text.endsWith("\u200d")) painter.write(`${CSI}${run.pen.guarded ? 1 : 0}"q`)
  })
}

/** Goes from the end of a painted row to the start of the next by wrapping, which is the only way to join them. */
const wrapOnto = (painter: Painter, above: Row, row: Row, grid: GridState) => {
  const last = above.runs.at(-1)!
  if (last.text !== "") return painter.write(row.runs[0]!.text === "" ? " \r" : "")
  painter.usePen(last.pen)
  painter.write(`${CSI}${grid.cols}G  `)
  painter.write(grid.rows > 1 ? `${CSI}A${CSI}${grid.cols}G${CSI}X${CSI}B\r` : "\r")
}

/** Paints from the top left downwards, so that history scrolls into the terminal's own. */
const paintPage = (painter: Painter, page: Page, history: number, grid: GridState) => {
  const rows = Array.from({ length: history + grid.rows }, (_, y) => page.row(y - history))
  const isUsed = (row: Row) => row.wrapped || row.runs.some((run) => run.text !== "" || run.pen.sgr !== "")
  if (history === 0) rows.length = rows.findLastIndex(isUsed) + 1
  rows.forEach((row, y) => {
    const above = rows[y - 1]
    if (above && row.wrapped) wrapOnto(painter, above, row, grid)
    else if (above) {
      painter.usePen(defaultPen)
      painter.write("\r\n")
    } else if (row.wrapped && grid.rows > 1) painter.write(`${CSI}${grid.cols}G  ${CSI}H${CSI}M`)
    paintRow(painter, row)
  })
}

const setTabs = (painter: Painter, tabs: ReadonlyArray<number>) =>
  painter.write(`${CSI}3g${tabs.map((x) => `${CSI}${x + 1}G\x1bH`).join("")}`)

const hasDefaultTabs = ({ tabs }: Page, cols: number) =>
  tabs.length === Math.floor((cols - 1) / 8) && tabs.every((x) => x % 8 === 0)

const hasRegion = (page: Page, grid: GridState) => page.top > 0 || page.bottom < grid.rows - 1

/** Sets a cursor state, and saves it with the sequence `save`. `top` is the first row of the scroll region in force. */
const saveCursorState = (painter: Painter, cursorState: CursorState, save: string, top: number) => {
  if (cursorState.origin) painter.write(`${CSI}?6h`)
  painter.moveTo(cursorState.x, Math.max(0, cursorState.y - (cursorState.origin ? top : 0)))
  painter.usePen(cursorState.pen)
  painter.useCharsets(cursorState.charsets)
  painter.write(cursorState.origin ? `${save}${CSI}?6l` : save)
}

const setRegion = (painter: Painter, page: Page) => painter.write(`${CSI}${page.top + 1};${page.bottom + 1}r`)

/** The character that ends just before column `end`. */
const characterBefore = (row: Row, end: number) => {
  let x = 0
  for (const run of row.runs) {
    for (const text of charactersOf(run)) {
      x += run.cellWidth
      if (x === end) return { text, width: run.cellWidth, pen: run.pen }
    }
  }
  return undefined
}

/**
 * Puts the cursor in place. No sequence makes a wrap pending or a character repeatable, so for those states the
 * character before the cursor is printed again.
 */
const placeCursor = (painter: Painter, grid: GridState) => {
  const { cursorState, page, modes } = grid
  const y = cursorState.y - (modes.origin ? page.top : 0)
  const last =
    grid.repeatable || cursorState.x >= grid.cols ? characterBefore(page.row(cursorState.y), cursorState.x) : undefined
  if (last) {
    painter.moveTo(cursorState.x - last.width, y)
    if (modes.insert) painter.write(`${CSI}${last.width}P`)
    painter.usePen(grid.repeatable ? cursorState.pen : last.pen)
    if (grid.repeatable) painter.useCharsets(cursorState.charsets)
    painter.write(last.text || " ")
    if (!grid.repeatable) painter.write(`${CSI}?7${modes.wrap ? "h" : "l"}`)
  } else painter.moveTo(cursorState.x, y)
  if (!last || !grid.repeatable) painter.usePen(cursorState.pen)
  painter.useCharsets(cursorState.charsets)
}

const setModes = (painter: Painter, { modes, cursor, cursorStyle }: GridState) => {
  const on = [
    modes.applicationCursor && 1,
    modes.origin && 6,
    modes.blink && 12,
    modes.reverseWrap && 45,
    mouseModes[modes.mouse],
    mouseEncodings[modes.mouseEncoding],
    modes.focusEvents && 1004,
    modes.bracketedPaste && 2004,
    modes.synchronized && 2026,
  ]
  for (const mode of on) if (mode) painter.write(`${CSI}?${mode}h`)
  if (!modes.wrap) painter.write(`${CSI}?7l`)
  if (!cursor.visible) painter.write(`${CSI}?25l`)
  if (modes.insert) painter.write(`${CSI}4h`)
  if (modes.newLine) painter.write(`${CSI}20h`)
  if (modes.applicationKeypad) painter.write("\x1b=")
  if (cursorStyle) painter.write(`${CSI}${cursorStyle} q`)
}

/**
 * The bytes that rebuild a grid and its settings on a cleared terminal with the cursor at home. They reset nothing
 * and clear no scrollback, because that terminal may be the user's own.
 */
export const snapshotOf = (grid: GridState, settings: Settings, history: number): string => {
  const painter = makePainter()
  const { main, page } = grid
  const plain = () => {
    painter.usePen(defaultPen)
    painter.useCharsets(ascii)
  }

  for (const title of settings.titleStack) painter.write(`${title && `\x1b]2;${title}\x07`}${CSI}22;2t`)
  if (settings.title || settings.titleStack.some(Boolean)) painter.write(`\x1b]2;${settings.title}\x07`)
  for (const [key, spec] of settings.colors) painter.write(`\x1b]${key};${spec}\x1b\\`)
  for (const mode of settings.modes) painter.write(`${CSI}?${mode}h`)
  if (settings.modifyOtherKeys) painter.write(`${CSI}>4;${settings.modifyOtherKeys}m`)
  const [mainFlags, alternateFlags] = settings.kitty.map(pushKitty)
  painter.write(mainFlags!)
  if (alternateFlags && !grid.modes.alternateScreen) painter.write(`${CSI}?47h${alternateFlags}${CSI}?47l`)

  paintPage(painter, main, Math.max(0, Math.min(history, main.history)), grid)
  if (!hasDefaultTabs(main, grid.cols)) setTabs(painter, main.tabs)
  if (hasRegion(main, grid)) setRegion(painter, main)

  if (grid.modes.alternateScreen) {
    const saved = main.saved ?? { x: 0, y: 0, origin: false, pen: defaultPen, charsets: ascii }
    saveCursorState(painter, saved, `${CSI}?1049h`, main.top)
    plain()
    painter.write(`${hasRegion(main, grid) ? `${CSI}r` : ""}${CSI}H${CSI}J${alternateFlags}`)
    paintPage(painter, page, 0, grid)
    if (!hasDefaultTabs(page, grid.cols)) setTabs(painter, page.tabs)
    if (hasRegion(page, grid)) setRegion(painter, page)
  }
  if (page.saved) saveCursorState(painter, page.saved, "\x1b7", page.top)
  plain()
  setModes(painter, grid)
  placeCursor(painter, grid)
  return painter.done()
}
