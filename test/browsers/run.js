// `npm run test:browsers`: installs geckodriver, then runs the page in Firefox and WebKit offline. By default Firefox asks
// the network for updates and settings.
import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { cache, runOffline } from "../support/offline.js"

const prefix = join(cache, "geckodriver-0.37")
const geckodriver = join(prefix, "bin/geckodriver")
const install = ["create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "geckodriver=0.37"]

if (!["firefox-esr", "WebKitWebDriver", "Xvfb"].every((program) => existsSync(`/usr/bin/${program}`))) {
  console.error("these tests need Debian's packages firefox-esr, webkit2gtk-driver and xvfb")
  process.exit(1)
}
if (!existsSync(geckodriver) && spawnSync("micromamba", install, { stdio: "inherit" }).status !== 0) {
  console.error("micromamba could not install geckodriver")
  process.exit(1)
}
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/browsers/vitest.config.js"]
const { SCREENSHOTS = "" } = process.env
const options = { cwd: join(import.meta.dirname, "../.."), env: { GECKODRIVER: geckodriver, SCREENSHOTS } }
process.exitCode = runOffline([...vitest, ...process.argv.slice(2)], options)
