// The service that `ptyard daemon install` has made for a home. A daemon that a command started by itself would run
// outside that unit: systemd would not stop it in good order, and the end of the command's login could kill it.
import { createHash } from "node:crypto"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { xdgFolder } from "../process/caller.ts"
import { outputOf } from "../process/tool.ts"
import { makeDaemonLog } from "./daemon-log.ts"
import { dial, makeRunFolder, runFolder, socketPath } from "./paths.ts"

/**
 * `ptyard` for the usual home, and `ptyard-HASH` for any other. The usual home is a fixed path, so that two values of
 * `XDG_STATE_HOME` never share a name.
 */
export const serviceName = (home: string): string =>
  home === join(homedir(), ".local/state/ptyard")
    ? "ptyard"
    : `ptyard-${createHash("sha256").update(home).digest("hex").slice(0, 12)}`

/** The file of the systemd user unit with this name. */
export const unitPath = (name: string): string => join(xdgFolder("XDG_CONFIG_HOME"), `systemd/user/${name}.service`)

/**
 * This file tells the service that a command has started it, and not a login: a unit's start takes no arguments. The
 * service removes the file once it follows the daemon.
 */
const demandPath = (home: string) => join(runFolder(home), "on-demand")

let isService = false

/**
 * Says that this process is the home's service, which starts daemons by itself. With `isOnDemand`, a command has
 * started it, wants nothing resumed, and waits for `onReady`.
 */
export const becomeService = (home: string) => {
  isService = true
  const isOnDemand = existsSync(demandPath(home))
  const onReady = (): void => {
    if (isOnDemand) rmSync(demandPath(home), { force: true })
  }
  return { isOnDemand, onReady }
}

const systemctl = (...args: ReadonlyArray<string>) =>
  outputOf("systemctl", ["--user", ...args], process.env).catch(() => "")

/** `busy` is a unit that runs, or is on its way up or down. `unusable` is disabled, failing, or out of reach. */
const stateOf = async (unit: string) => {
  const lines = (await systemctl("show", unit, "--property=UnitFileState,ActiveState,SubState,Job")).split("\n")
  if (!lines.includes("UnitFileState=enabled") || lines.includes("SubState=auto-restart")) return "unusable"
  const isDown = lines.includes("ActiveState=inactive") || lines.includes("ActiveState=failed")
  return isDown && !lines.some((line) => /^Job=[1-9]/.test(line)) ? "down" : "busy"
}

/** How long a unit has to bring up a daemon. Most of this is for a very busy machine. */
const patienceMs = 30_000

const listensSoon = async (home: string) => {
  for (let tries = 0; tries < 10; tries++) {
    const socket = await dial(socketPath(home))
    socket?.destroy()
    if (socket) return true
    await sleep(25)
  }
  return false
}

/** A service that is still connecting would start a second daemon if the command stopped the first. */
const awaitService = async (home: string) => {
  for (let tries = 0; tries < 500 && existsSync(demandPath(home)); tries++) await sleep(10)
}

/** Has the home's systemd unit start a daemon, if there is such a unit. Returns whether a daemon now listens. */
export const startThroughUnit = async (home: string): Promise<boolean> => {
  const name = serviceName(home)
  if (isService || !existsSync(unitPath(name))) return false
  const unit = `${name}.service`
  makeRunFolder(home)
  let hasAsked = false
  try {
    for (const deadline = performance.now() + patienceMs; performance.now() < deadline;) {
      const state = await stateOf(unit)
      if (state === "unusable" || (state === "down" && hasAsked)) break
      // A busy unit is either starting a daemon for a login, which is to resume, or about to follow its daemon down.
      if (state === "down") {
        hasAsked = true
        writeFileSync(demandPath(home), "")
        // Without the reset, systemd refuses a sixth start within ten seconds.
        await systemctl("reset-failed", unit)
        await systemctl("start", unit)
      }
      if (!(await listensSoon(home))) continue
      await awaitService(home)
      return true
    }
  } finally {
    if (hasAsked) rmSync(demandPath(home), { force: true })
  }
  makeDaemonLog(home)(
    `${unit} has started no daemon, so the next runs outside it; see "systemctl --user status ${unit}"`,
  )
  return false
}
