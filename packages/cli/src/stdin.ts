import * as Effect from "effect/Effect"
import { isUtf8 } from "node:buffer"
import { usageError } from "./finished.ts"

const maxBytes = 64 * 1024 * 1024

/** All of stdin, as text to type into a session. */
export const readStdin = Effect.tryPromise({
  try: async () => {
    const parts: Array<Buffer> = []
    let bytes = 0
    for await (const part of process.stdin) {
      bytes += part.length
      if (bytes > maxBytes) throw new Error("it is longer than 64 MiB")
      parts.push(part)
    }
    const data = Buffer.concat(parts)
    if (!isUtf8(data)) throw new Error("it is not UTF-8 text")
    return data.toString()
  },
  catch: (error) => usageError(`cannot send stdin: ${error instanceof Error ? error.message : error}`),
})
