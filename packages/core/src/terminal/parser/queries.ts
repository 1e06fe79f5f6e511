import { statusCode } from "../status/report.ts"
import { bodyOf, commandOf, paramsOf, type Sequence } from "./tokenizer.ts"

/** Control sequences that ask the terminal something, whatever their parameters. */
const csiQueries = new Set(
  [
    ["c", ">c", "=c"], // device attributes
    ["n", "?n"], // status and cursor position
    ["$p", "?$p"], // modes
    [">q", "?u", "?m", "?g"], // version; kitty keyboard flags; key modifier and format options
    ["?S", "x", "*y", "$w", "$u", "&u", '"v', "'|", "#|", "#R"], // graphics limits, and DEC's and xterm's reports
  ].flat(),
)

/** The window operations that report, rather than act. */
const windowReports = new Set([11, 13, 14, 15, 16, 18, 19, 20, 21])

/**
 * Modes that make a terminal send reports unasked: of its window size (2048, which also reports at once) and of its
 * colour scheme (2031). A viewer would type those reports into the program, so setting either mode counts as a query.
 */
export const reportingModes: ReadonlySet<number> = new Set([2048, 2031])

const isOscQuery = (sequence: Sequence): boolean => {
  const { code, text } = commandOf(sequence)
  if (code === 99) return /^[^;]*\bp=(?:\?|alive)/.test(text)
  if (code === 1337) return /^(?:Report|Capabilities|RequestUpload)/.test(text)
  if (code === 5522 || (code >= 60 && code <= 62)) return true
  if (code === 22 || code === 50 || code === statusCode) return text.startsWith("?")
  const takesQuestionMark = code === 4 || code === 5 || code === 52 || (code >= 10 && code <= 21)
  return takesQuestionMark && /(?:^|[;=])\?(?:;|$)/.test(text)
}

/** Whether a terminal might reply to this sequence. */
export const isQuery = (sequence: Sequence): boolean => {
  switch (sequence.kind) {
    case "csi":
      return sequence.id === "t" ? windowReports.has(paramsOf(sequence)[0]) : csiQueries.has(sequence.id)
    case "esc":
      return sequence.id === "Z"
    case "osc":
      return isOscQuery(sequence)
    case "dcs":
      return /^[\d;]*(?:\$q|\+q|\+Q)/.test(bodyOf(sequence))
    case "apc": {
      // A kitty graphics command is acknowledged if it names an image, unless it asks for quiet.
      const keys = /^G([^;]*)/.exec(bodyOf(sequence))?.[1]?.split(",") ?? []
      return keys.includes("a=q") || (keys.some((key) => /^[iI]=/.test(key)) && !keys.includes("q=2"))
    }
  }
}

/** The control that asks for a terminal's answerback message. */
export const ENQ = 0x05

/** The most that one sequence repeats, scrolls or tabs. A terminal may take seconds over a count of millions. */
const maxCount = 1000

const counted = new Set(["b", "L", "M", "S", "T", "I", "Z"])

/** The sequence with its count cut to `maxCount`, if it is over that. */
export const clamped = (sequence: Sequence): string | undefined =>
  sequence.kind === "csi" && counted.has(sequence.id) && paramsOf(sequence)[0] > maxCount
    ? `\x1b[${maxCount}${sequence.id}`
    : undefined
