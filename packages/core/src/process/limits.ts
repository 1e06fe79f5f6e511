// The limits on resources that a child inherits.
import { kernelFile } from "./platform.ts"

/** A limit on a resource. Unlimited is `Infinity`. */
export interface Bounds {
  readonly soft: number
  readonly hard: number
}

export interface Resource {
  /** As `prlimit` names it. */
  readonly name: string
  /** The resource's number on Linux, which is also its line in /proc/PID/limits. */
  readonly number: number
  /** The resource's name in Node's diagnostic report. */
  readonly reported?: string
  /**
   * The option letters of `ulimit` for the resource, of which each shell knows one, and the size of the unit that
   * `ulimit` takes.
   */
  readonly ulimit?: readonly [letters: string, unit: number]
}

/** Every resource but file locks, whose limit holds a tree's limit tag. */
export const resources: ReadonlyArray<Resource> = [
  { name: "cpu", number: 0, reported: "cpu_time_seconds", ulimit: ["t", 1] },
  { name: "fsize", number: 1, reported: "file_size_blocks", ulimit: ["f", 512] },
  { name: "data", number: 2, reported: "data_seg_size_", ulimit: ["d", 1024] },
  { name: "stack", number: 3, reported: "stack_size_bytes", ulimit: ["s", 1024] },
  { name: "core", number: 4, reported: "core_file_size_blocks", ulimit: ["c", 512] },
  { name: "rss", number: 5 },
  { name: "nproc", number: 6, reported: "max_user_processes", ulimit: ["up", 1] },
  { name: "nofile", number: 7, reported: "open_files", ulimit: ["n", 1] },
  { name: "memlock", number: 8, reported: "max_locked_memory_bytes", ulimit: ["l", 1024] },
  { name: "as", number: 9, reported: "virtual_memory_", ulimit: ["v", 1024] },
  { name: "sigpending", number: 11 },
  { name: "msgqueue", number: 12 },
  { name: "nice", number: 13 },
  { name: "rtprio", number: 14 },
  { name: "rttime", number: 15 },
]

export type Limits = Readonly<Partial<Record<string, Bounds>>>

const bound = (given: unknown) => (Number.isSafeInteger(Number(given)) ? Number(given) : Infinity)

const limitsFrom = (find: (resource: Resource) => { soft?: unknown; hard?: unknown } | undefined): Limits =>
  Object.fromEntries(
    resources.flatMap((resource) => {
      const found = find(resource)
      return found ? [[resource.name, { soft: bound(found.soft), hard: bound(found.hard) }]] : []
    }),
  )

/** A process's limits. Only Linux exposes them, so elsewhere the result is empty. */
export const limitsOf = (pid: number | "self"): Limits => {
  const lines = kernelFile(`/proc/${pid}/limits`).split("\n")
  return limitsFrom(({ number }) => /^.{26}(?<soft>\S+) +(?<hard>\S+)/.exec(lines[number + 1] ?? "")?.groups)
}

interface Report {
  readonly header: { readonly glibcVersionRuntime?: string }
  readonly userLimits: Record<string, Record<keyof Bounds, unknown>>
}

/** Node's diagnostic report, which takes 10 ms to make. */
export const nodeReport = (): Report => {
  const report = process.report as NodeJS.ProcessReport & { excludeNetwork: boolean }
  const { excludeNetwork } = report
  // Otherwise the report looks up the name of every socket's peer.
  report.excludeNetwork = true
  const made = report.getReport() as Report
  report.excludeNetwork = excludeNetwork
  return made
}

/** The report has each limit in the kernel's own unit, whatever its name says. */
const reportedLimits = (): Limits => {
  const entries = Object.entries(nodeReport().userLimits)
  return limitsFrom(({ reported }) => entries.find(([key]) => reported && key.startsWith(reported))?.[1])
}

let fromReport: Limits | undefined

export const ownLimits = (): Limits =>
  process.platform === "linux" ? limitsOf("self") : (fromReport ??= reportedLimits())
