import { makeLineReader } from "./line-reader.ts"

/** Turns output into plain text as it comes, and keeps the last `maxBytes` of that. */
export const makeOutputText = (maxBytes: number) => {
  const reader = makeLineReader({ keepEnds: true })
  const parts: Array<{ readonly text: string; readonly bytes: number }> = []
  let bytes = 0

  const add = (text: string) => {
    if (text === "") return
    parts.push({ text, bytes: Buffer.byteLength(text) })
    bytes += parts.at(-1)!.bytes
    // One byte more than the limit is kept, by which `finish` knows that the limit was passed.
    while (bytes - parts[0]!.bytes > maxBytes) bytes -= parts.shift()!.bytes
  }

  return {
    /** Takes more output, and gives the lines that it completes. */
    push: (data: Uint8Array): Array<string> => {
      const lines = reader.push(data)
      add(lines.join(""))
      return lines
    },
    beforeCursor: reader.beforeCursor,
    /** Past the limit, the text begins with a whole line if it can, and else with a whole character. */
    finish: (): { readonly output: string; readonly truncated: boolean } => {
      add(reader.flush() ?? "")
      const output = parts.map(({ text }) => text).join("")
      if (bytes <= maxBytes) return { output, truncated: false }
      const all = Buffer.from(output)
      const least = bytes - maxBytes
      const lineEnd = all.subarray(0, -1).indexOf("\n", least - 1)
      const start = lineEnd >= 0 ? lineEnd + 1 : least + all.subarray(least).findIndex((byte) => byte >> 6 !== 2)
      return { output: all.toString("utf8", start), truncated: true }
    },
  }
}
