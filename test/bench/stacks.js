// What supervision costs: a quiet stack, a flood that the rules for broken watchers have to read, and a large `up`.
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { interleave, withPtyard, withRival } from "./contenders.js"
import { drain } from "./drain.js"
import { options } from "./options.js"
import { cpuMs, cpuPercent, median, report, scratchPath, sleep } from "./tools.js"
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

export const stacks = async () => {
  const target = "1 %"
  report({ measure: "The daemon's CPU with 100 quiet servers", unit: "%", ptyard: await quietCpu({}), target })
  const limited = await quietCpu({ memory: "1GiB" })
  report({ measure: "The same, each with a memory limit", unit: "%", ptyard: limited, target })
}

/** A flood's cost to the daemon under the rules for broken watchers, over its cost without a supervisor. */
export const floods = (rounds) =>
  withPtyard(async (ptyard) => {
    const costOf = (contender, file) => async () => {
      let before
      const ms = await drain(contender, file, { onBegin: () => (before = cpuMs(ptyard.pid)) })
      return { ms, cpu: cpuMs(ptyard.pid) - before }
    }
    for (const kind of ["plain", "coloured"]) {
      const file = workload(kind, 50)
      const { alone, ...supervised } = await interleave(rounds, {
        alone: costOf(ptyard, file),
        "the built-in rules": costOf(supervising(ptyard, {}), file),
        "a rule of its own too": costOf(supervising(ptyard, ownRule), file),
      })
      for (const [rules, costs] of Object.entries(supervised)) {
        const ratio = (key) => median(costs.map((cost) => cost[key])) / median(alone.map((cost) => cost[key]))
        const measure = `A supervised drain of 50 MB, ${kind}, with ${rules}, over an unsupervised one`
        report({ measure, unit: "times", ptyard: ratio("ms"), target: "1.2 times" })
        report({ measure: "The same, in the daemon's CPU", unit: "times", ptyard: ratio("cpu") })
      }
    }
  })

/** `up` of a large stack. It has a rival only with `--against`, since tmux has no stacks. */
export const up = async (rounds) => {
  const costOf = (using) => () =>
    using(async ({ cli, pid, keeperPid }) => {
      const folder = stackFile({ worker: { command: ["cat"], replicas: 200 } })
      const cpu = () => cpuMs(pid) + cpuMs(keeperPid)
      const [before, began] = [cpu(), performance.now()]
      await cli("up", "--wait", "-f", folder)
      return { ms: performance.now() - began, cpu: cpu() - before }
    })
  const costs = await interleave(rounds, {
    ptyard: costOf(withPtyard),
    ...(options.against && { rival: costOf(withRival) }),
  })
  for (const [key, measure] of Object.entries({
    ms: "`up --wait` of 200 processes",
    cpu: "Its CPU, in the daemon and the keeper",
  })) {
    const [ptyard, rival] = [costs.ptyard, costs.rival].map((all) => all && median(all.map((cost) => cost[key])))
    report({ measure, unit: "ms", ptyard, rival })
  }
}
