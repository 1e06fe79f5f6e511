import { appendFileSync, copyFileSync, statSync, truncateSync } from "node:fs"
import { printable } from "../text/printable.ts"
import { daemonLogPath } from "./paths.ts"

/** Past this size the log moves to `daemon.log.1`, replacing the one before. */
const maxLogBytes = 256 * 1024

/** Writes a line to the daemon's own log. */
export const makeDaemonLog =
  (home: string) =>
  (message: string): void => {
    const path = daemonLogPath(home)
    try {
      appendFileSync(path, `${new Date().toISOString()} [${process.pid}] ${printable(message)}\n`, { mode: 0o600 })
      if (statSync(path).size <= maxLogBytes) return
      // Copied, not renamed, because the daemon's stderr is this file too.
      copyFileSync(path, `${path}.1`)
      truncateSync(path)
    } catch {
      // There is nowhere left to say so, and the sessions matter more.
    }
  }
