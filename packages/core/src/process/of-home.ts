// Finds a home's processes in the process table, where a deleted socket or a dead daemon cannot hide them.
import { existsSync, readdirSync, statSync } from "node:fs"
import { join } from "node:path"
import { limitTagIn, limitTagOf } from "./limit-tag.ts"
import { hasProc, kernelFile } from "./platform.ts"
import { type ProcessRow, tagVariable } from "./row.ts"
import { scanProcesses } from "./table.ts"

/** A home's daemon or keeper. */
export interface HomeServer {
  readonly role: "daemon" | "keeper"
  readonly pid: number
}

/** The process title of a daemon or a keeper. Every release has used this form. */
export const titleOf = (role: HomeServer["role"], home: string): string => `ptyard ${role} ${home}`

/** Undefined for a folder that is missing, or closed to us. */
const identityOf = (folder: string) => {
  try {
    const { dev, ino } = statSync(folder, { bigint: true })
    return `${dev} ${ino}`
  } catch {
    return undefined
  }
}

/** The daemons and keepers of a home, under any of its paths. The same path in a container is another home. */
export const findServers = async (home: string): Promise<Array<HomeServer>> => {
  const wanted = identityOf(home)
  if (wanted === undefined) return []
  return [...(await scanProcesses()).byPid.values()].flatMap(({ pid, name, argv }): Array<HomeServer> => {
    if (pid === process.pid || !name.startsWith("ptyard")) return []
    const [, role, path] = /^ptyard (daemon|keeper) (\/.*)$/s.exec(argv().join(" ").trimEnd()) ?? []
    if (path === undefined || identityOf(hasProc() ? `/proc/${pid}/root${path}` : path) !== wanted) return []
    return [{ role: role === "daemon" ? "daemon" : "keeper", pid }]
  })
}

/**
 * The processes that are tagged with the id of one of a home's sessions. Only a daemon can tell which of them should be
 * ended.
 */
export const findSessionProcesses = async (home: string): Promise<Array<ProcessRow>> => {
  const folder = join(home, "sessions")
  if (!existsSync(folder)) return []
  const ids = new Set(readdirSync(folder))
  const limitTags = new Set<number | undefined>(Array.from(ids, limitTagOf))
  // In a copy of a home, a tag is the session's id with a suffix.
  const isOfSession = (tag: string) => ids.has(tag.split(".", 1).join())
  return [...(await scanProcesses()).byPid.values()].filter(
    ({ pid, tags, limitTag }) => pid !== process.pid && (limitTags.has(limitTag) || tags.some(isOfSession)),
  )
}

/** Whether ptyard has started this process or an ancestor of it: as a session, a probe, a hook or a stop command. */
export const isStartedByPtyard = (): boolean =>
  Boolean(process.env[tagVariable]) || limitTagIn(kernelFile("/proc/self/limits")) !== undefined
