import { withPtyard, withRival } from "./contenders.js"
import { cpuPercent, report, rssMiB, sleep } from "./tools.js"
import { workload } from "./workloads.js"

/** Long enough for screens to go to sleep, and for the garbage collector to follow. */
const settleMs = 28_000

/** What each of many sessions adds to the server, once all have been looked at and left alone. */
export const crowd = async (contender, count, script) => {
  await contender.start("first", script)
  await sleep(2000)
  const held = () => rssMiB(contender.pid) + (contender.keeperPid ? rssMiB(contender.keeperPid) : 0)
  const before = held()
  for (let index = 0; index < count; index++) await contender.start(`s${index}`, script)
  for (let index = 0; index < count; index++) await contender.screen(`s${index}`)
  await sleep(settleMs)
  const cpu = await cpuPercent(contender.pid, () => sleep(10_000))
  return { cpu, before, kib: (1024 * (held() - before)) / count }
}

export const fresh = "printf '$ '; exec cat"

export const memory = async () => {
  const both = async (script) => [
    await withPtyard((each) => crowd(each, 500, script)),
    await withRival((each) => crowd(each, 500, script)),
  ]
  const [ptyard, rival] = await both(fresh)
  report({
    measure: "Memory for each of 500 fresh sessions",
    unit: "KiB",
    ptyard: ptyard.kib,
    rival: rival.kib,
    target: "409.6 KiB",
  })
  report({ measure: "The server itself, with its keeper", unit: "MiB", ptyard: ptyard.before, rival: rival.before })
  report({ measure: "CPU with 500 quiet sessions", unit: "%", ptyard: ptyard.cpu, rival: rival.cpu, target: "1 %" })
  const [full, rivalFull] = await both(`head -n 1024 ${workload("plain", 5)}; exec cat`)
  report({
    measure: "The same, idle with 1,000 lines of scrollback",
    unit: "KiB",
    ptyard: full.kib,
    rival: rivalFull.kib,
    target: "1.0×",
  })
}
