import type { EchoRegion } from "../shell/echo-regions.ts"
import type { Line } from "../terminal/lines/line.ts"
import { firstIndex } from "../terminal/lines/row.ts"
import { type EchoSpan, mergeSpans } from "./echo/index.ts"

/**
 * Makes a function that corrects a line's guessed echo with what a shell's marks prove. Call that function for every
 * line from the offset `start` on.
 */
export const makeEchoCorrector = (echoRegions: ReadonlyArray<EchoRegion>, start: number) => {
  /** The offset of the line feed that ended each `typing` region. */
  const lineEnds = new WeakMap<EchoRegion, number>()

  return (line: Line, guessed: ReadonlyArray<EchoSpan>): ReadonlyArray<EchoSpan> => {
    if (echoRegions.length === 0) return guessed
    const printed = line.printed()
    const known: Array<EchoSpan> = []
    const first = firstIndex(echoRegions.length, (at) => echoRegions[at]!.from > printed.from) - 1
    for (let at = Math.max(0, first), region; (region = echoRegions[at]) && region.from < printed.to; at++) {
      const { from, kind } = region
      const to = Math.min(echoRegions[at + 1]?.from ?? Infinity, lineEnds.get(region) ?? Infinity)
      if (kind === "output" && at === first && printed.to <= to) return []
      if (kind === "typing" && line.end !== undefined && line.end < to) lineEnds.set(region, line.end)
      if (kind === "echo" || (kind === "typing" && from >= start))
        for (const range of line.printedBetween(from, to))
          if (range.from < range.to) known.push({ ...range, sure: true })
    }
    return known.length === 0 ? guessed : mergeSpans([...guessed, ...known])
  }
}
