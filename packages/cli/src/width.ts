import { displayWidth } from "effect/cli/CliOutput"

/** The columns that text takes. Most names are ASCII, and the general rule takes 20 ms to load its tables. */
export const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : displayWidth(text))
