import { setTimeout as sleep } from "node:timers/promises"
import { isInteractiveShell, isShell } from "./shell.ts"
import { type ProcessRow, type ProcessTable, reserveScan, scanProcesses, tagVariable } from "./table.ts"

/** How long SIGKILL is given. Only a process stuck in the kernel, or another user's, outlasts it. */
const killPatienceMs = 3000

/** How a tree is asked to end. */
export interface SweepOptions {
  /** Default: SIGTERM, but SIGHUP for interactive shells, which ignore SIGTERM. `null` sends nothing at first. */
  readonly signal?: string | null | undefined
  readonly graceMs: number
  readonly abort?: AbortSignal
}

/** All the processes that came from one program: its descendants, its kernel session, and those with its tag. */
export interface ProcessTree {
  /** Names the process, just started, that leads the tree's kernel session. */
  lead(pid: number): void
  members(table: ProcessTable): Array<ProcessRow>
  /** Notes who is left, and stops trusting the leader's pid, which the system may now give to another process. */
  release(): Promise<void>
  /** Signals every member, kills those left after the grace period, and names any that survive even that. */
  sweep(options: SweepOptions): Promise<Array<string>>
}

/** The environment that marks a process as part of the tree `tag`, and of any tree that this process is in. */
export const tagEnvironment = (tag: string): Record<string, string> => ({
  [tagVariable]: [process.env[tagVariable], tag].filter(Boolean).join(","),
})

/** Sends a signal, and says whether there was a process of ours to take it. */
export const sendSignal = (pid: number, signal: string): boolean => {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

const politeSignal = (row: ProcessRow) => (isShell(row.name) && isInteractiveShell(row.argv()) ? "SIGHUP" : "SIGTERM")

export const makeProcessTree = (tag: string): ProcessTree => {
  reserveScan()
  let leader: number | undefined
  let known: ReadonlyArray<ProcessRow> = []

  const members = (table: ProcessTable) => {
    const led = leader === undefined ? [] : [table.byPid.get(leader) ?? [], table.bySession.get(leader) ?? []].flat()
    // A pid stays reserved only while a process or a kernel session bears it.
    if (led.length === 0) leader = undefined
    const again = known.flatMap(({ pid, started }) => {
      const row = table.byPid.get(pid)
      return row?.started === started ? row : []
    })
    const found = new Set([...led, ...again, ...(table.byTag.get(tag) ?? [])])
    for (const row of found) table.byParent.get(row.pid)?.forEach((child) => found.add(child))
    const all = [...found].filter((row) => row.pid !== process.pid)
    known = all
    return all
  }

  // Real timers, not Effect's clock: processes end in real time, also under a TestClock.
  const sweep = async ({ signal, graceMs, abort }: SweepOptions) => {
    const look = async () => {
      const table = await scanProcesses()
      abort?.throwIfAborted()
      return members(table)
    }
    let left = await look()
    const waitOut = async (millis: number, eachRound: () => void) => {
      const deadline = performance.now() + millis
      for (let pause = 2; left.length > 0 && performance.now() < deadline; pause = Math.min(2 * pause, 50)) {
        eachRound()
        await sleep(Math.min(pause, Math.max(0, deadline - performance.now())))
        left = await look()
      }
    }
    if (signal !== "SIGKILL") {
      // Only those alive now are signalled: a later one may be doing a handler's clean-up.
      for (const row of left) {
        if (signal !== null) sendSignal(row.pid, signal ?? politeSignal(row))
        sendSignal(row.pid, "SIGCONT")
      }
      await waitOut(graceMs, () => {})
    }
    await waitOut(killPatienceMs, () => left.forEach((row) => sendSignal(row.pid, "SIGKILL")))
    return left.map((row) => `${row.name} (${row.pid})`)
  }

  return {
    lead: (pid) => void (leader = pid),
    members,
    release: async () => {
      members(await scanProcesses())
      leader = undefined
    },
    sweep,
  }
}
