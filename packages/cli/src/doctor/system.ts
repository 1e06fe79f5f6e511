// The doctor's checks of the machine.
import {
  canSetLimitTag,
  hasProc,
  nodeReport,
  ownLimits,
  runtimeName,
  systemTool,
  tryAbilities,
  usesMusl,
} from "@ptyard/core/internal/system"
import { formatBytes } from "@ptyard/core/internal/text"
import { accessSync, constants, existsSync, statfsSync, statSync } from "node:fs"
import { dirname, join } from "node:path"
import { type Finding, findingsOf } from "./finding.ts"

export const platform = (): Finding => {
  const { ok, warning, failed } = findingsOf("platform")
  const found = `${process.platform} on ${process.arch}, ${runtimeName()}`
  if (!["linux", "darwin"].includes(process.platform)) return failed(found, "Use Linux or macOS; on Windows, use WSL.")
  if (hasProc()) return ok(found)
  if (!systemTool("ps")) return failed(`${found}, without ps`, "Install ps: without it, no session can be stopped.")
  const advice = "A server that detaches itself and changes its title outlives a stop: run it in the foreground."
  return warning(`${found}; processes are found through ps`, advice)
}

export const libc = (): Finding => {
  const { ok, warning } = findingsOf("libc")
  if (process.platform !== "linux") return ok("the system's own")
  if (!usesMusl()) return ok(`glibc ${nodeReport().header.glibcVersionRuntime}`)
  return warning(
    "musl",
    "node-pty's ready-made addon needs glibc: use a system or an image that has it, such as Debian.",
  )
}

export const systemCalls = (): Finding => {
  const { ok, warning } = findingsOf("system calls")
  const { unavailable, off } = tryAbilities()
  if (unavailable) {
    const remedy =
      process.env.PTYARD_SYSTEM_CALLS === "0"
        ? "Unset that variable"
        : "Install ptyard with its optional dependency koffi"
    const losses = Array.from(new Set(off.map(({ loss }) => loss)), (loss) => `without them, ${loss}`)
    return warning([`not available: ${unavailable}`, ...losses].join("\n"), `${remedy}.`)
  }
  if (off.length > 0) {
    const lines = off.map(({ does, why, loss }) => `${does} is off (${why}): ${loss}`)
    return warning(lines.join("\n"), "All else works. If the cause is not this system's age or a sandbox, report it.")
  }
  if (hasProc() && !canSetLimitTag())
    return warning(
      "there is a hard limit on file locks",
      "Lift it (ulimit -H -x unlimited). Until then a stop misses servers that detach themselves and change their title, such as redis and nginx.",
    )
  return ok("koffi loads, and every call passes its trial")
}

/**
 * How many sessions fit in a limit on open files. A session has its terminal's two ends open, and its log. The daemon
 * keeps some descriptors for itself.
 */
const sessionsWithin = (openFiles: number): number => Math.max(0, Math.floor((openFiles - 64) / 3))

export const enoughSessions = 100

export const limits = (): Finding => {
  const { ok, warning } = findingsOf("limits")
  const { nofile, fsize, cpu } = ownLimits()
  const openFiles = nofile?.soft ?? Infinity
  const found = `${openFiles} open files, enough for about ${sessionsWithin(openFiles)} sessions`
  if (sessionsWithin(openFiles) < enoughSessions) return warning(found, "Raise the hard limit: see ulimit -H -n.")
  if (Math.min(fsize?.hard ?? Infinity, cpu?.hard ?? Infinity) < Infinity)
    return warning(
      `${found}; there is a hard limit on the size of files or on processor time`,
      "A daemon that is started from here may be unable to lift it: start it from a shell without one.",
    )
  return ok(openFiles === Infinity ? "no limit on open files" : found)
}

const leastFreeBytes = 64 * 1024 * 1024

export const home = (folder: string): Finding => {
  const { ok, warning, failed } = findingsOf("home")
  const elsewhere = "Set PTYARD_HOME to a folder of your own."
  let nearest = folder
  while (!existsSync(nearest)) nearest = dirname(nearest)
  try {
    if (!statSync(nearest).isDirectory()) return failed(`${nearest} is not a folder`, elsewhere)
    accessSync(nearest, constants.W_OK | constants.X_OK)
    const run = statSync(join(folder, "run"), { throwIfNoEntry: false })
    if (run && run.uid !== process.getuid?.()) return failed(`${folder} belongs to another user`, elsewhere)
    const { bavail, bsize } = statfsSync(nearest)
    const found = `${folder}${nearest === folder ? "" : " (not made yet)"}, with ${formatBytes(bavail * bsize)} free`
    return bavail * bsize < leastFreeBytes ? warning(found, "Make room, or logs will have gaps.") : ok(found)
  } catch (error) {
    return failed(`${folder} cannot be used: ${(error as Error).message}`, elsewhere)
  }
}
