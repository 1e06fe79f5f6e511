import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from "node:fs"
import { basename } from "node:path"
import { inSlices } from "./slices.ts"
import { outputOf } from "./tool.ts"

/** The variable that marks a session's processes. It holds the ids of the session and of those around it. */
export const tagVariable = "PTYARD_TAGS"

/** A live process. */
export interface ProcessRow {
  readonly pid: number
  readonly parent: number
  readonly group: number
  /** Its kernel session; on macOS, whose `ps` does not show that, its process group. */
  readonly session: number
  /** The same pid with another start time is another process. */
  readonly started: string
  readonly name: string
  readonly tags: ReadonlyArray<string>
  readonly stopped: boolean
  /** The process group that its terminal's keys go to; not positive if it has no terminal. */
  readonly foregroundGroup: number
  /** The signals that it neither catches nor ignores, a bit each from SIGHUP up. None where `ps` is the source. */
  readonly defaultSignals: number
  /** Its own CPU time and that of the children it has waited for. */
  readonly cpuMs: number
  readonly memoryBytes: number
  readonly argv: () => ReadonlyArray<string>
  /** What names the pipe on a descriptor, if it is one. Unknown where `ps` is the source. */
  readonly pipeAt: (fd: number) => string | undefined
}

const isGone = (error: unknown) =>
  ["ENOENT", "ESRCH", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")

/** Reads from /proc, where a process can end at any moment and another user's files are closed to us. */
export const orNothing = (read: () => string): string => {
  try {
    return read()
  } catch (error) {
    if (isGone(error)) return ""
    throw error
  }
}

const scratch = Buffer.allocUnsafe(2048)

// One read into a shared buffer takes half the time of `readFileSync`, and this runs for every process.
const readStat = (pid: string) =>
  orNothing(() => {
    const fd = openSync(`/proc/${pid}/stat`, "r")
    try {
      return scratch.toString("utf8", 0, readSync(fd, scratch))
    } finally {
      closeSync(fd)
    }
  })

const readList = (pid: string, file: string) =>
  orNothing(() => readFileSync(`/proc/${pid}/${file}`, "utf8")).split("\0")

const tagsIn = (variables: ReadonlyArray<string>) =>
  variables
    .findLast((each) => each.startsWith(`${tagVariable}=`))
    ?.slice(tagVariable.length + 1)
    .split(",") ?? []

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
let tagCache = new Map<string, ReadonlyArray<string>>()

function* procRows(): Generator<ProcessRow> {
  const seen = new Map<string, ReadonlyArray<string>>()
  pageBytes ??=
    Number(/KernelPageSize:\s*(\d+)/.exec(orNothing(() => readFileSync("/proc/self/smaps", "utf8")))?.[1] ?? 4) * 1024
  for (const pid of readdirSync("/proc")) {
    const stat = /^\d/.test(pid) ? readStat(pid) : ""
    const { name, state, field, hasEnded } = parseStat(stat)
    if (stat === "" || hasEnded) continue
    // An exec replaces the environment, and moves it (field 50).
    const key = `${pid} ${field(22)} ${field(50)} ${name}`
    const tags = tagCache.get(key) ?? tagsIn(readList(pid, "environ"))
    seen.set(key, tags)
    yield {
      pid: Number(pid),
      parent: field(4),
      group: field(5),
      session: field(6),
      started: String(field(22)),
      name,
      tags,
      stopped: /t/i.test(state),
      foregroundGroup: field(8),
      defaultSignals: ~(field(33) | field(34)),
      cpuMs: (field(14) + field(15) + field(16) + field(17)) * msPerTick,
      memoryBytes: field(24) * pageBytes,
      argv: () => readList(pid, "cmdline").slice(0, -1),
      pipeAt: (fd) => /^pipe:.*/.exec(orNothing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)))?.[0],
    }
  }
  tagCache = seen
}

/** The process table from Linux's /proc. */
export const readProc = (): Array<ProcessRow> => [...procRows()]

const psColumns = "pid=,ppid=,pgid=,tpgid=,stat=,rss=,time=,lstart=,command="
const psLine =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+([^Z\s]\S*)\s+(\d+)\s+(?:(\d+)-)?([\d:.]+)\s+((?:\S+\s+){4}\d{4})\s+(.*)$/gm

/** The process table from `ps`, for systems without /proc. */
export const readPs = async (): Promise<Array<ProcessRow>> => {
  const text = await outputOf("ps", [process.platform === "darwin" ? "-axwwE" : "axwwe", "-o", psColumns])
  if (text === "") throw new Error("ps listed nothing")
  return [...text.matchAll(psLine)].map(
    ([, pid, parent, group, foreground, state = "", kib, days = "0", time = "", started = "", line = ""]) => {
      const words = line.split(" ")
      const seconds = time.split(":").reduce((total, part) => total * 60 + Number(part), 0) + Number(days) * 86_400
      const firstVariable = words.findIndex((word) => /^\w+=/.test(word))
      return {
        pid: Number(pid),
        parent: Number(parent),
        group: Number(group),
        session: Number(group),
        started,
        name: basename(words[0] ?? "").replace(/^-/, ""),
        tags: tagsIn(words),
        stopped: state.startsWith("T"),
        foregroundGroup: Number(foreground),
        defaultSignals: 0,
        cpuMs: seconds * 1000,
        memoryBytes: Number(kib) * 1024,
        argv: () => (firstVariable < 0 ? words : words.slice(0, firstVariable)),
        pipeAt: () => undefined,
      }
    },
  )
}

/** The live processes at one moment, indexed by what relates them. */
export interface ProcessTable {
  /** When its reading began, by `performance.now()`. */
  readonly readAt: number
  readonly byPid: ReadonlyMap<number, ProcessRow>
  readonly byParent: ReadonlyMap<number, ReadonlyArray<ProcessRow>>
  readonly bySession: ReadonlyMap<number, ReadonlyArray<ProcessRow>>
  readonly byTag: ReadonlyMap<string, ReadonlyArray<ProcessRow>>
}

const index = <Key>(rows: ReadonlyArray<ProcessRow>, keysOf: (row: ProcessRow) => ReadonlyArray<Key>) => {
  const groups = new Map<Key, Array<ProcessRow>>()
  for (const row of rows) {
    for (const key of keysOf(row)) {
      if (groups.get(key)?.push(row) === undefined) groups.set(key, [row])
    }
  }
  return groups
}

export const indexProcesses = (rows: ReadonlyArray<ProcessRow>, readAt = performance.now()): ProcessTable => ({
  readAt,
  byPid: new Map(rows.map((row) => [row.pid, row])),
  byParent: index(rows, (row) => [row.parent]),
  bySession: index(rows, (row) => [row.session]),
  byTag: index(rows, (row) => row.tags),
})

// A descriptor kept for the scan, so that processes can still be stopped when all the others are in use.
let spare: number | undefined
let upcoming: Promise<ProcessTable> | undefined
let restUntil = 0

/** Sets the scan's descriptor aside. */
export const reserveScan = (): void => {
  spare ??= openSync("/dev/null", "r")
}

const scanNow = async () => {
  upcoming = undefined
  const began = performance.now()
  if (spare !== undefined) closeSync(spare)
  spare = undefined
  try {
    return indexProcesses(process.platform === "linux" ? readProc() : await readPs(), began)
  } finally {
    reserveScan()
    restUntil = 2 * performance.now() - began
  }
}

/**
 * A table read after this call. Callers that ask at about the same time share one reading, and each reading is
 * followed by a rest as long as itself, so that stopping hundreds of sessions costs about as much as stopping one.
 */
export const scanProcesses = (): Promise<ProcessTable> =>
  (upcoming ??= new Promise((resolve) => setTimeout(resolve, Math.max(0, restUntil - performance.now()))).then(scanNow))

/** A table that is read a little at a time, so that nothing waits for it. It may miss a process that has just forked. */
export const scanGently = async (): Promise<ProcessTable> => {
  const began = performance.now()
  return indexProcesses(await (process.platform === "linux" ? inSlices(procRows()) : readPs()), began)
}
