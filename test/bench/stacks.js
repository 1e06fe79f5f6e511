// What supervision costs: a quiet stack, and a flood that the rules for broken watchers have to read.
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { interleave, withPtyard } from "./contenders.js"
import { drain } from "./drain.js"
import { cpuPercent, median, report, scratchPath, sleep } from "./tools.js"
import { workload } from "./workloads.js"

const ownRule = { problems: { on: "^FATAL", off: "^reloaded" } }

const stackFile = (processes) => {
  const folder = scratchPath("stack")
  mkdirSync(folder)
  writeFileSync(join(folder, "ptyard.yaml"), JSON.stringify({ processes }))
  return folder
}

const listen = `import os, socket
server = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True: server.accept()[0].close()`

const quietCpu = (settings) =>
  withPtyard(async ({ cli, pid }) => {
    const server = { command: ["python3", "-c", listen], port: "auto", replicas: 100, ...ownRule, ...settings }
    await cli("up", "--wait", "-f", stackFile({ server }))
    await sleep(30_000)
    return cpuPercent(pid, () => sleep(30_000))
  })

/** A contender whose sessions are each the one process of a stack. */
const supervising = (ptyard, settings) => ({
  ...ptyard,
  start: (name, command) => ptyard.cli("up", "--wait", "-f", stackFile({ [name]: { command, ...settings } })),
})

export const stacks = async (rounds) => {
  const target = "1 %"
  report({ measure: "The daemon's CPU with 100 quiet servers", unit: "%", ptyard: await quietCpu({}), target })
  const limited = await quietCpu({ memory: "1GiB" })
  report({ measure: "The same, each with a memory limit", unit: "%", ptyard: limited, target })
  await withPtyard(async (ptyard) => {
    for (const kind of ["plain", "coloured"]) {
      const file = workload(kind, 50)
      const { alone, ...supervised } = await interleave(rounds, {
        alone: () => drain(ptyard, file),
        "the built-in rules": () => drain(supervising(ptyard, {}), file),
        "a rule of its own too": () => drain(supervising(ptyard, ownRule), file),
      })
      for (const [rules, times] of Object.entries(supervised)) {
        const measure = `A supervised drain of 50 MB, ${kind}, with ${rules}, over an unsupervised one`
        report({ measure, unit: "times", ptyard: median(times) / median(alone), target: "1.1 times" })
      }
    }
  })
}
