// The processes, as Linux's /proc shows them.
import { closeSync, openSync, readdirSync, readlinkSync, readSync } from "node:fs"
import { limitTagIn } from "./limit-tag.ts"
import { kernelFile, readOrEmpty } from "./platform.ts"
import { originIn, type ProcessRow } from "./row.ts"

const scratch = Buffer.allocUnsafe(2048)

// One read into a shared buffer takes half the time of `readFileSync`, and this runs for every process.
const readStat = (pid: string) =>
  readOrEmpty(() => {
    const fd = openSync(`/proc/${pid}/stat`, "r")
    try {
      return scratch.toString("utf8", 0, readSync(fd, scratch))
    } finally {
      closeSync(fd)
    }
  })

const read = (pid: string, file: string) => kernelFile(`/proc/${pid}/${file}`)

const readOrigin = (pid: string) => ({
  ...originIn(read(pid, "environ").split("\0")),
  limitTag: limitTagIn(read(pid, "limits")),
})

/** A process's line in /proc/PID/stat. Its fields are numbered as in proc(5). */
export const parseStat = (stat: string) => {
  const close = stat.lastIndexOf(")")
  const fields = stat.slice(close + 2).split(" ")
  const field = (number: number) => Number(fields[number - 3])
  const [state = ""] = fields
  // A zombie with more than one thread is a live process whose first thread has ended.
  return { name: stat.slice(stat.indexOf("(") + 1, close), state, field, hasEnded: state === "Z" && field(20) <= 1 }
}

const msPerTick = 10
let pageBytes: number | undefined
let origins = new Map<string, ReturnType<typeof readOrigin>>()

export function* procRows(): Generator<ProcessRow> {
  const seen: typeof origins = new Map()
  pageBytes ??= Number(/KernelPageSize:\s*(\d+)/.exec(kernelFile("/proc/self/smaps"))?.[1] ?? 4) * 1024
  for (const pid of readdirSync("/proc")) {
    const stat = /^\d/.test(pid) ? readStat(pid) : ""
    const { name, state, field, hasEnded } = parseStat(stat)
    if (stat === "" || hasEnded) continue
    // An exec replaces the environment, and moves it (field 50).
    const key = `${pid} ${field(22)} ${field(50)} ${name}`
    const origin = origins.get(key) ?? readOrigin(pid)
    seen.set(key, origin)
    yield {
      pid: Number(pid),
      parent: field(4),
      group: field(5),
      session: field(6),
      started: String(field(22)),
      name,
      tags: origin.tags,
      isFromPane: origin.isFromPane,
      limitTag: origin.limitTag,
      stopped: /t/i.test(state),
      foregroundGroup: field(8),
      signals: () => ({ ignored: field(33), caught: field(34) }),
      cpuMs: (field(14) + field(15) + field(16) + field(17)) * msPerTick,
      memoryBytes: field(24) * pageBytes,
      argv: () => read(pid, "cmdline").split("\0").slice(0, -1),
      pipeAt: (fd) => /^pipe:.*/.exec(readOrEmpty(() => readlinkSync(`/proc/${pid}/fd/${fd}`)))?.[0],
    }
  }
  origins = seen
}

export const readProc = (): Array<ProcessRow> => [...procRows()]

/** This process's children that have ended, and have not been waited for. */
export const endedChildren = (): Array<number> =>
  readdirSync("/proc").flatMap((pid) => {
    const { hasEnded, field } = parseStat(/^\d/.test(pid) ? readStat(pid) : "")
    return hasEnded && field(4) === process.pid ? Number(pid) : []
  })
