// Preloaded into a daemon with PTYARD_DAEMON_NODE_OPTIONS, this gives it faults that a test cannot otherwise cause.
const fs = require("node:fs")

/** A resize to this many columns throws inside the session's actor. */
exports.defectiveCols = 997
/** A program with this argument cannot be signalled. */
exports.unsignallable = "ptyard-unsignallable"
/** While the home folder has this file, the process table cannot be read. */
exports.noProcessTable = "no-process-table"

if (process.argv[1]?.endsWith("daemon.js")) {
  const home = process.argv[2]
  const { native } = require("node-pty")
  const [resize, kill, readdirSync] = [native.resize, process.kill, fs.readdirSync]

  native.resize = (fd, cols, ...rest) => {
    if (cols === exports.defectiveCols) throw new Error("an injected defect")
    return resize(fd, cols, ...rest)
  }

  const argumentsOf = (pid) => {
    try {
      return fs.readFileSync(`/proc/${Math.abs(pid)}/cmdline`, "utf8").split("\0")
    } catch {
      return []
    }
  }
  process.kill = (pid, signal) => {
    if (argumentsOf(pid).includes(exports.unsignallable))
      throw Object.assign(new Error("kill EPERM"), { code: "EPERM" })
    return kill(pid, signal)
  }

  fs.readdirSync = (path, ...rest) => {
    if (path === "/proc" && fs.existsSync(`${home}/${exports.noProcessTable}`)) throw new Error("an injected failure")
    return readdirSync(path, ...rest)
  }
}
