// What differs between the systems that ptyard runs on.
import { existsSync, readFileSync, realpathSync } from "node:fs"

/**
 * Whether processes are read from Linux's /proc. `PTYARD_PROCESSES=ps` selects `ps` and `lsof`, as on macOS, on Linux
 * too.
 */
export const hasProc = (): boolean => process.platform === "linux" && process.env.PTYARD_PROCESSES !== "ps"

/** The variables that choose how ptyard accesses the system, to pass on to its own helper programs. */
export const platformEnv = (): Record<string, string | undefined> => {
  const { PTYARD_PROCESSES, PTYARD_SYSTEM_CALLS } = process.env
  return { PTYARD_PROCESSES, PTYARD_SYSTEM_CALLS }
}

/** The path of a system tool, looked for in fixed folders. The caller's PATH is not used. */
export const systemTool = (name: string): string | undefined =>
  ["/usr/bin", "/bin", "/run/current-system/sw/bin"].map((folder) => `${folder}/${name}`).find(existsSync)

/**
 * A path to the same file that outlasts an upgrade. Homebrew and snap keep each version in a folder that they delete
 * later, and have a link to the current version.
 */
export const lastingPath = (path: string): string => {
  const linked = path
    .replace(/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/")
    .replace(/(\/snap\/[^/]+)\/x?\d+\//, "$1/current/")
  return linked !== path && readOrEmpty(() => realpathSync(linked)) === path ? linked : path
}

const isGone = (error: unknown) =>
  ["ENOENT", "ESRCH", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")

/**
 * Runs a read from /proc. Gives an empty string if the process has ended, as it can at any moment, or belongs to
 * another user.
 */
export const readOrEmpty = (read: () => string): string => {
  try {
    return read()
  } catch (error) {
    if (isGone(error)) return ""
    throw error
  }
}

/** The text of one of the kernel's files; empty if this system has none. */
export const kernelFile = (path: string): string => readOrEmpty(() => readFileSync(path, "utf8"))

/**
 * The JavaScript runtime and its version. Bun and Deno are checked first, because they report a version of Node too.
 */
export const runtimeName = (): string => {
  const { bun, deno, node } = process.versions
  if (bun) return `Bun ${bun}`
  return deno ? `Deno ${deno}` : `Node ${node}`
}

export const usesMusl = (): boolean => kernelFile("/proc/self/maps").includes("/ld-musl-")
