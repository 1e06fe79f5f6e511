/** A point in the output: `raw` is built from it only when it is read. */
export interface TranscriptSnapshot {
  readonly raw: () => string
  readonly delta: string
  readonly truncated: boolean
}

/** The last `bytes` of some text, starting at a whole character. */
const tail = (text: string, bytes: number) => {
  const encoded = Buffer.from(text)
  let start = Math.max(0, encoded.length - bytes)
  while (((encoded[start] ?? 0) & 0xc0) === 0x80) start++
  return encoded.toString("utf8", start)
}

/** A capture's output as text, of which it keeps the last `keepBytes`. */
export const makeTranscript = (keepBytes: number) => {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true })
  // Only appended to, or replaced by a copy, so that an earlier cut can go on reading its own part.
  let pieces: Array<{ readonly text: string; readonly end: number }> = []
  let first = 0
  let total = 0
  let lastCut = 0

  const push = (text: string) => {
    if (text === "") return
    total += Buffer.byteLength(text)
    pieces.push({ text, end: total })
    while ((pieces[first]?.end ?? total) < total - keepBytes) first++
    if (first > pieces.length / 2) {
      pieces = pieces.slice(first)
      first = 0
    }
  }

  const lastBytes = (bytes: number) => {
    const [list, count, end] = [pieces, pieces.length, total]
    return () => {
      let from = count
      while (from > 0 && (list[from - 1]?.end ?? 0) > end - bytes) from--
      const text = list
        .slice(from, count)
        .map((piece) => piece.text)
        .join("")
      return Buffer.byteLength(text) > bytes ? tail(text, bytes) : text
    }
  }

  return {
    push: (data: Uint8Array) => push(decoder.decode(data, { stream: true })),
    /** Gives up waiting for the rest of a character. */
    end: () => push(decoder.decode()),
    hasNew: () => total > lastCut,
    cut: (rawBytes: number): TranscriptSnapshot => {
      const delta = lastBytes(Math.min(total - lastCut, keepBytes))()
      lastCut = total
      return { raw: lastBytes(rawBytes), delta, truncated: total > rawBytes }
    },
  }
}
