// `npm run test:agents`: installs the pinned agents, then runs the scenarios offline. Arguments go to vitest.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { agents, cache, folderOf } from "./agents.js"
import { runOffline } from "./offline.js"

const root = join(import.meta.dirname, "../..")

const stop = (message) => {
  console.error(`test:agents ${message}`)
  process.exit(1)
}

/** Only the download is online. An install script may start its agent, so those scripts run offline. */
const install = (agent) => {
  const folder = folderOf(agent)
  const finished = join(folder, "installed")
  if (existsSync(finished)) return
  const spec = `${agent.package}@${agent.version}`
  console.log(`Installing ${spec} in ${folder}`)
  mkdirSync(folder, { recursive: true })
  const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"]
  if (spawnSync("npm", ["install", ...flags, spec], { stdio: "inherit" }).status !== 0) stop(`cannot download ${spec}`)
  if (runOffline(["npm", "rebuild", agent.package], { cwd: folder }) !== 0) stop(`cannot install ${spec}`)
  writeFileSync(finished, "")
}

if (process.platform !== "linux") stop("needs Linux, for its network namespaces")
if (Number.parseInt(process.versions.node) < 22)
  stop(`needs Node 22 or later, as the agents do; this is ${process.version}`)

agents.forEach(install)
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.js"]
process.exitCode = runOffline([...vitest, ...process.argv.slice(2)], { cwd: root, env: { PTYARD_AGENTS_CACHE: cache } })
