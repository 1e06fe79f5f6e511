// Starts a daemon that holds nothing of the command that happened to need it first.
import { closeSync, openSync, readdirSync, statSync } from "node:fs"
import { readFile } from "node:fs/promises"
import { Readable } from "node:stream"
import { text } from "node:stream/consumers"
import { absolute } from "../process/caller.ts"
import { spawnMasked } from "../process/masked.ts"
import { kernelFile, platformEnv } from "../process/platform.ts"
import { ownFile } from "../runtime/own-files.ts"
import { daemonLogPath, makeRunFolder } from "./paths.ts"

/** How to start a daemon, which says "ready" on descriptor 3, or why it cannot start. Part of the keeper's protocol. */
export interface DaemonCommand {
  readonly argv: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string | undefined>>
}

/** For a small daemon: a young generation of 12 MiB instead of 48, an old one that is collected sooner, and
 * buffers that glibc returns when they are freed. */
const tuning = {
  flags: ["--max-semi-space-size=4", "--heap-growing-percent=30"],
  env: { MALLOC_MMAP_THRESHOLD_: "65536" },
}

/** What Node needs to run, and what says where the user's files are. */
const keptVariables = ["PATH", "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "NODE_EXTRA_CA_CERTS"]

/** How this installation starts the daemon of a home. */
export const daemonCommand = (home: string): DaemonCommand => {
  const program = ownFile("#daemon")
  const { PTYARD_CONFIG, PTYARD_DAEMON_NODE_OPTIONS: NODE_OPTIONS } = process.env
  const env = {
    ...Object.fromEntries(keptVariables.map((name) => [name, process.env[name]])),
    ...tuning.env,
    ...platformEnv(),
    PTYARD_CONFIG: PTYARD_CONFIG && absolute(PTYARD_CONFIG),
    NODE_OPTIONS,
  }
  return { argv: [process.execPath, ...tuning.flags, program, home], env }
}

/** Shells differ in their letters for processes (u, p) and for file locks (x, w), whose limit holds a limit tag. */
const onLinux = `for r in u p x w; do ulimit -S -$r $(ulimit -H -$r); done
taskset -pc 0-8191 $$
chrt -o -p 0 $$`

// This script undoes the caller's limits as far as it may. Then the shell ends at once, so the daemon is nobody's descendant, and
// no tree that is swept includes it.
const script = `{
umask 077
for r in t f d v; do ulimit -H -$r unlimited; ulimit -S -$r $(ulimit -H -$r); done
${process.platform === "linux" ? onLinux : ""}
renice 0 -p $$
} >/dev/null 2>&1
"$@" &`

const closeOnExec = 0o2000000

/** Descriptors that the daemon inherits and is to close, such as the calling script's lock. On macOS, Node passes none on. */
const inheritedDescriptors = () => {
  const flagsOf = (fd: string) => /^flags:\s*(\d+)/m.exec(kernelFile(`/proc/self/fdinfo/${fd}`))?.[1]
  const open = process.platform === "linux" ? readdirSync("/proc/self/fd").filter((fd) => Number(fd) > 3) : []
  return open.filter((fd) => (Number.parseInt(flagsOf(fd) ?? "-1", 8) & closeOnExec) === 0)
}

/** Runs the daemon's program, and returns once a daemon listens. Several may try at once: one wins, the rest end. */
export const launchDaemon = async (home: string): Promise<void> => {
  makeRunFolder(home)
  const { argv, env } = daemonCommand(home)
  const log = openSync(daemonLogPath(home), "a", 0o600)
  const logged = statSync(daemonLogPath(home)).size
  const child = spawnMasked("/bin/sh", ["-c", script, "sh", ...argv, ...inheritedDescriptors()], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["ignore", "ignore", log, "pipe"],
  })
  closeSync(log)
  const report = await new Promise<string>((resolve, reject) => {
    child.on("error", reject)
    if (child.stdio[3] instanceof Readable) text(child.stdio[3]).then(resolve, reject)
  })
  if (report === "ready") return
  const lines = report ? [] : (await readFile(daemonLogPath(home))).subarray(logged).toString().trim().split("\n")
  const cause = report || lines.find((line) => /^\w*Error\b/.test(line)) || lines.at(-1) || "it ended without a word"
  throw new Error(`${cause} (see ${daemonLogPath(home)})`)
}
