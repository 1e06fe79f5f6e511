import { paletteColor } from "../terminal/palette.ts"

export const inks = ["plain", "faint", "red", "colour", "none"] as const

/**
 * How a character is drawn, roughly enough to hold in any theme: like ordinary text, dim or grey, red, or in another
 * colour. On a screen without colours, every character has `none`.
 */
export type Ink = (typeof inks)[number]

const channelsOf = (index: number) => [1, 3, 5].map((at) => Number.parseInt(paletteColor(index).slice(at, at + 2), 16))

const inkOfColour = ([red = 0, green = 0, blue = 0]: ReadonlyArray<number>): Ink => {
  const [least, most] = [Math.min(red, green, blue), Math.max(red, green, blue)]
  if (most - least < 40) return most >= 0x50 && most <= 0xb8 ? "faint" : "plain"
  return red === most && green - blue < (most - least) / 4 && blue - green < (most - least) / 2 ? "red" : "colour"
}

/** The ink of a row's first character. The row is one of a screen's `ansi`, where each SGR gives the whole pen. */
export const inkOf = (row: string): Ink => {
  const lead = /^(?: *\x1b\[([\d;:]*)m)*/.exec(row)
  const codes = (lead?.[1] ?? "").split(";").map(Number)
  let ink: Ink = "plain"
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at]!
    if (code === 2) return "faint"
    if (code === 38 || code === 48 || code === 58) {
      const isIndexed = codes[at + 1] === 5
      if (code === 38) ink = inkOfColour(isIndexed ? channelsOf(codes[at + 2] ?? 0) : codes.slice(at + 2, at + 5))
      at += isIndexed ? 2 : 4
    } else if (code >= 30 && code <= 37) ink = inkOfColour(channelsOf(code - 30))
    else if (code >= 90 && code <= 97) ink = inkOfColour(channelsOf(code - 82))
  }
  return ink
}

/** Whether any text in a screen's `ansi` has a colour, or is dim. */
export const hasColours = (ansi: string): boolean => /\x1b\[(?:[\d:]+;)*(?:2|3[0-8]|9[0-7])[;m]/.test(ansi)
