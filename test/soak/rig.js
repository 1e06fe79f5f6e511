// What the parts of the crash soak share: their tally, and a daemon to drive.
import { ProcessSupervisor, Sessions } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, ManagedRuntime } from "effect"
import { execFile, spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { promisify } from "node:util"
import { bin } from "../bench/tools.js"

export const faults = []
export const counts = {}

export const count = (name, more = 1) => {
  counts[name] = (counts[name] ?? 0) + more
}

export const fault = (message) => {
  faults.push(message)
  console.log(`FAULT: ${message}`)
}

export const pgrep = (pattern) =>
  (spawnSync("pgrep", ["-f", pattern], { encoding: "utf8" }).stdout.match(/\d+/g) ?? []).map(Number)

export const isAlive = (pid) => {
  try {
    return !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"))
  } catch {
    return false
  }
}

/** The process may have ended already. */
export const signal = (pid, name) => spawnSync("kill", ["-s", name, `${pid}`])

/** Starts a daemon in a home of the soak's own. */
export const openHome = async (home, moreEnv = {}) => {
  const env = { ...process.env, PTYARD_HOME: home, ...moreEnv }
  const cli = async (...args) => (await promisify(execFile)(process.execPath, [bin, ...args], { env })).stdout
  const { keeperPid } = JSON.parse(await cli("daemon", "start", "--json"))
  const runtime = ManagedRuntime.make(RemoteSessions.layerHome(home))
  const [sessions, supervisor] = await runtime.runPromise(Effect.all([Sessions, ProcessSupervisor]))
  return {
    env,
    cli,
    keeperPid,
    sessions,
    supervisor,
    run: runtime.runPromise,
    killDaemon: () => pgrep(`^ptyard daemon ${home}`).forEach((pid) => signal(pid, "KILL")),
    close: async () => {
      await runtime.dispose()
      await cli("daemon", "stop")
      if (pgrep(home).length > 0) fault(`processes of ${home} are left`)
    },
  }
}
