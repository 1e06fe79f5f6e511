import type { GridState } from "./grid.ts"
import { textOf } from "./read.ts"
import { makeModeTracker } from "../viewer/mode-tracker.ts"
import { type Settings, shortText } from "./settings.ts"
import { snapshotOf } from "./snapshot.ts"

/** The bytes that bring a terminal in this state back to the main screen and the default modes. */
export const restoreDefaultModes = (grid: GridState, settings: Settings): string => {
  const tracker = makeModeTracker()
  tracker.push(Buffer.from(snapshotOf(grid, settings, 0)))
  return tracker.restore()
}

/** A rule across the whole screen would wrap as soon as that is narrowed. */
const ruleCols = 32

/** The bytes that print `label` in a rule, below the cursor and all text, and leave the cursor under it. */
export const restartRule = (grid: GridState, label: string): string => {
  let last = grid.rows - 1
  while (last >= grid.cursor.y && textOf(grid.page.row(last)) === "") last--
  const below = "\n".repeat(last + 1 - grid.cursor.y)
  // The dashes come first and the label over them, so its width need not be known.
  const rule = `\x1b[?7l${"─".repeat(Math.min(grid.cols, ruleCols))}\r── ${shortText(label)} \x1b[?7h`
  return `\r${below}\x1b[0;2m${rule}\x1b[0m\r\n`
}
