/** The colours that a session reports as its own until a terminal attaches, and that pictures are drawn in. */
export const foreground = "#d4d4d4"
export const background = "#1e1e1e"

const named = [
  ["#000000", "#e05561", "#4ebf71", "#d7b95b", "#4d8fe8", "#c162de", "#36b3c2", "#d4d4d4"],
  ["#767676", "#ff7b86", "#72e093", "#f2d778", "#79b0ff", "#de8cf5", "#5fd7e5", "#ffffff"],
].flat()

const hex = (...channels: Array<number>) => `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`

/** An entry of the 256-colour palette as `#rrggbb`: 16 named colours, a 6x6x6 cube and 24 greys. */
export const paletteColor = (index: number): string => {
  if (index >= 232) return hex(...Array<number>(3).fill(8 + (index - 232) * 10))
  const level = (step: number) => Math.floor((index - 16) / step) % 6
  return named[index] ?? hex(...[36, 6, 1].map((step) => level(step) && 55 + level(step) * 40))
}
