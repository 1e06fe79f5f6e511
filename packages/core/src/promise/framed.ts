import { printable } from "../text/printable.ts"

/** A screen's text, set off from what surrounds it in an error or a snapshot. */
export const framed = (text: string, title = "the screen"): string =>
  [`┌── ${title}`, ...text.split("\n").map((row) => `│ ${printable(row)}`.trimEnd()), "└──"].join("\n")
