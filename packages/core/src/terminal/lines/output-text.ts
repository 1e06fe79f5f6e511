import { makeLineReader } from "./line-reader.ts"

/** Turns output into plain text as it comes, and keeps the last `maxBytes` of that. */
export const makeOutputText = (maxBytes: number) => {
  const reader = makeLineReader({ keepEnds: true, inBlocks: true })
  const parts: Array<Buffer> = []
  let bytes = 0

  const add = (text: string) => {
    if (text === "") return
    parts.push(Buffer.from(text))
    bytes += parts.at(-1)!.length
    // One byte more than the limit is kept, by which `finish` knows that the limit was passed.
    while (bytes - parts[0]!.length > maxBytes) bytes -= parts.shift()!.length
  }

  return {
    /** Takes more output, and gives the text of the lines that it completes. */
    push: (data: Uint8Array): string => {
      const text = reader.push(data).join("")
      add(text)
      return text
    },
    beforeCursor: reader.beforeCursor,
    /** Past the limit, the text begins with a whole line if it can, and else with a whole character. */
    finish: (): { readonly output: string; readonly truncated: boolean } => {
      add(reader.flush() ?? "")
      const all = Buffer.concat(parts)
      if (bytes <= maxBytes) return { output: all.toString(), truncated: false }
      const least = bytes - maxBytes
      const lineEnd = all.subarray(0, -1).indexOf("\n", least - 1)
      const start = lineEnd >= 0 ? lineEnd + 1 : least + all.subarray(least).findIndex((byte) => byte >> 6 !== 2)
      return { output: all.toString("utf8", start), truncated: true }
    },
  }
}
