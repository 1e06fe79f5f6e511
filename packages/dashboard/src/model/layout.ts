import type { Info, ScreenState, Size } from "@ptyard/core"
import { maxDimension } from "@ptyard/core/internal/terminal"
import { printable } from "@ptyard/core/internal/text"
import type { Split } from "@ptyard/core/internal/viewer"
import { widthOf, wrap } from "../tty/cells.ts"
import { attentionOf, describe, listed, outageOf } from "./list.ts"
import { clamp, type Model, sessionOf } from "./model.ts"
import { fitsIn, hasColumns, layOutSplit, shownSplit, type SplitBox } from "./split.ts"
import { hasSeveralWorkspaces, sessionsInView } from "./workspaces.ts"

export interface Rect {
  readonly x: number
  readonly y: number
  readonly width: number
  readonly height: number
}

/** A session's box. The banner takes rows from `body`, but the session is fitted to the whole inside of `box`. */
export interface Pane {
  readonly info: Info
  readonly box: Rect
  readonly banner: ReadonlyArray<string>
  readonly body: Rect
}

interface Layout {
  /** The row of workspaces, if there are several. */
  readonly bar: Rect | undefined
  readonly list: Rect | undefined
  /** The area that is left beside the list and above the hints. */
  readonly main: Rect
  readonly panes: ReadonlyArray<Pane>
  /** How many panes lie side by side. */
  readonly columns: number
  /** Every node of the split with its box. Absent unless the split is shown. */
  readonly parts?: ReadonlyArray<SplitBox>
}

/** Below this the dashboard only asks for a larger window. */
export const minWindow: Size = { cols: 30, rows: 7 }
export const isTooSmall = ({ cols, rows }: Size): boolean => cols < minWindow.cols || rows < minWindow.rows
const minTile: Size = { cols: 38, rows: 7 }
const maxTilesAcross = 4

export const inside = ({ x, y, width, height }: Rect): Rect => ({
  x: x + 1,
  y: y + 1,
  width: width - 2,
  height: height - 2,
})

export const contains = ({ x, y, width, height }: Rect, at: { x: number; y: number }): boolean =>
  at.x >= x && at.x < x + width && at.y >= y && at.y < y + height

export const formatSize = ({ cols, rows }: Size): string => `${cols}x${rows}`

/** The nearest size that a session can have. */
export const nearestSize = ({ cols, rows }: Size): Size => ({
  cols: clamp(cols, 2, maxDimension),
  rows: clamp(rows, 1, maxDimension),
})

/** The size of a session that fills a box. */
export const sizeIn = (box: Rect): Size => nearestSize({ cols: box.width - 2, rows: box.height - 2 })

const roomyCols = 112

/** From `roomyCols` on, the pane has the 80 that most programs expect, and the list grows with what is left. */
const listWidth = (cols: number) =>
  cols < roomyCols ? clamp(Math.floor(cols * 0.35), 14, 30) : Math.min(cols - 82, 52)

const statesWithBanner = new Set(["waiting", "starting", "backoff", "failed", "blocked"])

const bannerOf = (model: Model, info: Info, { width, height }: Rect): Array<string> => {
  // A person who types into a program reads its question there.
  const isTypedInto = model.mode.kind === "typing" && model.mode.id === info.id
  const attention = isTypedInto ? undefined : attentionOf(model, info)
  const evidence = attention === undefined || attention.evidence === info.handOver ? "" : describe(attention)
  const notes = [
    // A person who has been asked to act must see for what, whatever else the pane's edges say.
    info.handOver ?? undefined,
    model.connectionError === undefined ? outageOf(model, info) : undefined,
    info.id === model.settings.ownId ? "This dashboard runs in this session." : undefined,
    // The attention's evidence is shown on the pane's bottom edge, and in the banner too if it does not fit there.
    statesWithBanner.has(info.state ?? "") ? info.why : widthOf(evidence) > width - 4 ? evidence : undefined,
    info.survivors.length > 0 ? `Outlived SIGKILL: ${info.survivors.join(", ")}` : undefined,
    info.status === "exited" && info.killed?.length
      ? `Killed when the grace period ran out: ${info.killed.join(", ")}`
      : undefined,
    info.logError === null ? undefined : `The log is not being written: ${info.logError}`,
  ]
  return notes.flatMap((note) => (note ? wrap(printable(note), width - 2) : [])).slice(0, Math.floor(height / 2))
}

const paneOf = (model: Model, info: Info, box: Rect): Pane => {
  const room = inside(box)
  const banner = bannerOf(model, info, room)
  return { info, box, banner, body: { ...room, y: room.y + banner.length, height: room.height - banner.length } }
}

/** The start and length of part `index`, when a length is divided into `count` equal parts. */
const equalPart = (start: number, length: number, index: number, count: number) => {
  const edge = (at: number) => start + Math.round((length * at) / count)
  return [edge(index), edge(index + 1) - edge(index)] as const
}

/**
 * The page of the grid that holds the selected session. The tiles of a short last row are widened, so no gap is left.
 */
const tiles = (model: Model, main: Rect) => {
  const all = listed(model)
  const across = clamp(Math.floor(main.width / minTile.cols), 1, maxTilesAcross)
  const down = clamp(Math.floor(main.height / minTile.rows), 1, maxTilesAcross)
  const page = Math.floor(
    Math.max(
      0,
      all.findIndex(({ id }) => id === model.selected),
    ) /
      (across * down),
  )
  const shown = all.slice(page * across * down, (page + 1) * across * down)
  const columns = clamp(Math.max(Math.round(Math.sqrt(shown.length) + 0.2), Math.ceil(shown.length / down)), 1, across)
  const panes = shown.map((info, index) => {
    const row = Math.floor(index / columns)
    const [x, width] = equalPart(main.x, main.width, index % columns, Math.min(columns, shown.length - row * columns))
    const [y, height] = equalPart(main.y, main.height, row, Math.ceil(shown.length / columns))
    return paneOf(model, info, { x, y, width, height })
  })
  return { panes, columns }
}

/** In a narrow window, the list makes way for panes side by side. */
export const makesWayFor = ({ window }: Model, split: Split | undefined): boolean =>
  window.cols < roomyCols && hasColumns(split)

/** Whether the list is hidden, by the person or for want of room. */
export const isListHidden = (model: Model): boolean =>
  model.hidesList ?? (!model.grid && makesWayFor(model, shownSplit(model)))

/** The bar, the list and the area for panes. A dashboard with nothing to list has no list. */
export const areasOf = (model: Model, isEmpty: boolean): Pick<Layout, "bar" | "list" | "main"> => {
  const { cols, rows } = model.window
  const hidden =
    isEmpty || model.zoom || ((isListHidden(model) || (model.grid && cols < 160)) && model.mode.kind !== "filter")
  const bar = hasSeveralWorkspaces(model) ? { x: 0, y: 0, width: cols, height: 1 } : undefined
  const [x, y] = [hidden ? 0 : listWidth(cols), bar ? 1 : 0]
  const height = rows - 1 - y
  return { bar, list: hidden ? undefined : { x: 0, y, width: x, height }, main: { x, y, width: cols - x, height } }
}

export const layoutOf = (model: Model): Layout => {
  const areas = areasOf(model, sessionsInView(model).length === 0 && model.hosts.length === 0)
  const { main } = areas
  const info = sessionOf(model, model.selected)
  if (info === undefined || isTooSmall(model.window)) return { ...areas, panes: [], columns: 1 }
  if (model.grid && !model.zoom) return { ...areas, ...tiles(model, main) }
  const split = model.zoom ? undefined : shownSplit(model)
  // If the window has become too small for all the panes, only the focused pane shows.
  if (!split || !fitsIn(split, main)) return { ...areas, panes: [paneOf(model, info, main)], columns: 1 }
  const parts = layOutSplit(split, main)
  const panes = parts.flatMap(({ split: part, box }) => {
    const shown = "id" in part ? sessionOf(model, part.id) : undefined
    return shown ? paneOf(model, shown, box) : []
  })
  return { ...areas, panes, columns: 1, parts }
}

export const selectedPane = (model: Model): Pane | undefined =>
  layoutOf(model).panes.find(({ info }) => info.id === model.selected)

/**
 * The cell of a screen that shows at the top left of a smaller pane. The pane shows the last rows in use, but always
 * includes the cursor's row. Columns follow the cursor only while the person is typing, since the start of a line says
 * most.
 */
export const viewportOf = (screen: ScreenState, body: Rect, typing: boolean): { top: number; left: number } => {
  const { cursor } = screen
  const used = Math.max(screen.text.split("\n").length - screen.scrollback, cursor.y + 1)
  // A full-screen program that shows no cursor, such as top, is read from its first row.
  const keep = cursor.visible ? cursor.y : screen.modes.alternateScreen ? 0 : Infinity
  const top = Math.max(0, Math.min(used - body.height, keep))
  const left = typing && cursor.visible ? clamp(cursor.x + 4 - body.width, 0, screen.cols - body.width) : 0
  return { top, left }
}

/** The width of the widest row, in columns. */
export const widest = (rows: ReadonlyArray<string>): number => Math.max(0, ...rows.map(widthOf))

/** A box in the middle of the window, above the hints. */
export const centred = ({ cols, rows }: Size, wanted: { width: number; height: number }): Rect => {
  const width = Math.min(wanted.width, cols)
  const height = Math.min(wanted.height, rows - 1)
  return { x: Math.floor((cols - width) / 2), y: Math.floor((rows - 1 - height) * 0.4), width, height }
}

/** The width of one column of the help. */
export const helpColumn = 48

/** The help's box and how its lines are dealt into columns; only what the window cannot hold at once scrolls. */
export const helpLayout = (window: Size, lines: number) => {
  const columns = clamp(Math.floor((window.cols - 4) / helpColumn), 1, 3)
  const length = Math.ceil(lines / columns)
  const box = centred(window, { width: columns * helpColumn + 4, height: length + 2 })
  return { box, columns, length, lastTop: Math.max(0, length - inside(box).height) }
}

/** The box of the hits in the logs. */
export const resultsBox = (window: Size): Rect => centred(window, { width: 140, height: 32 })
