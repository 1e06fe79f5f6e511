import { charactersOf, type GridState, type Row, type Run } from "./grid.ts"
import { kittyStack, type Settings } from "./settings.ts"
import { changePen } from "../parser/sgr.ts"
import type { Cell, Link, Modes, ReadOptions, ScreenState } from "../types.ts"

const shown = (run: Run) => run.text || " ".repeat(run.cells)

const withoutTrailingSpaces = (text: string): string => {
  let end = text.length
  while (text.charCodeAt(end - 1) === 0x20) end--
  return text.slice(0, end)
}

/** A row's text, right-trimmed. */
export const textOf = (row: Row): string => withoutTrailingSpaces(row.runs.map(shown).join(""))

/** A row's runs without the trailing blanks that have the default pen. */
const visibleRuns = (row: Row): ReadonlyArray<Run> => {
  const end = row.runs.findLastIndex((run) => run.pen.sgr !== "" || /[^ ]/.test(run.text))
  const last = row.runs[end]
  if (!last || last.pen.sgr !== "") return row.runs.slice(0, end + 1)
  const text = withoutTrailingSpaces(last.text)
  return [...row.runs.slice(0, end), { ...last, text, cells: last.cells - (last.text.length - text.length) }]
}

const ansiOf = (runs: ReadonlyArray<Run>): string => {
  let ansi = ""
  let pen = ""
  for (const run of runs) {
    ansi += changePen(pen, run.pen.sgr) + shown(run)
    pen = run.pen.sgr
  }
  return ansi + changePen(pen, "")
}

const cellsOf = (runs: ReadonlyArray<Run>): Array<Cell> =>
  runs.flatMap((run) =>
    charactersOf(run).map((text) => ({ text: text || " ", width: run.cellWidth, ...run.pen.style })),
  )

const linksOf = (rows: ReadonlyArray<Row>): Array<Link> => {
  const links: Array<{ -readonly [K in keyof Link]: Link[K] }> = []
  rows.forEach(({ runs }, y) => {
    let x = 0
    for (const { pen, cells, cellWidth } of runs) {
      const [last, width] = [links.at(-1), cells * cellWidth]
      if (last?.y === y && last.x + last.width === x && last.url === pen.link) last.width += width
      else if (pen.link !== "") links.push({ x, y, width, url: pen.link })
      x += width
    }
  })
  return links
}

export const modesOf = ({ modes }: GridState, settings: Settings): Modes => ({
  alternateScreen: modes.alternateScreen,
  applicationCursor: modes.applicationCursor,
  applicationKeypad: modes.applicationKeypad,
  bracketedPaste: modes.bracketedPaste,
  focusEvents: modes.focusEvents,
  mouse: modes.mouse,
  mouseEncoding: modes.mouseEncoding,
  kittyKeyboard: kittyStack(settings).at(-1) ?? 0,
  modifyOtherKeys: settings.modifyOtherKeys,
})

const withoutTrailingEmptyRows = <A extends { readonly length: number }>(rows: Array<A>): Array<A> =>
  rows.slice(0, rows.findLastIndex((row) => row.length > 0) + 1)

/** Renders a grid. The scrollback is the main screen's, also while the alternate one shows. */
export const readScreen = (grid: GridState, settings: Settings, options: ReadOptions = {}): ScreenState => {
  const history = options.scrollback ? grid.main.history : 0
  const rows = Array.from({ length: history + grid.rows }, (_, y) =>
    (y < history ? grid.main : grid.page).row(y - history),
  )
  const lines = withoutTrailingEmptyRows(rows.map(textOf))
  const visible = withoutTrailingEmptyRows(rows.map(visibleRuns))
  const links = linksOf(rows)
  return {
    cols: grid.cols,
    rows: grid.rows,
    text: lines.join("\n"),
    ansi: visible.map(ansiOf).join("\n"),
    ...(options.cells ? { cells: visible.map(cellsOf) } : {}),
    ...(links.length > 0 && { links }),
    wrapped: lines.flatMap((_, y) => (y > 0 && rows[y]!.wrapped ? [y] : [])),
    scrollback: history,
    cursor: grid.cursor,
    title: settings.title,
    modes: modesOf(grid, settings),
  }
}
