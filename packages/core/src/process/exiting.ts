// On macOS, the first process of a terminal cannot finish its exit until the terminal's output has been read
// (`proc_exit` in XNU). No signal reaches it there, not even SIGKILL.
import { setTimeout as sleep } from "node:timers/promises"
import { hasProc } from "./platform.ts"
import { scanProcesses } from "./table.ts"

/** The pauses between scans double from the first to the last. Most exits are over within the first, and cost no scan. */
const pauseMs = { first: 100, last: 800 }

/**
 * Until `work` has settled, calls `unblock` each time that a process is found in the middle of its exit. `times` counts
 * those finds from 1.
 */
export const unblockExitDuring = (work: Promise<unknown>, pid: number, unblock: (times: number) => void): void => {
  if (hasProc()) return
  const over = new AbortController()
  const watch = async () => {
    for (let times = 0, pause = pauseMs.first; ; pause = Math.min(2 * pause, pauseMs.last)) {
      await sleep(pause, undefined, { signal: over.signal, ref: false })
      const row = (await scanProcesses()).byPid.get(pid)
      if (!row || over.signal.aborted) return
      if (row.isExiting) unblock(++times)
    }
  }
  const end = () => over.abort()
  work.then(end, end)
  // A scan that fails here fails in the stop too, which reports it.
  watch().catch(end)
}
