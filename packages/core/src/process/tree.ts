import { type ProcessRow, type ProcessTable, reserveScan, scanProcesses, tagVariable } from "./table.ts"
import { sweep, type SweepOptions } from "./sweep.ts"

/** All the processes that came from one program: its descendants, its kernel session, and those with its tag. */
export interface ProcessTree {
  /** Names the process, just started, that leads the tree's kernel session. */
  lead(pid: number): void
  members(table: ProcessTable): Array<ProcessRow>
  /** Notes who is left, and stops trusting the leader's pid, which the system may now give to another process. */
  release(): Promise<void>
  /** Signals every member, kills those left after the grace period, and names any that survive even that. */
  sweep(options: SweepOptions, abort?: AbortSignal): Promise<Array<string>>
}

/** The environment that marks a process as part of the tree `tag`, and of any tree that this process is in. */
export const tagEnvironment = (tag: string): Record<string, string> => ({
  [tagVariable]: [process.env[tagVariable], tag].filter(Boolean).join(","),
})

export const makeProcessTree = (tag: string): ProcessTree => {
  reserveScan()
  let leader: number | undefined
  let known: ReadonlyArray<ProcessRow> = []
  /** A table from before this moment lacks what has been learnt since, and so teaches nothing. */
  let learntAt = 0

  const members = (table: ProcessTable) => {
    const led = leader === undefined ? [] : [table.byPid.get(leader) ?? [], table.bySession.get(leader) ?? []].flat()
    const again = known.flatMap(({ pid, started }) => {
      const row = table.byPid.get(pid)
      return row?.started === started ? row : []
    })
    const found = new Set([...led, ...again, ...(table.byTag.get(tag) ?? [])])
    for (const row of found) table.byParent.get(row.pid)?.forEach((child) => found.add(child))
    const all = [...found].filter((row) => row.pid !== process.pid)
    if (table.readAt < learntAt) return all
    learntAt = table.readAt
    known = all
    // A pid stays reserved only while a process or a kernel session bears it.
    if (led.length === 0) leader = undefined
    return all
  }

  return {
    lead: (pid) => void ([leader, learntAt] = [pid, performance.now()]),
    members,
    release: async () => {
      await scanProcesses()
        .then(members)
        .finally(() => (leader = undefined))
    },
    sweep: (options, abort) => sweep(members, options, abort),
  }
}
