// npm run bench -- [PART…] [--rounds N]
import { execFileSync } from "node:child_process"
import { cpus } from "node:os"
import { parseArgs } from "node:util"
import { dashboard, dashboardMemory } from "./dashboard.js"
import { drains } from "./drain.js"
import { memory, startup } from "./footprint.js"
import { captures, growth } from "./growth.js"
import { latency } from "./latency.js"

const usual = { drain: drains, latency, memory, startup, dashboard, growth, captures }
const parts = { ...usual, "dashboard-memory": dashboardMemory }

const { values, positionals } = parseArgs({
  options: { rounds: { type: "string", default: "5" } },
  allowPositionals: true,
})
const unknown = positionals.find((name) => !(name in parts))
if (unknown || process.platform !== "linux") {
  console.error(
    unknown ? `no part "${unknown}"; there are ${Object.keys(parts).join(", ")}` : "the benchmark needs Linux",
  )
  process.exit(2)
}

const tmux = execFileSync("tmux", ["-V"], { encoding: "utf8" }).trim()
console.log(`Node ${process.version}, ${tmux}, ${cpus().length} × ${cpus()[0].model}; ${values.rounds} rounds\n`)
console.log("| Measure | ptyard | tmux | Bare PTY | × tmux | Target | |\n|---|---|---|---|---|---|---|")
for (const name of positionals.length > 0 ? positionals : Object.keys(usual)) await parts[name](Number(values.rounds))
