import { makeCollector } from "../parser/collector.ts"
import { clamped, ENQ, isQuery, reportingModes } from "../parser/queries.ts"
import { drawOnlySpanAt } from "../parser/draw-only-span.ts"
import { makeTokenizer, paramsOf, type Sequence } from "../parser/tokenizer.ts"

export interface QueryFilter {
  /**
   * The output without its queries. A half-received sequence is held until it is whole, so the result may be longer
   * than `data`, or share its memory.
   */
  push(data: Uint8Array): Uint8Array
  /** Whether the filter holds nothing back. */
  isBetween(): boolean
}

export interface QueryFilterOptions {
  /** Nobody will read the terminal's input, so leave out mouse and focus reporting and keyboard protocols too. */
  readonly unread?: boolean | undefined
}

const inputModes = new Set([...reportingModes, 9, 1000, 1001, 1002, 1003, 1004, 9001])
const keyProtocols = new Set([">u", "<u", "=u", ">m"])

const withoutModes = (sequence: Sequence, unwanted: ReadonlySet<number>): string | undefined => {
  if (sequence.id !== "?h") return undefined
  const modes = paramsOf(sequence)
  const kept = modes.filter((mode) => !unwanted.has(mode))
  return kept.length === modes.length ? undefined : kept.map((mode) => `\x1b[?${mode}h`).join("")
}

/**
 * Takes terminal queries out of one viewer's output. The session has answered them, and the viewer's second answer
 * would reach the program as typed input.
 */
export const makeQueryFilter = ({ unread }: QueryFilterOptions = {}): QueryFilter => {
  const kept = makeCollector()
  const tokenizer = makeTokenizer({
    text: kept.add,
    control(code) {
      if (code !== ENQ) kept.addControl(code)
    },
    sequence(sequence) {
      if (isQuery(sequence) || (unread && keyProtocols.has(sequence.id))) return
      const rewritten = clamped(sequence) ?? withoutModes(sequence, unread ? inputModes : reportingModes)
      if (rewritten === undefined) kept.add(sequence.data, sequence.start, sequence.end)
      else kept.addText(rewritten)
    },
  })
  return {
    isBetween: tokenizer.idle,
    push(data) {
      if (tokenizer.idle() && drawOnlySpanAt(data, 0).end === data.length) return data
      kept.open(data)
      tokenizer.push(data)
      return kept.take()
    },
  }
}
