import { widthOf } from "../terminal/width.ts"
import { unwrap } from "../wait/screen-text.ts"
import { hasColours, type Ink, inkOf } from "./ink.ts"

/** A screen's text, or a rendered screen, whose wrapped rows are then joined and whose colours are used. */
export type Readable =
  | string
  | {
      readonly text: string
      readonly wrapped?: ReadonlyArray<number>
      readonly cols?: number
      readonly ansi?: string
      readonly scrollback?: number
      readonly modes?: { readonly alternateScreen: boolean }
    }

export interface Line {
  readonly text: string
  readonly ink: Ink
  /** The screen's row that the line starts on; less than 0 in the scrollback. */
  readonly y: number
}

/** What an agent has drawn. */
export interface Page {
  readonly lines: ReadonlyArray<Line>
  /** Whether this is the alternate screen, which has no scrollback. */
  readonly alternate: boolean
}

export const pageOf = (screen: Readable): Page => {
  const given = typeof screen === "string" ? { text: screen } : screen
  const { text, wrapped = [], cols = 0, ansi = "", scrollback = 0 } = given
  const alternate = given.modes?.alternateScreen ?? false
  const painted = hasColours(ansi) ? ansi.split("\n") : undefined
  const continues = new Set(wrapped)
  let row = -1
  const lines = unwrap({ text, wrapped, cols })
    .replace(/^\ufeff/, "")
    .replaceAll("\u00a0", " ")
    .trimEnd()
    .split("\n")
    .map((line): Line => {
      do row++
      while (continues.has(row))
      return { text: line, ink: painted ? inkOf(painted[row] ?? "") : "none", y: row - scrollback }
    })
  // The scrollback is the main screen's, and holds whatever ran before the agent.
  return { lines: alternate ? lines.filter(({ y }) => y >= 0) : lines, alternate }
}

export const textOf = (lines: ReadonlyArray<Line>): string => lines.map(({ text }) => text).join("\n")

/** The part of a page that is left of a column. */
export const leftOf = (page: Page, cols: number): Page => {
  const cut = (text: string) => {
    let [end, width, previous] = [0, 0, 0]
    for (const character of text) {
      const code = character.codePointAt(0)!
      width += widthOf(code, previous)
      if (width > cols) break
      previous = code
      end += character.length
    }
    return text.slice(0, end).trimEnd()
  }
  const lines = page.lines.map((line) => ({ ...line, text: cut(line.text) }))
  return { ...page, lines: lines.slice(0, lines.findLastIndex(({ text }) => text !== "") + 1) }
}
