// Starts daemons, and keeps the record of their crashes.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { closeSync, openSync } from "node:fs"
import { Readable } from "node:stream"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { daemonLogPath } from "../home/paths.ts"
import { pauseMs, steadyMs } from "./backoff.ts"
import type { Crash, DaemonCommand } from "./protocol.ts"

const keptCrashes = 20

/** How long a daemon has to start in. */
const startMs = 60_000

/** How long a rival daemon, which a client has started, has to say hello. */
const rivalMs = 1000

/** How a daemon has ended, or why it does not serve. */
interface Failure {
  readonly how: string
  /** The daemon was ended by SIGKILL, or in a way that is not known. */
  readonly wasKilled?: boolean
}

export const makeSuccession = (home: string, log: (message: string) => void, isServed: () => boolean) => {
  const crashes: Array<Crash> = []
  let streak = 0
  /** The last daemon that was started here, and how it will have ended. Of any other, only the end is known. */
  let child: { readonly pid: number | undefined; readonly ended: Promise<Failure> } | undefined

  /** Starts a daemon, and says why it does not serve, if it does not. */
  const launch = async ({ argv: [file = "", ...args], env }: DaemonCommand): Promise<Failure | undefined> => {
    try {
      const errors = openSync(daemonLogPath(home), "a", 0o600)
      const started = spawn(file, args, { cwd: "/", env, detached: true, stdio: ["ignore", "ignore", errors, "pipe"] })
      closeSync(errors)
      const ended = once(started, "exit").then(
        ([code, signal]) => ({
          how: signal ? `it was ended by ${signal}` : `it exited with code ${code}`,
          wasKilled: signal === "SIGKILL",
        }),
        (error: Error) => ({ how: error.message }),
      )
      child = { pid: started.pid, ended }
      const patience = setTimeout(() => started.kill("SIGKILL"), startMs)
      const report = started.stdio[3] instanceof Readable ? await text(started.stdio[3]).catch(() => "") : ""
      clearTimeout(patience)
      if (report !== "ready") return report ? { how: report } : await ended
      // A daemon also reports ready when it has found a rival, which may be yet to say hello.
      for (let waited = 0; !isServed() && waited < rivalMs; waited += 20) await sleep(20)
      return isServed() ? undefined : { how: "a daemon that does not use the keeper has taken the home folder" }
    } catch (error) {
      return { how: (error as Error).message }
    }
  }

  const record = ({ how, wasKilled = false }: Failure) => {
    if (crashes.push({ time: Date.now(), how }) > keptCrashes) crashes.shift()
    const pause = pauseMs(++streak, wasKilled)
    log(`the daemon has crashed: ${how}; the next starts${pause > 0 ? ` in ${pause} ms` : " now"}`)
    return pause
  }

  return {
    crashes,
    launch,

    /** Notes the death of the daemon with this pid, which had served for so long, and gives the pause before the next. */
    died: async (pid: number, livedMs: number): Promise<number> => {
      if (livedMs >= steadyMs) streak = 0
      const known = child?.pid === pid ? await Promise.race([child.ended, sleep(1000, undefined)]) : undefined
      return record(known ?? { how: "it died", wasKilled: true })
    },

    /** As `died`, for a daemon that did not start. */
    failed: record,
  }
}
