// What a service manager is to run at login, in terms that systemd and launchd share.
import { defaultHome, serviceName } from "@ptyard/core/internal/daemon"
import { absolute, lastingPath } from "@ptyard/core/internal/system"
import { realpathSync } from "node:fs"

export interface Definition {
  readonly name: string
  readonly node: string
  /** The script of the `ptyard` command. */
  readonly launcher: string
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
    name: serviceName(home),
    node: lastingPath(process.execPath),
    // Resolved, because a version manager such as fnm reaches the launcher through a link that lasts for one shell.
    launcher: lastingPath(realpathSync(process.argv[1]!)),
    env: Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? [[name, value]] : []))),
  }
}

/** What a unit or XML cannot hold, and U+FFFD, which Node puts for bytes that are not UTF-8. */
const unwritable = /[\p{Cc}\p{Noncharacter_Code_Point}\ufffd]/u

/** Why the definition fits in no service file, if it does not. */
export const whyUnwritable = ({ node, launcher, env }: Definition): string | undefined => {
  const values = { "Node's path": node, "ptyard's path": launcher, ...env }
  const [name] = Object.entries(values).find(([, value]) => unwritable.test(value)) ?? []
  return name && `${name} has a control character or invalid text, which a service file cannot hold`
}
