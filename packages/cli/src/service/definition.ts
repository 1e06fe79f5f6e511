// What a service manager is to run at login, in terms that systemd and launchd share.
import { defaultHome } from "@ptyard/core/internal/daemon"
import { absolute } from "@ptyard/core/internal/system"
import { createHash } from "node:crypto"
import { realpathSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"

export interface Definition {
  /** `ptyard` for the usual home, and `ptyard-HASH` for any other. */
  readonly name: string
  readonly node: string
  readonly args: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string>>
}

/**
 * How long the service manager waits for a stop. It is long enough for a deep stack to stop, one grace period after
 * another. Only a stop that hangs takes all of it.
 */
export const stopSeconds = 300

/**
 * The variables that the daemon keeps from the command that starts it. A service manager has none of the shell's
 * variables.
 */
const keptVariables = [
  "PATH",
  "HOME",
  "XDG_CONFIG_HOME",
  "XDG_CACHE_HOME",
  "LD_LIBRARY_PATH",
  "NODE_EXTRA_CA_CERTS",
  "PTYARD_DAEMON_NODE_OPTIONS",
  "PTYARD_PROCESSES",
  "PTYARD_SYSTEM_CALLS",
]

/**
 * The service's name for a home. The usual home is a fixed path, so that two values of `XDG_STATE_HOME` never share a
 * name.
 */
const nameOf = (home: string): string =>
  home === join(homedir(), ".local/state/ptyard")
    ? "ptyard"
    : `ptyard-${createHash("sha256").update(home).digest("hex").slice(0, 12)}`

/** The service that runs this Node and this ptyard, for the current home. */
export const currentDefinition = (): Definition => {
  const home = defaultHome()
  const { PTYARD_CONFIG } = process.env
  const env = {
    PTYARD_HOME: home,
    PTYARD_CONFIG: PTYARD_CONFIG && absolute(PTYARD_CONFIG),
    ...Object.fromEntries(keptVariables.map((name) => [name, process.env[name]])),
  }
  return {
    name: nameOf(home),
    node: process.execPath,
    // Resolved, because a version manager such as fnm reaches the launcher through a link that lasts for one shell.
    args: [realpathSync(process.argv[1]!), "daemon", "run"],
    env: Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? [[name, value]] : []))),
  }
}

/** What a unit or XML cannot hold, and U+FFFD, which Node puts for bytes that are not UTF-8. */
const unwritable = /[\p{Cc}\p{Noncharacter_Code_Point}\ufffd]/u

/** Why the definition fits in no service file, if it does not. */
export const whyUnwritable = ({ node, args, env }: Definition): string | undefined => {
  const values = { "Node's path": node, "ptyard's path": args.join(" "), ...env }
  const [name] = Object.entries(values).find(([, value]) => unwritable.test(value)) ?? []
  return name && `${name} has a control character or invalid text, which a service file cannot hold`
}
