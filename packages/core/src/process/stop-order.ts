// The order in which a stop signals processes. If all were signalled at once, a program could lose its clean-up or its
// last output:
// - When a terminal's first process ends, the kernel hangs up on the others. The first is often a shell round the
//   program, or waits for such a shell. So a parent that the signal would end is paused until its descendants end.
// - A process that reads from a pipeline is left to read to the end of its input.
import { descendantsOf, keyOf, type ProcessRow } from "./row.ts"
import { isFilter } from "./shell.ts"

interface StopOrder {
  /**
   * The processes in `left` that should be signalled now. Each is returned once. Processes that began after the order
   * was made never are.
   */
  due(left: ReadonlyArray<ProcessRow>, now: number): Array<ProcessRow>
  isWaiting(row: ProcessRow): boolean
}

/** Where pipes cannot be seen: a shell starts the parts of a pipeline in order, and in one group. */
const isEarlierInJob = (row: ProcessRow, { pid, parent, group }: ProcessRow) =>
  row.parent === parent && row.group === group && row.pid < pid

/** `flushMs` is how long the reader of a pipe has to end by itself, after its writers have. */
export const makeStopOrder = (
  rows: ReadonlyArray<ProcessRow>,
  isPaused: (row: ProcessRow) => boolean,
  flushMs: number,
): StopOrder => {
  const outputs = rows.map((row) => ({ row, pipes: [row.pipeAt?.(1), row.pipeAt?.(2)] }))
  const writersTo = (reader: ProcessRow) => {
    if (!reader.pipeAt) return isFilter(reader.name) ? rows.filter((row) => isEarlierInJob(row, reader)) : []
    const input = reader.pipeAt(0)
    return outputs.flatMap(({ row, pipes }) => (input && row !== reader && pipes.includes(input) ? row : []))
  }
  const turns = new Map(
    rows.map((row) => {
      const after = (isPaused(row) ? descendantsOf(row, rows) : writersTo(row)).map(keyOf)
      return [keyOf(row), { after, readyAt: after.length === 0 ? -Infinity : Infinity }]
    }),
  )
  const isWaiting = (row: ProcessRow) => turns.has(keyOf(row))

  return {
    isWaiting,
    due: (left, now) => {
      const alive = new Set(left.map(keyOf))
      const isBlocked = (row: ProcessRow) => turns.get(keyOf(row))?.after.some((key) => alive.has(key))
      // Every remaining process waits for another, as after `exec > >(tee log)`.
      const deadlocked = left.every(isBlocked)
      return left.filter((row) => {
        const turn = turns.get(keyOf(row))
        if (!turn || (isBlocked(row) && !deadlocked)) return false
        turn.readyAt = Math.min(turn.readyAt, isPaused(row) && !deadlocked ? now : now + flushMs)
        return now >= turn.readyAt && turns.delete(keyOf(row))
      })
    },
  }
}
