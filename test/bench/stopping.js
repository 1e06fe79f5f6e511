// How the cost of many sessions grows: what their starts cost the keeper, and what `daemon stop` costs the daemon.
import { interleave, withPtyard } from "./contenders.js"
import { fresh } from "./footprint.js"
import { cpuMs, cpuMsAtEnd, median, report, sleep } from "./tools.js"

const startAndStop = (count) =>
  withPtyard(async ({ start, close, pid, keeperPid }) => {
    await start("first", fresh)
    const beforeStarts = cpuMs(keeperPid)
    for (let index = 1; index < count; index++) await start(`s${index}`, fresh)
    const starts = cpuMs(keeperPid) - beforeStarts
    // Until the new screens have been packed away, and the garbage collected.
    await sleep(12_000)
    const beforeStop = cpuMs(pid)
    const [atEnd] = await Promise.all([cpuMsAtEnd(pid), close()])
    return { starts, stop: atEnd - beforeStop }
  })

export const stopping = async (rounds) => {
  const { few, many } = await interleave(rounds, { few: () => startAndStop(500), many: () => startAndStop(2000) })
  const measures = { starts: "The keeper's CPU to start", stop: "The daemon's CPU for `daemon stop` of" }
  for (const [key, measure] of Object.entries(measures)) {
    const [small, large] = [few, many].map((results) => median(results.map((result) => result[key])))
    report({ measure: `${measure} 500 sessions`, unit: "ms", ptyard: small })
    report({ measure: "The same for 2,000", unit: "ms", ptyard: large })
    report({ measure: "The second over the first", unit: "times", ptyard: large / small, target: "5 times" })
  }
}
