/** Text without C0 or C1 controls, colours and `\r\n`, in bytes that are read as Latin-1. */
const plainStart = /^(?:[^\x00-\x1f\x7f\xc2]+|\xc2[\xa0-\xbf]|\r\n|\x1b\[[\d;:]*m)*/
const colour = /\x1b\[[\d;:]*m/g

/** Whole lines from `from` to `to`, and their text. The plain lines that follow them stop at `end`. */
interface Skimmed {
  readonly from: number
  readonly to: number
  readonly end: number
  readonly text: string
}

/**
 * Finds the lines of `data`, after its first, that only scroll past: they hold nothing but coloured text, and `rows`
 * more such lines follow. Drawn on blank rows they would have the same text as in `data`, and leave no trace on the
 * screen.
 */
export const skim = (data: Uint8Array, rows: number): Skimmed | undefined => {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length)
  const plain = plainStart.exec(bytes.toString("latin1"))?.[0] ?? ""
  const from = plain.indexOf("\n") + 1
  const end = plain.lastIndexOf("\n") + 1
  let to = end
  for (let left = rows; left > 0 && to > from; left--) to = plain.lastIndexOf("\n", to - 2) + 1
  return to > from ? { from, to, end, text: bytes.toString("utf8", from, to).replace(colour, "") } : undefined
}
