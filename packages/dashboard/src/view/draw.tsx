import type { Theme } from "@ptyard/core/internal/viewer"
import chalk from "chalk"
import { Box, renderToString } from "ink"
import type { FunctionComponent } from "react"
import type { Rect } from "../model/layout.ts"
import { cut } from "../tty/cells.ts"
import type { Span } from "../tty/painter.ts"
import { Pens, pensOf } from "./theme.tsx"

/** Has Ink lay out and draw a component in a rectangle. Its props must be plain data: they are its key in the cache. */
export type Draw = <Props extends object>(rect: Rect, Component: FunctionComponent<Props>, props: Props) => Array<Span>

/** Several windows' worth of rows and borders. */
const cacheSize = 1500

/**
 * A whole window costs Ink about 8 ms, and one row a twentieth of that. So the chrome is drawn in small pieces, and
 * a piece only when what it shows is new.
 */
export const makeDraw = (color: boolean, theme?: Theme): Draw => {
  const pens = pensOf(color, theme)
  const cache = new Map<string, ReadonlyArray<string>>()
  const names = new Map<unknown, number>()
  return ({ x, y, width, height }, Component, props) => {
    if (width <= 0 || height <= 0) return []
    if (!names.has(Component)) names.set(Component, names.size)
    const key = JSON.stringify([names.get(Component), width, height, props])
    let rows = cache.get(key)
    if (rows === undefined) {
      // Ink's guess at the terminal's colours drops even bold and inverse when CI or NO_COLOR is set.
      const { level } = chalk
      chalk.level = 2
      try {
        const piece = (
          <Pens value={pens}>
            <Box width={width} height={height} flexDirection="column">
              <Component {...props} />
            </Box>
          </Pens>
        )
        rows = renderToString(piece, { columns: width })
          .split("\n")
          .map((row) => cut(row, 0, width))
      } finally {
        chalk.level = level
      }
      if (cache.size >= cacheSize) cache.clear()
      cache.set(key, rows)
    }
    return rows.map((text, index) => ({ x, y: y + index, width, text }))
  }
}
