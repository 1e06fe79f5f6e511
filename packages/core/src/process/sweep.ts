// Ends a set of processes. It uses real timers, not Effect's clock: processes end in real time, also under a TestClock.
import { setTimeout as sleep } from "node:timers/promises"
import { descendantsOf, keyOf, type ProcessRow } from "./row.ts"
import { isInteractiveShell, isShell } from "./shell.ts"
import { catchesByDefault, catchesOrIgnores, ignores, sendSignal } from "./signal.ts"
import { makeStopOrder } from "./stop-order.ts"
import { type ProcessTable, scanProcesses } from "./table.ts"

/**
 * How long processes get to die after SIGKILL. Only a process stuck in the kernel, or another user's, outlasts this.
 *
 * This is one part of the 17 s that a stop can take beyond its grace period (docs/reference/limits.md):
 * - 4 s for a paused parent: `parentTimeoutMs` to pause, and as long again to end;
 * - 3 s for SIGKILL;
 * - 10 s for the exit to be reported, or 1 s if a process is left (see session/actor/lifecycle.ts).
 */
const killTimeoutMs = 3000

/** How long a parent gets to pause after SIGSTOP, and again to end once its children have used up the grace period. */
const parentTimeoutMs = 2000

/**
 * How long the reader of a pipeline gets to end by itself. A reader that ignores the end of its input loses this much
 * grace.
 */
const flushMs = 1000

/** How a tree is asked to end. */
export interface SweepOptions {
  /** Default: SIGTERM, but SIGHUP for interactive shells, which ignore SIGTERM. `null` sends nothing at first. */
  readonly signal?: string | null | undefined
  readonly graceMs: number
}

const isInteractive = (row: ProcessRow) =>
  (isShell(row.name) || row.name === "busybox") && isInteractiveShell(row.argv())

/**
 * Whether this is a terminal's first process, and would run its trap on EXIT and end. False if a child ignores the
 * signal, because that child may need the trap.
 */
const endsAfterTrap = (row: ProcessRow, signal: string, rows: ReadonlyArray<ProcessRow>) =>
  row.pid === row.session &&
  row.foregroundGroup > 0 &&
  catchesByDefault(row, signal) &&
  !descendantsOf(row, rows).some((child) => ignores(child, signal))

const endsAtOnce = (row: ProcessRow, signal: string, rows: ReadonlyArray<ProcessRow>) =>
  isInteractive(row) ? signal === "SIGHUP" : !catchesOrIgnores(row, signal) || endsAfterTrap(row, signal, rows)

/**
 * Signals every member in its turn, and kills the members that are left after the grace period. `survivors` outlive
 * even SIGKILL.
 */
export const sweep = async (
  members: (table: ProcessTable) => Array<ProcessRow>,
  { signal, graceMs }: SweepOptions,
  abort?: AbortSignal,
): Promise<{ readonly killed: Array<ProcessRow>; readonly survivors: Array<ProcessRow> }> => {
  let pausedRows: Array<ProcessRow> = []
  const scanMembers = async () => {
    const table = await scanProcesses().catch((error) => {
      // A stop that fails must not leave a program frozen.
      for (const { pid } of pausedRows) sendSignal(pid, "SIGCONT")
      throw error
    })
    abort?.throwIfAborted()
    return members(table)
  }
  let left = await scanMembers()
  /** Calls `round` after each scan, until no member is left, the time is up, or `round` returns false. */
  const pollUntilGone = async (millis: number, round: () => boolean | void) => {
    const deadline = performance.now() + millis
    for (let pause = 2; left.length > 0 && performance.now() < deadline; pause = Math.min(2 * pause, 50)) {
      if (round() === false) return
      await sleep(Math.min(pause, Math.max(0, deadline - performance.now())))
      left = await scanMembers()
    }
  }
  const signalFor = (row: ProcessRow) => signal ?? (isInteractive(row) ? "SIGHUP" : "SIGTERM")
  const askToEnd = (row: ProcessRow) => {
    if (signal !== null) sendSignal(row.pid, signalFor(row))
    sendSignal(row.pid, "SIGCONT")
  }

  /** The processes that were asked to end, and had to be killed. */
  const killed = new Map<string, ProcessRow>()
  const kill = (row: ProcessRow) => {
    if (sendSignal(row.pid, "SIGKILL") && signal !== "SIGKILL" && !row.isExiting) killed.set(keyOf(row), row)
  }

  if (signal !== "SIGKILL") {
    const parents = new Set(left.map(({ parent }) => parent))
    const tryPause = (row: ProcessRow) =>
      signal !== null && parents.has(row.pid) && endsAtOnce(row, signalFor(row), left) && sendSignal(row.pid, "SIGSTOP")
    pausedRows = left.filter(tryPause)
    const paused = new Set(pausedRows.map(keyOf))
    const isPaused = (row: ProcessRow) => paused.has(keyOf(row))
    // Wait for the parents to pause. Until then, a signal that their own parent passes on would still end them.
    await pollUntilGone(parentTimeoutMs, () => left.some((row) => isPaused(row) && !row.stopped))

    // Only the processes that are alive now are signalled: a later process may be doing a signal handler's clean-up.
    const order = makeStopOrder(left, isPaused, Math.min(flushMs, graceMs / 2))
    const askThoseDue = () => order.due(left, performance.now()).forEach(askToEnd)
    askThoseDue()
    await pollUntilGone(graceMs, askThoseDue)

    // A paused parent's children have used up the grace period. Give the parent time too: an interactive shell saves
    // its history.
    const late = left.filter((row) => isPaused(row) && order.isWaiting(row))
    if (late.length > 0) {
      for (const row of left) if (!late.includes(row)) kill(row)
      late.forEach(askToEnd)
      await pollUntilGone(parentTimeoutMs, () => {})
    }
  }
  await pollUntilGone(killTimeoutMs, () => left.forEach(kill))
  return { killed: [...killed.values()], survivors: left }
}
