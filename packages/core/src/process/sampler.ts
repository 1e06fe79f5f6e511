// Samples the system's processes and ports. Everything that measures usage shares these samples.
import { readlink } from "node:fs/promises"
import type { Usage } from "../domain/info.ts"
import { type Listener, readListeners, withOwningPids } from "./listeners.ts"
import { hasProc } from "./platform.ts"
import type { ProcessRow } from "./row.ts"
import { type ProcessTable, scanInSlices } from "./table.ts"
import { outputOf } from "./tool.ts"

interface Sample {
  readonly table: ProcessTable
  readonly listeners: ReadonlyArray<Required<Listener>>
  /** The ports that each process listens on. */
  readonly ports: ReadonlyMap<number, ReadonlyArray<number>>
}

const takeSample = async (): Promise<Sample> => {
  const sockets = await readListeners()
  const table = await scanInSlices()
  const listeners = await withOwningPids(sockets, table)
  const ports = new Map<number, Array<number>>()
  for (const { port, pids } of listeners) for (const pid of pids) ports.set(pid, [...(ports.get(pid) ?? []), port])
  return { table, listeners, ports }
}

let underWay: Promise<unknown> = Promise.resolve()
let upcoming: Promise<Sample> | undefined

/** A sample begun after this call. Only one sample is taken at a time, and all who ask meanwhile share the next. */
export const sample = (): Promise<Sample> => {
  if (upcoming) return upcoming
  upcoming = underWay.then(() => {
    upcoming = undefined
    return takeSample()
  })
  underWay = upcoming.catch(() => {})
  return upcoming
}

let folderBatch: { readonly pids: Array<number>; readonly listing: Promise<string> } | undefined

/** One `lsof` answers for all the processes that are asked about in one turn. */
export const folderFromLsof = async (pid: number): Promise<string | undefined> => {
  if (!folderBatch) {
    const pids: Array<number> = []
    const list = () => {
      folderBatch = undefined
      return outputOf("lsof", ["-w", "-a", "-dcwd", "-Fpn", "-p", pids.join()])
    }
    folderBatch = { pids, listing: new Promise(setImmediate).then(list) }
  }
  folderBatch.pids.push(pid)
  return new RegExp(`^p${pid}\\n(?:f.*\\n)?n(/.*)`, "m").exec(await folderBatch.listing)?.[1]
}

const folderOf = (pid: number) =>
  (hasProc() ? readlink(`/proc/${pid}/cwd`) : folderFromLsof(pid)).catch(() => undefined)

/** What the members of a tree use. `leader` is the first process on its terminal. */
export const usageOf = async (
  { table, ports }: Sample,
  members: ReadonlyArray<ProcessRow>,
  leader: number | undefined,
): Promise<Omit<Usage, "id">> => {
  const total = (field: "cpuMs" | "memoryBytes") => members.reduce((sum, row) => sum + row[field], 0)
  const group = table.byPid.get(leader ?? 0)?.foregroundGroup
  // The first process of a pipeline leads the group, and may have ended.
  const foreground = members.find(({ pid }) => pid === group) ?? members.find((row) => row.group === group)
  return {
    cpuMs: total("cpuMs"),
    memoryBytes: total("memoryBytes"),
    ports: [...new Set(members.flatMap(({ pid }) => ports.get(pid) ?? []))].sort((a, b) => a - b),
    foreground: foreground?.name ?? null,
    folder: (foreground && (await folderOf(foreground.pid))) ?? null,
  }
}
