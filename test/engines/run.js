// `npm run test:engines`: installs Nomad, then runs a cluster of it offline. By default Nomad asks the network about clouds.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { cache, runOffline } from "../support/offline.js"

const prefix = join(cache, "nomad-1.11")
const nomad = join(prefix, "bin/nomad")
const install = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "nomad=1.11"]

if (process.getuid() !== 0) {
  console.error("these tests need root, to run Nomad as nobody in a network namespace")
  process.exit(1)
}
if (!existsSync(nomad) && spawnSync("micromamba", install, { stdio: "inherit" }).status !== 0) {
  console.error("micromamba could not install Nomad")
  process.exit(1)
}
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/engines/vitest.config.js"]
process.exitCode = runOffline(vitest, { cwd: join(import.meta.dirname, "../.."), env: { NOMAD: nomad } })
