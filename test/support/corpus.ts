// The public screens in PTYARD_CORPUS, if that is set.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"

export const corpus = process.env.PTYARD_CORPUS

const casesIn = (folder, stty) =>
  (corpus ? readdirSync(join(corpus, "screens", folder)) : [])
    .filter((name) => name.endsWith(".in"))
    .map((name) => {
      const [, cols = 80, rows = 25] = /\.(\d+)x(\d+)\./.exec(name) ?? []
      const file = join(corpus, "screens", folder, name)
      const text = readFileSync(file.replace(/in$/, "text"), "utf8").replace(/ +$/gm, "").trimEnd()
      return { name, file, stty, text, size: { cols: Number(cols), rows: Number(rows) } }
    })

export const recordings = casesIn("recordings", "raw -echo")
export const cases = [...casesIn("xterm", "-echo"), ...recordings]
