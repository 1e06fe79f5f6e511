import { limitTagOf } from "./limit-tag.ts"
import { keyOf, type ProcessRow, tagVariable } from "./row.ts"
import { findShared } from "./shared-servers.ts"
import { sweep, type SweepOptions } from "./sweep.ts"
import { type ProcessTable, reserveScan, scanProcesses } from "./table.ts"

/** How a tree is ended. */
export interface TreeSweep extends SweepOptions {
  /** Spare the shared servers: the well-known servers, and those with these names. Default: spare none. */
  readonly sparing?: ReadonlyArray<string> | undefined
}

/** The processes that did not simply end in a sweep, each as `name (pid)`. */
export interface SweepResult {
  /** The processes that outlasted the grace period, and got SIGKILL. */
  readonly killed: ReadonlyArray<string>
  /** The processes that outlived SIGKILL too. */
  readonly survivors: ReadonlyArray<string>
  /** The shared servers, which were left alone. */
  readonly spared: ReadonlyArray<string>
}

/**
 * All the processes that came from one program: its descendants, its kernel session, and the processes with its tag in
 * their environment or as their limit tag.
 */
interface ProcessTree {
  /** Names the process, just started, that leads the tree's kernel session. */
  lead(pid: number): void
  members(table: ProcessTable): Array<ProcessRow>
  /**
   * Returns the remaining members, and stops trusting the leader's pid, which the system may now give to another
   * process.
   */
  release(): Promise<Array<ProcessRow>>
  /** The members that a sweep with this `sparing` would end, each as `name (pid)`. */
  leftovers(table: ProcessTable, sparing: TreeSweep["sparing"]): Array<string>
  /** Signals every member, and kills those left after the grace period. */
  sweep(options: TreeSweep, abort?: AbortSignal): Promise<SweepResult>
}

/** The environment that tags a process as part of the tree `tag`, and of any tree that this process is in. */
export const tagEnvironment = (tag: string): Record<string, string> => ({
  [tagVariable]: [process.env[tagVariable], tag].filter(Boolean).join(","),
})

const described = ({ name, pid }: ProcessRow) => `${name} (${pid})`

export const makeProcessTree = (tag: string): ProcessTree => {
  reserveScan()
  const limitTag = limitTagOf(tag)
  let leader: number | undefined
  let known: ReadonlyArray<ProcessRow> = []
  /** When `known` or `leader` was last set. A table that was read earlier is out of date, and must not change them. */
  let learntAt = 0
  /** The members at the end of the program; undefined while it runs. */
  let atEnd: ReadonlySet<string> | undefined = new Set()
  let sparedBefore: ReadonlySet<string> = new Set()

  const members = (table: ProcessTable) => {
    const led = leader === undefined ? [] : [table.byPid.get(leader) ?? [], table.bySession.get(leader) ?? []].flat()
    const again = known.flatMap(({ pid, started }) => {
      const row = table.byPid.get(pid)
      return row?.started === started ? row : []
    })
    const found = new Set([
      ...led,
      ...again,
      ...(table.byTag.get(tag) ?? []),
      ...(table.byLimitTag.get(limitTag) ?? []),
    ])
    // A process has only its innermost tree's limit tag. The trees inside this tree are named by the tags that follow
    // `tag`.
    const inner = new Set((table.byTag.get(tag) ?? []).flatMap(({ tags }) => tags.slice(tags.indexOf(tag) + 1)))
    for (const each of inner) table.byLimitTag.get(limitTagOf(each))?.forEach((row) => found.add(row))
    for (const row of found) table.byParent.get(row.pid)?.forEach((child) => found.add(child))
    const all = [...found].filter((row) => row.pid !== process.pid)
    if (table.readAt < learntAt) return all
    learntAt = table.readAt
    known = all
    // A pid stays reserved only while a process or a kernel session bears it.
    if (led.length === 0) leader = undefined
    return all
  }

  const sharedAmong = (all: ReadonlyArray<ProcessRow>, names: ReadonlyArray<string>, own?: ReadonlySet<string>) =>
    findShared(all, {
      names,
      isOwn: (row) => row.pid === leader || own?.has(keyOf(row)) === true,
      isShared: (row) => sparedBefore.has(keyOf(row)),
      isLate: (row) => atEnd?.has(keyOf(row)) === false,
    })

  const sweepOwn = async ({ sparing: names, ...options }: TreeSweep, abort?: AbortSignal) => {
    // Once its terminal or its parent has gone, any process looks detached. So a process that was once found to be the
    // tree's own stays so.
    const own = new Set<string>()
    let servers: ReadonlyArray<ProcessRow> = []
    const ownMembers = (table: ProcessTable) => {
      const all = members(table)
      if (!names) return all
      const found = sharedAmong(all, names, own)
      servers = found.servers
      sparedBefore = new Set(Array.from(found.spared, keyOf))
      const rest = all.filter((row) => !found.spared.has(row))
      for (const row of rest) own.add(keyOf(row))
      return rest
    }
    const { killed, survivors } = await sweep(ownMembers, options, abort)
    return { killed: killed.map(described), survivors: survivors.map(described), spared: servers.map(described) }
  }

  return {
    lead: (pid) => {
      leader = pid
      learntAt = performance.now()
      atEnd = undefined
    },
    members,
    release: async () => {
      const left = await scanProcesses()
        .then(members)
        .finally(() => (leader = undefined))
      atEnd = new Set(left.map(keyOf))
      return left
    },
    leftovers: (table, sparing) => {
      const all = members(table)
      const spared = sparing && sharedAmong(all, sparing).spared
      return all.filter((row) => !spared?.has(row)).map(described)
    },
    sweep: sweepOwn,
  }
}
