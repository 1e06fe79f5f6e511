import { type ChildProcess, type IOType, spawn, type SpawnOptions } from "node:child_process"
import { closeSync, openSync } from "node:fs"

/**
 * The open PTY masters that lack close-on-exec, which Node cannot set. It is empty unless the system calls are missing.
 * A child that inherits a master keeps that terminal from closing.
 */
export const openMasters = new Set<number>()

type Stdio = IOType | number

/** `child_process.spawn`, with /dev/null laid over `openMasters`. Every child that is not a session starts here. */
export const spawnMasked = (
  command: string,
  args: ReadonlyArray<string>,
  options: Omit<SpawnOptions, "stdio"> & { readonly stdio: ReadonlyArray<Stdio> },
): ChildProcess => {
  const nothing = openSync("/dev/null", "r")
  try {
    const length = Math.max(options.stdio.length - 1, ...openMasters) + 1
    // Node drops holes from this list, so the other entries say "ignore", which leaves a descriptor above stderr alone.
    const stdio = Array.from({ length }, (_, fd) => options.stdio[fd] ?? (openMasters.has(fd) ? nothing : "ignore"))
    return spawn(command, args, { ...options, stdio })
  } finally {
    closeSync(nothing)
  }
}
