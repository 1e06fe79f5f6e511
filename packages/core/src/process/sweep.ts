// Ends a set of processes. It uses real timers, not Effect's clock: processes end in real time, also under a TestClock.
import { setTimeout as sleep } from "node:timers/promises"
import { isInteractiveShell, isShell } from "./shell.ts"
import { descendantsOf, heeds, sendSignal } from "./signal.ts"
import { type ProcessRow, type ProcessTable, scanProcesses } from "./table.ts"

/** How long SIGKILL is given. Only a process stuck in the kernel, or another user's, outlasts it. */
const killPatienceMs = 3000

/** How long a parent is given to come to a halt, and to end once the grace has run out on its children. */
const parentPatienceMs = 2000

/** How a tree is asked to end. */
export interface SweepOptions {
  /** Default: SIGTERM, but SIGHUP for interactive shells, which ignore SIGTERM. `null` sends nothing at first. */
  readonly signal?: string | null | undefined
  readonly graceMs: number
  readonly abort?: AbortSignal
}

const keyOf = ({ pid, started }: ProcessRow) => `${pid} ${started}`

const isInteractive = (row: ProcessRow) => isShell(row.name) && isInteractiveShell(row.argv())

const endsAtOnce = (row: ProcessRow, signal: string) => (isInteractive(row) ? signal === "SIGHUP" : !heeds(row, signal))

/**
 * Signals every member, kills those left after the grace period, and names any that survive even that.
 *
 * When a terminal's first process ends, the kernel hangs up on the others, in the middle of their clean-up. That is
 * often a shell round the real program, or something that waits for one. So a parent that the signal would end at once
 * is halted instead, and is signalled when its descendants have gone.
 */
export const sweep = async (
  members: (table: ProcessTable) => Array<ProcessRow>,
  { signal, graceMs, abort }: SweepOptions,
): Promise<Array<string>> => {
  const look = async () => {
    const table = await scanProcesses()
    abort?.throwIfAborted()
    return members(table)
  }
  let left = await look()
  /** Calls `round` after each look, until nobody is left, the time is up, or it gives false. */
  const waitOut = async (millis: number, round: () => boolean | void) => {
    const deadline = performance.now() + millis
    for (let pause = 2; left.length > 0 && performance.now() < deadline; pause = Math.min(2 * pause, 50)) {
      if (round() === false) return
      await sleep(Math.min(pause, Math.max(0, deadline - performance.now())))
      left = await look()
    }
  }
  const signalFor = (row: ProcessRow) => signal ?? (isInteractive(row) ? "SIGHUP" : "SIGTERM")
  const ask = (row: ProcessRow) => {
    if (signal !== null) sendSignal(row.pid, signalFor(row))
    sendSignal(row.pid, "SIGCONT")
  }

  if (signal !== "SIGKILL") {
    const parents = new Set(left.map(({ parent }) => parent))
    const halts = (row: ProcessRow) =>
      signal !== null && parents.has(row.pid) && endsAtOnce(row, signalFor(row)) && sendSignal(row.pid, "SIGSTOP")
    /** Each halted parent, with those that it waits for. */
    const halted = new Map(left.filter(halts).map((row) => [keyOf(row), new Array<string>()]))
    // Until it has halted, a signal that its own parent passes on would still end it.
    await waitOut(parentPatienceMs, () => left.some((row) => halted.has(keyOf(row)) && !row.stopped))

    // Only those alive now are signalled: a later one may be doing a handler's clean-up.
    for (const row of left) {
      if (halted.has(keyOf(row))) halted.set(keyOf(row), descendantsOf(row, left).map(keyOf))
      else ask(row)
    }
    await waitOut(graceMs, () => {
      const alive = new Set(left.map(keyOf))
      for (const row of left) {
        if (halted.get(keyOf(row))?.every((key) => !alive.has(key)) && halted.delete(keyOf(row))) ask(row)
      }
    })

    // The grace was its children's. An interactive shell still has its history to save.
    const late = left.filter((row) => halted.has(keyOf(row)))
    if (late.length > 0) {
      for (const row of left) if (!halted.has(keyOf(row))) sendSignal(row.pid, "SIGKILL")
      late.forEach(ask)
      await waitOut(parentPatienceMs, () => {})
    }
  }
  await waitOut(killPatienceMs, () => left.forEach((row) => sendSignal(row.pid, "SIGKILL")))
  return left.map((row) => `${row.name} (${row.pid})`)
}
