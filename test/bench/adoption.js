import { withPtyard } from "./contenders.js"
import { fresh } from "./footprint.js"
import { median, report, sleep } from "./tools.js"
import { workload } from "./workloads.js"

const count = 500

/** From SIGKILL of the daemon until the next has listed every session as running, and then has shown every screen. */
const takeOver = async ({ cli, call, screen }) => {
  const { pid } = JSON.parse(await cli("daemon", "status", "--json"))
  const began = performance.now()
  process.kill(pid, "SIGKILL")
  const running = (await call("list")).filter(({ status }) => status === "running")
  if (running.length !== count) throw new Error(`only ${running.length} sessions were adopted`)
  const listed = performance.now() - began
  await screen(`s${count - 1}`)
  const one = performance.now() - began
  for (const { id } of running) await screen(id)
  return { listed, one, all: performance.now() - began }
}

export const adoption = async (rounds) => {
  const scripts = { fresh, "with 1,000 lines each": `head -n 1024 ${workload("plain", 5)}; exec cat` }
  for (const [kind, script] of Object.entries(scripts)) {
    await withPtyard(async (ptyard) => {
      for (let index = 0; index < count; index++) await ptyard.start(`s${index}`, script)
      const results = []
      for (let round = 0; round < rounds; round++) {
        // Long enough not to count as a loop of crashes.
        await sleep(10_500)
        results.push(await takeOver(ptyard))
      }
      const of = (field) => ({ unit: "ms", ptyard: median(results.map((result) => result[field])) })
      report({ measure: `${count} sessions adopted, ${kind}`, ...of("listed"), target: "2000 ms" })
      report({ measure: "Until one's screen is shown", ...of("one") })
      report({ measure: "Until all have been shown", ...of("all") })
    })
  }
}
