import { readFileSync } from "node:fs"
import { constants } from "node:os"
import { orNothing, parseStat, type ProcessRow, scanProcesses } from "./table.ts"

/** Sends a signal, and says whether there was a process of ours to take it. */
export const sendSignal = (pid: number, signal: string): boolean => {
  try {
    return process.kill(pid, signal)
  } catch {
    return false
  }
}

export const exists = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM"
  }
}

const signalNumbers: Readonly<Record<string, number>> = constants.signals

const bitOf = (signal: string) => 1 << ((signalNumbers[signal] ?? 0) - 1)

/** Whether a process catches or ignores a signal. */
export const heeds = ({ defaultSignals }: ProcessRow, signal: string): boolean => (defaultSignals & bitOf(signal)) === 0

const harmlessSignals = ["SIGCHLD", "SIGCONT", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGWINCH"]

/** The kernel's flag on a process that has taken a fatal signal, and is on its way out. */
const signalledFlag = 0x400

/** Whether a child has ended, or has been sent a signal that will end it. Only Linux tells of the second. */
export const isDying = (pid: number): boolean => {
  // In this order, since a signal is first pending and then taken.
  const [status = "", stat = ""] = ["status", "stat"].map((file) =>
    orNothing(() => readFileSync(`/proc/${pid}/${file}`, "utf8")),
  )
  // Another user's process may be hidden in /proc, but shows by refusing the null signal.
  if (stat === "") return !exists(pid)
  const mask = (name: string) => Number.parseInt(new RegExp(`${name}:\\s+\\w*(\\w{8})`).exec(status)?.[1] ?? "0", 16)
  const survivable = harmlessSignals.reduce((all, signal) => all | bitOf(signal), mask("SigBlk") | mask("SigCgt"))
  const { field, hasEnded } = parseStat(stat)
  return hasEnded || (field(9) & signalledFlag) !== 0 || ((mask("SigPnd") | mask("ShdPnd")) & ~survivable) !== 0
}

export const descendantsOf = ({ pid }: ProcessRow, rows: ReadonlyArray<ProcessRow>): Array<ProcessRow> =>
  rows.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child, rows)])

/** Signals that by custom tell a server to reload, and not to end. */
const reloadSignals = ["SIGHUP", "SIGUSR1", "SIGUSR2"]

/**
 * Passes a reload signal to the programs in a process group that handle it, and to their children. The shell that waits
 * for one, or the next in its pipeline, would only die of it. It says false, and sends nothing, if none is to be spared.
 */
export const signalHandlers = async (leader: number, signal: string): Promise<boolean> => {
  if (!reloadSignals.includes(signal)) return false
  const rows = (await scanProcesses()).bySession.get(leader)?.filter(({ group }) => group === leader) ?? []
  const handlers = rows.filter((row) => heeds(row, signal))
  const waitsForOne = (row: ProcessRow) => descendantsOf(row, rows).some((each) => handlers.includes(each))
  const children = handlers.flatMap((row) => descendantsOf(row, rows)).filter((row) => !waitsForOne(row))
  const receivers = new Set([...handlers, ...children])
  if (handlers.length === 0 || receivers.size === rows.length) return false
  for (const { pid } of receivers) sendSignal(pid, signal)
  return true
}
