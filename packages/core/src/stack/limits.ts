// How large a stack's files may grow as they are read. A few lines that each double the last would fill the memory.
import type { ProcessSpec } from "../supervisor/spec.ts"
import type { Flaw } from "../supervisor/validate.ts"

/** The most text in a stack, which is what a daemon takes in one request. */
export const maxStackText = 8 * 1024 * 1024

/** The longest value that is filled in. Linux starts no program with a longer variable or argument. */
const maxValueText = 128 * 1024

/** The end of the error message for text that is past `maxStackText`. */
export const pastStackLimit = `larger than the limit of ${maxStackText / 1024 / 1024} MiB`

/** Puts filled-in values together, and counts them against the limits. */
export interface Budget {
  /** The parts as one text. Past a limit that is empty, and `refuse` is told why. */
  readonly join: (parts: ReadonlyArray<string>, refuse: (message: string) => void) => string
}

const lengthOf = (texts: ReadonlyArray<string>) => texts.reduce((sum, text) => sum + text.length, 0)

/** A budget for the values of one file, or of one stack. It refuses once, since what follows has the same cause. */
export const makeBudget = (): Budget => {
  let spent = 0
  let refused = false
  return {
    join: (parts, refuse) => {
      if (refused) return ""
      const length = lengthOf(parts)
      spent += length
      if (length <= maxValueText && spent <= maxStackText) return parts.join("")
      refused = true
      refuse(
        length > maxValueText
          ? `with its variables filled in, this value is larger than the limit of ${maxValueText / 1024} KiB`
          : `with their variables filled in, the values up to here are ${pastStackLimit}`,
      )
      return ""
    },
  }
}

/** The parts of `text`, with `fill`'s answer for each match of a global pattern. Unlike `replace`, it copies no text. */
export const partsOf = (
  text: string,
  pattern: RegExp,
  fill: (match: RegExpExecArray) => string,
): ReadonlyArray<string> => {
  const parts: Array<string> = []
  let end = 0
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(end, match.index), fill(match))
    end = match.index + match[0].length
  }
  return [...parts, text.slice(end)]
}

/**
 * A flaw for the process at which a stack passes `maxStackText`. Each process counts its own copy of shared variables.
 */
export const sizeFlaws = (specs: ReadonlyArray<ProcessSpec>): ReadonlyArray<Flaw> => {
  let size = 0
  for (const { name, args = [], env = {} } of specs) {
    size += lengthOf(args) + lengthOf(Object.keys(env)) + lengthOf(Object.values(env))
    if (size <= maxStackText) continue
    return [{ path: [name], message: `the commands and variables of the processes up to here are ${pastStackLimit}` }]
  }
  return []
}
