import { constants } from "node:os"
import { isShell } from "./shell.ts"
import { type ProcessRow, scanProcesses } from "./table.ts"

/** Sends a signal, and says whether there was a process of ours to take it. */
export const sendSignal = (pid: number, signal: string): boolean => {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

const signalNumbers: Readonly<Record<string, number>> = constants.signals

/** Whether a process catches or ignores a signal. */
export const heeds = ({ defaultSignals }: ProcessRow, signal: string): boolean =>
  (defaultSignals & (1 << ((signalNumbers[signal] ?? 0) - 1))) === 0

export const descendantsOf = ({ pid }: ProcessRow, rows: ReadonlyArray<ProcessRow>): Array<ProcessRow> =>
  rows.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child, rows)])

/** Signals that by custom tell a server to reload, and not to end. */
const reloadSignals = ["SIGHUP", "SIGUSR1", "SIGUSR2"]

/**
 * Passes a reload signal to a process group, past the shells that wait for a program which handles it: they would die
 * of it, and end the terminal. It says false, and sends nothing, if there is no such shell.
 */
export const signalPastShells = async (leader: number, signal: string): Promise<boolean> => {
  if (!reloadSignals.includes(signal)) return false
  const rows = (await scanProcesses()).bySession.get(leader)?.filter(({ group }) => group === leader) ?? []
  const isSpared = (row: ProcessRow) =>
    isShell(row.name) && !heeds(row, signal) && descendantsOf(row, rows).some((each) => heeds(each, signal))
  if (!rows.some(isSpared)) return false
  for (const row of rows) if (!isSpared(row)) sendSignal(row.pid, signal)
  return true
}
