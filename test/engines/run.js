// `npm run test:engines [-- ENGINE...]`: installs each engine, then tests it offline, in namespaces of its own. By
// default Nomad asks the network about clouds, and the others pull images.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { cache, runOffline } from "../support/offline.js"

/** The packages of conda-forge that each engine's test needs. */
const engines = {
  nomad: ["nomad=1.11"],
  docker: ["docker-cli=29", "docker-compose=5"],
  kubernetes: ["kubernetes-server=1.34", "kubernetes-node=1.34", "kubernetes-client=1.34", "etcd=3.4"],
}

const stop = (message) => {
  console.error(message)
  process.exit(1)
}

/** Gives the folder of the engine's programs. */
const install = (engine) => {
  const packages = engines[engine]
  const prefix = join(cache, `${engine}-${packages[0].split("=")[1]}`)
  const create = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", ...packages]
  if (!existsSync(join(prefix, "bin")) && spawnSync("micromamba", create, { stdio: "inherit" }).status !== 0)
    stop(`micromamba could not install ${packages.join(" ")}`)
  return join(prefix, "bin")
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(engines)
if (!chosen.every((engine) => Object.hasOwn(engines, engine)))
  stop(`the engines are ${Object.keys(engines).join(", ")}`)
if (process.getuid() !== 0) stop("these tests need root, to run containers, and Nomad as nobody")

const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/engines/vitest.config.js"]
for (const engine of chosen) {
  const options = { cwd: join(import.meta.dirname, "../.."), env: { ENGINE_BIN: install(engine) } }
  if (runOffline([...vitest, `${engine}.check.js`], options) !== 0) process.exitCode = 1
}
