// Reads records that are files with one JSON value a line. They grow to hundreds of megabytes, so only ends are read.
import { createReadStream } from "node:fs"
import { open, readdir, stat } from "node:fs/promises"
import { join } from "node:path"
import { createInterface } from "node:readline"
import type { Entry, Search } from "./format.ts"

const LF = 0x0a
const chunkBytes = 256 * 1024

/** Gives undefined for a file or folder that is not there. */
export const ifThere = <A>(reading: Promise<A>): Promise<A | undefined> =>
  reading.catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined
    throw error
  })

/** Undefined for text that is not JSON. */
export const parseJson = (text: string | undefined): unknown => {
  try {
    return JSON.parse(text ?? "")
  } catch {
    return undefined
  }
}

/** A file's lines, last first. What follows the last line break is still being written, and is left out. */
async function* linesFromEnd(path: string): AsyncGenerator<string> {
  const file = await ifThere(open(path))
  if (!file) return
  try {
    /** The later pieces of the line whose start has not been reached. Undefined until a line break has been seen. */
    let pieces: Array<Buffer> | undefined
    for (let end = (await file.stat()).size; end > 0; end -= chunkBytes) {
      const start = Math.max(0, end - chunkBytes)
      let { buffer } = await file.read(Buffer.alloc(end - start), 0, end - start, start)
      for (let at = buffer.lastIndexOf(LF); at >= 0; at = buffer.lastIndexOf(LF)) {
        if (pieces) yield Buffer.concat([buffer.subarray(at + 1), ...pieces]).toString()
        pieces = []
        buffer = buffer.subarray(0, at)
      }
      pieces?.unshift(buffer)
    }
    if (pieces) yield Buffer.concat(pieces).toString()
  } finally {
    await file.close()
  }
}

/** The entries at the end of a file, in their order. */
export const entriesAtEnd = async (
  path: string,
  entriesOf: (line: unknown) => ReadonlyArray<Entry>,
  { isFarEnough }: Search,
): Promise<Array<Entry>> => {
  const found: Array<ReadonlyArray<Entry>> = []
  for await (const line of linesFromEnd(path)) {
    if (line.trim() === "") continue
    const entries = entriesOf(parseJson(line))
    found.push(entries)
    if (entries.some((entry) => entry.kind === "prompt" && isFarEnough(entry))) break
  }
  return found.reverse().flat()
}

/** The value on a file's first line, if it has a whole line. */
export const firstLineOf = async (path: string): Promise<unknown> => {
  const input = createReadStream(path)
  try {
    for await (const line of createInterface({ input })) return parseJson(line)
    return undefined
  } finally {
    input.destroy()
  }
}

/** The `.jsonl` files under a folder that have changed since a time, or whose names have `mark` in them. */
export const changedFiles = async (folder: string, since: number, mark: string | undefined): Promise<Array<string>> => {
  const names = (await ifThere(readdir(folder, { recursive: true }))) ?? []
  const found = await Promise.all(
    names
      .filter((name) => name.endsWith(".jsonl"))
      .map(async (name) => {
        const changed = (await ifThere(stat(join(folder, name))))?.mtimeMs
        // Some file systems keep times only to two seconds.
        const isWanted = changed !== undefined && (changed >= since - 2000 || (mark && name.includes(mark)))
        return isWanted ? [join(folder, name)] : []
      }),
  )
  return found.flat()
}
