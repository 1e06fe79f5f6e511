// npm run bench -- [PART…] [--rounds N] [--against CHECKOUT]
import { execFileSync } from "node:child_process"
import { cpus } from "node:os"
import { adoption } from "./adoption.js"
import { dashboard, dashboardMemory, panes, workspaces } from "./dashboard.js"
import { drains } from "./drain.js"
import { memory } from "./footprint.js"
import { captures, growth } from "./growth.js"
import { hosts } from "./hosts.js"
import { jobs } from "./jobs.js"
import { latency } from "./latency.js"
import { locate } from "./locate.js"
import { logs } from "./logs.js"
import { options, positionals } from "./options.js"
import { page } from "./page.js"
import { floods, stacks, up } from "./stacks.js"
import { starts } from "./starts.js"
import { startup } from "./startup.js"
import { stopping } from "./stopping.js"
import { typing } from "./typing.js"

const usual = {
  drain: drains,
  latency,
  logs,
  typing,
  jobs,
  memory,
  startup,
  dashboard,
  panes,
  workspaces,
  page,
  growth,
  starts,
  adoption,
  stopping,
  stacks,
  floods,
  up,
  locate,
  captures,
}
const parts = { ...usual, "dashboard-memory": dashboardMemory, hosts }

const unknown = positionals.find((name) => !(name in parts))
if (unknown || process.platform !== "linux") {
  console.error(
    unknown ? `no part "${unknown}"; there are ${Object.keys(parts).join(", ")}` : "the benchmark needs Linux",
  )
  process.exit(2)
}

const rival = options.against ?? execFileSync("tmux", ["-V"], { encoding: "utf8" }).trim()
console.log(`Node ${process.version}, ${rival}, ${cpus().length} × ${cpus()[0].model}; ${options.rounds} rounds\n`)
console.log(`| Measure | ptyard | ${rival} | Bare PTY | Ratio | Target | |\n|---|---|---|---|---|---|---|`)
for (const name of positionals.length > 0 ? positionals : Object.keys(usual)) await parts[name](Number(options.rounds))
