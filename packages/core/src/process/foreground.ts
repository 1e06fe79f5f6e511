import { libc } from "./libc.ts"
import { hasProc, kernelFile } from "./platform.ts"
import { parseStat } from "./proc.ts"
import { outputOf } from "./tool.ts"

/**
 * The process group that a terminal's keys go to, and its leader's command line, which is empty once the leader has
 * ended.
 */
export interface Foreground {
  readonly group: number
  readonly argv: ReadonlyArray<string>
}

const fromProc = (pid: number): Foreground => {
  const group = parseStat(kernelFile(`/proc/${pid}/stat`)).field(8)
  const line = kernelFile(`/proc/${group}/cmdline`)
  return { group, argv: line.split("\0").slice(0, -1) }
}

const ps = async (column: string, pid: number) =>
  (await outputOf("ps", ["-ww", "-o", `${column}=`, "-p", `${pid}`])).trim()

export const fromPs = async (pid: number): Promise<Foreground> => {
  const group = Number(await ps("tpgid", pid))
  if (!(group > 0)) return { group, argv: [] }
  return { group, argv: libc("commandLines")?.(group)?.argv ?? (await ps("command", group)).match(/\S+/g) ?? [] }
}

/** What is in the foreground of the terminal that a process is on. Undefined if that cannot be learnt. */
export const readForeground = async (pid: number): Promise<Foreground | undefined> => {
  const found = hasProc() ? fromProc(pid) : await fromPs(pid)
  return found.group > 0 ? found : undefined
}
