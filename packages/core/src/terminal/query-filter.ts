import { makeCollector } from "./collector.ts"
import { clamped, ENQ, isQuery, reportingModes } from "./queries.ts"
import { makeTokenizer, paramsOf, type Sequence } from "./tokenizer.ts"

export interface QueryFilter {
  /**
   * The output without its queries. A half-received sequence is held until it is whole, so the result may be longer
   * than `data`, or share its memory.
   */
  push(data: Uint8Array): Uint8Array
}

const withoutReports = (sequence: Sequence): string | undefined => {
  if (sequence.id !== "?h") return undefined
  const modes = paramsOf(sequence)
  const kept = modes.filter((mode) => !reportingModes.has(mode))
  return kept.length === modes.length ? undefined : kept.map((mode) => `\x1b[?${mode}h`).join("")
}

/** Takes terminal queries out of one viewer's output: the session has answered them, and a second answer is typing. */
export const makeQueryFilter = (): QueryFilter => {
  const kept = makeCollector()
  const tokenizer = makeTokenizer({
    text: kept.add,
    control(code) {
      if (code !== ENQ) kept.addControl(code)
    },
    sequence(sequence) {
      if (isQuery(sequence)) return
      const rewritten = clamped(sequence) ?? withoutReports(sequence)
      if (rewritten === undefined) kept.add(sequence.data, sequence.start, sequence.end)
      else kept.addText(rewritten)
    },
  })
  return {
    push(data) {
      kept.open(data)
      tokenizer.push(data)
      return kept.take()
    },
  }
}
