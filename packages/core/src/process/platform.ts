// What differs between the systems that ptyard runs on.
import { existsSync, readFileSync } from "node:fs"

/** Whether processes are read from Linux's /proc. `PTYARD_PROCESSES=ps` selects the way of macOS on Linux too. */
export const hasProc = (): boolean => process.platform === "linux" && process.env.PTYARD_PROCESSES !== "ps"

/** The variables that choose how ptyard meets the system, for the programs of its own that it starts. */
export const platformEnv = (): Record<string, string | undefined> => {
  const { PTYARD_PROCESSES, PTYARD_SYSTEM_CALLS } = process.env
  return { PTYARD_PROCESSES, PTYARD_SYSTEM_CALLS }
}

/** Where the system has one of its own tools. The caller's PATH has no say. */
export const systemTool = (name: string): string | undefined =>
  ["/usr/bin", "/bin", "/run/current-system/sw/bin"].map((folder) => `${folder}/${name}`).find(existsSync)

const isGone = (error: unknown) =>
  ["ENOENT", "ESRCH", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")

/** Reads from /proc, where a process can end at any moment and another user's files are closed to us. */
export const orNothing = (read: () => string): string => {
  try {
    return read()
  } catch (error) {
    if (isGone(error)) return ""
    throw error
  }
}

/** The text of one of the kernel's files; empty if this system has none. */
export const kernelFile = (path: string): string => orNothing(() => readFileSync(path, "utf8"))

/** The JavaScript runtime and its version. Others claim a version of Node too. */
export const runtimeName = (): string => {
  const { bun, deno, node } = process.versions
  if (bun) return `Bun ${bun}`
  return deno ? `Deno ${deno}` : `Node ${node}`
}

export const usesMusl = (): boolean => kernelFile("/proc/self/maps").includes("/ld-musl-")
