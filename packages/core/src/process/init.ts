// The duty of process 1 in a container: every orphan becomes its child, and stays a zombie until it is waited for.
import { libc } from "./libc.ts"
import { endedChildren } from "./proc.ts"

const pauseMs = 250

/**
 * Reaps orphaned zombies. Node and node-pty wait for their own children at once, so a zombie that is still there after
 * a pause is an orphan.
 */
export const reapOrphans = (): void => {
  let seen: ReadonlyArray<number> = []
  let timer: NodeJS.Timeout | undefined
  const scheduleScan = () => {
    timer ??= setTimeout(scan, pauseMs).unref()
  }
  const scan = () => {
    timer = undefined
    const ended = endedChildren()
    for (const pid of ended) if (seen.includes(pid)) libc("processes")?.reap(pid)
    seen = ended.filter((pid) => !seen.includes(pid))
    if (seen.length > 0) scheduleScan()
  }
  process.on("SIGCHLD", scheduleScan)
  scheduleScan()
}
