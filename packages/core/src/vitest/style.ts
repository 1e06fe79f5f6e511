// Colours and attributes, as tests name them and as failures and snapshots show them.
import { framed } from "../promise/framed.ts"
import { paletteColor } from "../terminal/palette.ts"
import { render } from "../terminal/render.ts"
import type { Cell, Color, ScreenState } from "../terminal/types.ts"
import { didYouMean } from "../text/nearest.ts"

const hues = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"] as const
const colorNames: ReadonlyArray<string> = [...hues, ...hues.map((hue) => `${hue}Bright`)]
const aliases = new Map([
  ["gray", 8],
  ["grey", 8],
])
const flags = [
  "bold",
  "dim",
  "italic",
  "underline",
  "blink",
  "inverse",
  "invisible",
  "strikethrough",
  "overline",
] as const
const keys = ["fg", "bg", ...flags] as const
type Key = (typeof keys)[number]

/** The parts of a style that show on a space. */
const shownOnBlanks: ReadonlyArray<Key> = ["bg", "underline", "inverse", "strikethrough", "overline"]

/** A colour's name, its number in the palette of 256, or `#rrggbb`. `default` is the terminal's own colour. */
export type StyleColor =
  | `${(typeof hues)[number]}${"" | "Bright"}`
  | "gray"
  | "grey"
  | "default"
  | `#${string}`
  | number

/** What `toHaveStyle` checks. What is left out may be anything. */
export interface Style extends Omit<Cell, "text" | "width" | "fg" | "bg"> {
  readonly fg?: StyleColor
  readonly bg?: StyleColor
}

/** The first 16 colours depend on the terminal's theme, so they are compared by name. The others have fixed values. */
const comparable = (color: Color | undefined) =>
  typeof color === "number" ? (colorNames[color] ?? paletteColor(color)) : (color ?? "default")

const parseColor = (color: unknown): string => {
  if (typeof color === "number" && Number.isInteger(color) && color >= 0 && color <= 255) return comparable(color)
  const text = String(color)
  if (text === "default" || colorNames.includes(text) || aliases.has(text)) return comparable(aliases.get(text) ?? text)
  if (/^#[\da-f]{6}$/i.test(text)) return text.toLowerCase()
  if (/^#[\da-f]{3}$/i.test(text)) return text.toLowerCase().replace(/\w/g, "$&$&")
  throw new TypeError(`"${text}" is no colour's name, number from 0 to 255, or #rrggbb${didYouMean(text, colorNames)}`)
}

/** Checks a style as a test wrote it, and gives a function that says whether all the cells of a text have that style. */
export const styleChecker = (style: Style): ((cells: ReadonlyArray<Cell>) => boolean) => {
  const given = Object.entries(style ?? {}).filter(([, value]) => value !== undefined)
  if (given.length === 0) throw new TypeError('toHaveStyle takes a style, such as { fg: "red", bold: true }')
  const checks = given.map(([name, value]) => {
    const key = keys.find((each) => each === name)
    if (!key) throw new TypeError(`a style has no "${name}", only ${keys.join(", ")}`)
    const isColor = key === "fg" || key === "bg"
    if (!isColor && typeof value !== "boolean") throw new TypeError(`a style's "${key}" is true or false`)
    const wanted = isColor ? parseColor(value) : value
    const has = (cell: Cell) => (isColor ? comparable(cell[key]) : (cell[key] ?? false)) === wanted
    return (cells: ReadonlyArray<Cell>) => {
      // Programs often skip over the spaces between words, which leaves those cells without the words' style.
      const drawn = cells.filter((cell) => cell.text !== " ")
      return (shownOnBlanks.includes(key) || drawn.length === 0 ? cells : drawn).every(has)
    }
  })
  return (cells) => checks.every((check) => check(cells))
}

/** A cell's style in words, such as `red on blue bold`; empty for the default style. */
export const describeStyle = (cell: Cell): string => {
  const name = (color: Color) => (typeof color === "number" ? (colorNames[color] ?? `color ${color}`) : color)
  return [
    ...(cell.fg === undefined ? [] : [name(cell.fg)]),
    ...(cell.bg === undefined ? [] : [`on ${name(cell.bg)}`]),
    ...flags.filter((flag) => cell[flag]),
  ].join(" ")
}

/** The lines that go under a row in a snapshot: one for each stretch of styled cells, with carets at its columns. */
const styleLines = (row: ReadonlyArray<Cell>): Array<string> => {
  const stretches: Array<{ readonly style: string; readonly start: number; end: number }> = []
  let x = 0
  for (const cell of row) {
    const start = x
    x += cell.width
    const showsOnBlanks = shownOnBlanks.some((key) => cell[key] !== undefined)
    // A space that shows no style looks the same whatever style it has, so it must not change the snapshot.
    if (cell.text === " " && !showsOnBlanks) continue
    const [style, last] = [describeStyle(cell), stretches.at(-1)]
    if (last?.style === style && (last.end === start || !showsOnBlanks)) last.end = x
    else stretches.push({ style, start, end: x })
  }
  return stretches
    .filter(({ style }) => style !== "")
    .map(({ style, start, end }) => `· ${" ".repeat(start)}${"^".repeat(end - start)} ${style}`)
}

/** A screen whose snapshot has its colours and attributes. */
export interface ColoredScreen {
  readonly coloredScreen: ScreenState
}

/** Makes a screen's snapshot hold its colours and attributes, each named under the text that has it. */
export const withColors = (screen: ScreenState): ColoredScreen => {
  if (typeof screen?.ansi !== "string") throw new TypeError("withColors takes a screen, such as `await app.screen()`")
  return { coloredScreen: screen }
}

/** The snapshot of `withColors`. */
export const printColored = ({ coloredScreen: { ansi, cols, rows, scrollback } }: ColoredScreen): string => {
  const { cells = [] } = render(ansi.replaceAll("\n", "\r\n"), { cols, rows: rows + scrollback }, { cells: true })
  const text = cells.map((row) => row.map((cell) => cell.text).join("")).join("\n")
  // The frame's first line is its title, so each row is one line further down.
  return framed(text, `${cols}x${rows}`)
    .split("\n")
    .flatMap((line, index) => [line, ...styleLines(cells[index - 1] ?? [])])
    .join("\n")
}
