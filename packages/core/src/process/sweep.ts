// Ends a set of processes. It uses real timers, not Effect's clock: processes end in real time, also under a TestClock.
import { setTimeout as sleep } from "node:timers/promises"
import { descendantsOf, keyOf, type ProcessRow } from "./row.ts"
import { isInteractiveShell, isShell } from "./shell.ts"
import { catchesByDefault, catchesOrIgnores, ignores, sendSignal } from "./signal.ts"
import { makeStopOrder } from "./stop-order.ts"
import { type ProcessTable, scanProcesses } from "./table.ts"

/** How long SIGKILL is given. Only a process stuck in the kernel, or another user's, outlasts it. */
const killTimeoutMs = 3000

/** How long a parent is given to come to a halt, and to end once the grace has run out on its children. */
const parentTimeoutMs = 2000

/** How long the next in a pipeline is given to end by itself. One that ignores the end of its input loses this much grace. */
const flushMs = 1000

/** How a tree is asked to end. */
export interface SweepOptions {
  /** Default: SIGTERM, but SIGHUP for interactive shells, which ignore SIGTERM. `null` sends nothing at first. */
  readonly signal?: string | null | undefined
  readonly graceMs: number
}

const isInteractive = (row: ProcessRow) => isShell(row.name) && isInteractiveShell(row.argv())

/** A terminal's first process that runs its trap on EXIT and ends. A child that ignores the signal may need that trap. */
const endsAfterTrap = (row: ProcessRow, signal: string, rows: ReadonlyArray<ProcessRow>) =>
  row.pid === row.session &&
  row.foregroundGroup > 0 &&
  catchesByDefault(row, signal) &&
  !descendantsOf(row, rows).some((child) => ignores(child, signal))

const endsAtOnce = (row: ProcessRow, signal: string, rows: ReadonlyArray<ProcessRow>) =>
  isInteractive(row) ? signal === "SIGHUP" : !catchesOrIgnores(row, signal) || endsAfterTrap(row, signal, rows)

/** Signals every member in its turn, and kills those left after the grace period. `survivors` outlive even that. */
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
  /** Calls `round` after each look, until nobody is left, the time is up, or it gives false. */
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

  /** Those that were asked to end, and had to be killed. */
  const killed = new Map<string, ProcessRow>()
  const kill = (row: ProcessRow) => {
    if (sendSignal(row.pid, "SIGKILL") && signal !== "SIGKILL") killed.set(keyOf(row), row)
  }

  if (signal !== "SIGKILL") {
    const parents = new Set(left.map(({ parent }) => parent))
    const tryPause = (row: ProcessRow) =>
      signal !== null && parents.has(row.pid) && endsAtOnce(row, signalFor(row), left) && sendSignal(row.pid, "SIGSTOP")
    pausedRows = left.filter(tryPause)
    const paused = new Set(pausedRows.map(keyOf))
    const isPaused = (row: ProcessRow) => paused.has(keyOf(row))
    // Until it has halted, a signal that its own parent passes on would still end it.
    await pollUntilGone(parentTimeoutMs, () => left.some((row) => isPaused(row) && !row.stopped))

    // Only those alive now are signalled: a later one may be doing a handler's clean-up.
    const order = makeStopOrder(left, isPaused, Math.min(flushMs, graceMs / 2))
    const askThoseDue = () => order.due(left, performance.now()).forEach(askToEnd)
    askThoseDue()
    await pollUntilGone(graceMs, askThoseDue)

    // A halted parent's children have used up the grace. Give it time too: an interactive shell saves its history.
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
