import { constants } from "node:os"
import { hasProc, kernelFile } from "./platform.ts"
import { parseStat } from "./proc.ts"
import { descendantsOf, type ProcessRow, type SignalMasks } from "./row.ts"
import { isFilter, isShell } from "./shell.ts"
import { scanProcesses } from "./table.ts"

/** Sends a signal, and returns whether the process exists and may be signalled by this user. */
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

/** Where the system does not say, shells, filters and `sleep` are taken to catch nothing, and other programs everything. */
const masksOf = ({ signals, name }: ProcessRow): SignalMasks =>
  signals() ?? { ignored: 0, caught: isShell(name) || isFilter(name) || name === "sleep" ? 0 : ~0 }

const catches = (row: ProcessRow, signal: string) => (masksOf(row).caught & bitOf(signal)) !== 0

export const ignores = (row: ProcessRow, signal: string): boolean => (masksOf(row).ignored & bitOf(signal)) !== 0

/** Whether a process catches or ignores a signal. */
export const catchesOrIgnores = (row: ProcessRow, signal: string): boolean =>
  catches(row, signal) || ignores(row, signal)

/**
 * Whether a shell would catch a signal though it has no trap for it, only to tidy up and end. zsh and the Korn shells do
 * so with SIGHUP. With a trap on EXIT, bash does so with every fatal signal, even SIGILL, which no script traps.
 */
export const catchesByDefault = (row: ProcessRow, signal: string): boolean =>
  isShell(row.name) &&
  catches(row, signal) &&
  (catches(row, "SIGILL") || (signal === "SIGHUP" && /^(?:zsh|m?ksh)$/.test(row.name)))

const harmlessSignals = ["SIGCHLD", "SIGCONT", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU", "SIGURG", "SIGWINCH"]

/** The kernel's flag on a process that has received a fatal signal, and is exiting. */
const signalledFlag = 0x400

/** Whether a child has ended, or has been sent a signal that will end it. Only Linux reveals such a signal. */
export const isDying = (pid: number): boolean => {
  if (!hasProc()) return !exists(pid)
  // In this order, since a signal is first pending and then taken.
  const [status = "", stat = ""] = ["status", "stat"].map((file) => kernelFile(`/proc/${pid}/${file}`))
  // Another user's process may be hidden in /proc, but shows by refusing the null signal.
  if (stat === "") return !exists(pid)
  const mask = (name: string) => Number.parseInt(new RegExp(`${name}:\\s+\\w*(\\w{8})`).exec(status)?.[1] ?? "0", 16)
  const survivable = harmlessSignals.reduce((all, signal) => all | bitOf(signal), mask("SigBlk") | mask("SigCgt"))
  const { field, hasEnded } = parseStat(stat)
  return hasEnded || (field(9) & signalledFlag) !== 0 || ((mask("SigPnd") | mask("ShdPnd")) & ~survivable) !== 0
}

/** Signals that by custom tell a server to reload, and not to end. */
const reloadSignals = ["SIGHUP", "SIGUSR1", "SIGUSR2"]

/**
 * Sends a reload signal to the programs in a process group that handle it, and to their children. The rest of the
 * group, such as a shell that waits for a handler or the next program in its pipeline, would only die of the signal.
 * Returns false, and sends nothing, if there is no handler or no process to spare.
 */
export const signalHandlers = async (leader: number, signal: string): Promise<boolean> => {
  if (!reloadSignals.includes(signal)) return false
  const rows = (await scanProcesses()).bySession.get(leader)?.filter(({ group }) => group === leader) ?? []
  const catchers = rows.filter((row) => catches(row, signal))
  const wrapsCatcher = (row: ProcessRow) => descendantsOf(row, rows).some((each) => catchers.includes(each))
  const handlers = catchers.filter((row) => !(catchesByDefault(row, signal) && wrapsCatcher(row)))
  const waitsForOne = (row: ProcessRow) => descendantsOf(row, rows).some((each) => handlers.includes(each))
  const children = handlers.flatMap((row) => descendantsOf(row, rows)).filter((row) => !waitsForOne(row))
  const receivers = new Set([...handlers, ...children])
  if (handlers.length === 0 || receivers.size === rows.length) return false
  for (const { pid } of receivers) sendSignal(pid, signal)
  return true
}
