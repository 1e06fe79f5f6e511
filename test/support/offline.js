// Runs a program where it can reach nothing: in a network namespace with only loopback, and with a fresh home folder.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { dirname, join } from "node:path"

/** Gives the exit code. Of the caller's environment, the program gets only `env`. */
export const runOffline = (argv, { cwd, env = {} }) => {
  const home = mkdtempSync(join(tmpdir(), "ptyard-offline-"))
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`
  // A PID namespace too, so that no process outlives the program, however that ends.
  const spaces = ["--net", "--pid", "--mount-proc", "--kill-child"]
  const unshare = process.getuid() === 0 ? spaces : [...spaces, "--map-root-user"]
  try {
    const { status, error } = spawnSync(
      "unshare",
      [...unshare, "sh", "-c", 'ip link set lo up && "$@"; exit', "sh", ...argv],
      { cwd, env: { PATH, HOME: home, LANG: "C.UTF-8", ...env }, stdio: "inherit" },
    )
    if (error) throw new Error(`cannot run unshare, which keeps the programs off the network: ${error.message}`)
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

/** Where other projects' programs are installed. It is outside the repository, so that every clone shares it. */
export const cache =
  process.env.PTYARD_TEST_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "ptyard-tests")

const stop = (message) => {
  console.error(message)
  process.exit(1)
}

/** Only the download is online. An install script may start its program, so those scripts run offline. */
const install = ({ folder, packages }) => {
  const specs = Object.entries(packages).map(([name, version]) => `${name}@${version}`)
  const finished = join(folder, "installed")
  if (existsSync(finished) && readFileSync(finished, "utf8") === specs.join(" ")) return
  console.log(`Installing ${specs.join(" ")} in ${folder}`)
  mkdirSync(folder, { recursive: true })
  const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"]
  if (spawnSync("npm", ["install", ...flags, ...specs], { stdio: "inherit" }).status !== 0) stop("the download failed")
  if (runOffline(["npm", "rebuild", ...Object.keys(packages)], { cwd: folder }) !== 0) stop("an install script failed")
  writeFileSync(finished, specs.join(" "))
}

/** Installs other projects' programs, and runs the tests of a vitest config offline. Arguments go to vitest. */
export const testOffline = (config, installs) => {
  if (process.platform !== "linux") stop("these tests need Linux, for its network namespaces")
  if (Number.parseInt(process.versions.node) < 22)
    stop(`these tests need Node 22 or later, as their programs do; this is ${process.version}`)
  installs.forEach(install)
  const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", config]
  const cwd = join(import.meta.dirname, "../..")
  process.exitCode = runOffline([...vitest, ...process.argv.slice(2)], { cwd, env: { PTYARD_TEST_CACHE: cache } })
}
