// Runs a program where it can reach nothing: in a network namespace with only loopback, and with a fresh home folder.
import { spawnSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"

/** Gives the exit code. Of the caller's environment, the program gets only `env`. */
export const runOffline = (argv, { cwd, env = {} }) => {
  const home = mkdtempSync(join(tmpdir(), "ptyard-offline-"))
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`
  // With processes of its own too, so that none outlives the program, however that ends.
  const spaces = ["--net", "--pid", "--mount-proc", "--kill-child"]
  const unshare = process.getuid() === 0 ? spaces : [...spaces, "--map-root-user"]
  try {
    const { status, error } = spawnSync(
      "unshare",
      [...unshare, "sh", "-c", 'ip link set lo up && "$@"; exit', "sh", ...argv],
      { cwd, env: { PATH, HOME: home, LANG: "C.UTF-8", ...env }, stdio: "inherit" },
    )
    if (error) throw new Error(`cannot run unshare, which keeps the agents off the network: ${error.message}`)
    return status ?? 1
  } finally {
    rmSync(home, { recursive: true, force: true })
  }
}

/** Whether this process has no network device but loopback. */
export const isOffline = () => {
  const devices = readFileSync("/proc/self/net/dev", "utf8").matchAll(/^\s*(\S+):/gm)
  return [...devices].every(([, name]) => name === "lo")
}
