import { closeSync, openSync } from "node:fs"
import { spawners } from "./limit-tag.ts"
import { hasProc } from "./platform.ts"
import { procRows, readProc } from "./proc.ts"
import { readPs } from "./ps.ts"
import type { ProcessRow } from "./row.ts"
import { inSlices } from "./slices.ts"

/** The live processes at one moment, indexed by what relates them. */
export interface ProcessTable {
  /** When the scan began, by `performance.now()`. */
  readonly readAt: number
  readonly byPid: ReadonlyMap<number, ProcessRow>
  readonly byParent: ReadonlyMap<number, ReadonlyArray<ProcessRow>>
  readonly bySession: ReadonlyMap<number, ReadonlyArray<ProcessRow>>
  readonly byTag: ReadonlyMap<string, ReadonlyArray<ProcessRow>>
  readonly byLimitTag: ReadonlyMap<number, ReadonlyArray<ProcessRow>>
}

const index = <Key>(rows: ReadonlyArray<ProcessRow>, keysOf: (row: ProcessRow) => ReadonlyArray<Key>) => {
  const groups = new Map<Key, Array<ProcessRow>>()
  for (const row of rows) {
    for (const key of keysOf(row)) {
      const group = groups.get(key)
      if (group) group.push(row)
      else groups.set(key, [row])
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
  byLimitTag: index(rows, ({ pid, limitTag }) => (limitTag === undefined || spawners.has(pid) ? [] : [limitTag])),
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
    return indexProcesses(hasProc() ? readProc() : await readPs(), began)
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
export const scanInSlices = async (): Promise<ProcessTable> => {
  const began = performance.now()
  return indexProcesses(await (hasProc() ? inSlices(procRows()) : readPs()), began)
}
