// ptyard and tmux behind one interface, each as its users get it: 80x24 with 1,000 lines of scrollback.
import { execFile } from "node:child_process"
import { writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join, resolve } from "node:path"
import { promisify } from "node:util"
import { options } from "./options.js"
import { bareTerminal, scratchPath } from "./tools.js"

const exec = promisify(execFile)

/** The ptyard of a built checkout, through that checkout's own library and command. */
const ptyard = async (root = join(import.meta.dirname, "../..")) => {
  const load = (name) => import(createRequire(join(root, "test/package.json")).resolve(name))
  const [{ Sessions }, { RemoteSessions }, { ManagedRuntime }] = await Promise.all(
    ["@ptyard/core", "@ptyard/core/remote", "effect"].map(load),
  )
  const bin = join(root, "packages/cli/dist/ptyard.js")
  const home = scratchPath("home")
  const env = { ...process.env, PTYARD_HOME: home }
  const cli = async (...args) => (await exec(process.execPath, [bin, ...args], { env })).stdout
  const { pid, keeperPid } = JSON.parse(await cli("daemon", "start", "--json"))
  const runtime = ManagedRuntime.make(RemoteSessions.layerHome(home))
  const call = (method, request) => runtime.runPromise(Sessions.use((sessions) => sessions[method](request)))
  return {
    pid,
    keeperPid,
    env,
    cli,
    call,
    start: (name, script) => call("create", { name, command: "sh", args: ["-c", script] }),
    screen: async (id) => (await call("screen", { id })).text,
    remove: (id) => call("remove", { id, signal: "SIGKILL" }),
    attach: (name) => bareTerminal([process.execPath, bin, "attach", name], { env }),
    close: () => runtime.dispose().then(() => cli("daemon", "stop")),
  }
}

const tmux = async () => {
  const [socket, config] = [scratchPath("tmux"), scratchPath("conf")]
  writeFileSync(config, "set -g history-limit 1000\nset -g status off\nset -s exit-empty off\nset -s escape-time 0\n")
  const base = ["-S", socket, "-f", config]
  const run = async (...args) => (await exec("tmux", [...base, ...args])).stdout
  return {
    pid: Number(await run("start-server", ";", "display", "-p", "#{pid}")),
    start: (name, script) => run("new-session", "-d", "-s", name, "-x", "80", "-y", "24", "sh", "-c", script),
    screen: (name) => run("capture-pane", "-p", "-t", `=${name}:`),
    remove: (name) => run("kill-session", "-t", `=${name}`),
    attach: (name) => bareTerminal(["tmux", ...base, "attach", "-t", `=${name}`]),
    close: () => run("kill-server"),
  }
}

const using = (open) => async (measure) => {
  const contender = await open()
  try {
    return await measure(contender)
  } finally {
    await contender.close()
  }
}

/** These two run `measure` on a new server. The rival is tmux, or the checkout given as `--against`. */
export const withPtyard = using(ptyard)
export const withRival = using(options.against ? () => ptyard(resolve(options.against)) : tmux)

/** Runs the measures in turn, round after round, so that a busy moment hits all alike. Gives each one's results. */
export const interleave = async (rounds, measures) => {
  const results = Object.fromEntries(Object.keys(measures).map((name) => [name, []]))
  for (let round = 0; round < rounds; round++) {
    // Whoever goes first may meet what the last one left, so the order turns round.
    const order = round % 2 === 0 ? Object.entries(measures) : Object.entries(measures).reverse()
    for (const [name, measure] of order) results[name].push(await measure())
  }
  return results
}
