import { interleave, withPtyard } from "./contenders.js"
import { fresh } from "./footprint.js"
import { cpuMs, median, peakMiB, report, sleep } from "./tools.js"

/** What one `ptyard stop` of many sessions costs the daemon. */
const stopAll = (count) =>
  withPtyard(async ({ start, cli, pid }) => {
    const names = Array.from({ length: count }, (_, index) => `s${index}`)
    for (const name of names) await start(name, fresh)
    // Until the new screens have been packed away, and the garbage collected.
    await sleep(12_000)
    const before = cpuMs(pid)
    await cli("stop", ...names)
    return { cpu: cpuMs(pid) - before, peak: peakMiB(pid) }
  })

export const stopping = async (rounds) => {
  const { few, many } = await interleave(rounds, { few: () => stopAll(100), many: () => stopAll(1000) })
  const [small, large] = [few, many].map((results) => median(results.map(({ cpu }) => cpu)))
  report({ measure: "The daemon's CPU to stop 100 sessions", unit: "ms", ptyard: small })
  report({ measure: "The same for 1,000", unit: "ms", ptyard: large })
  report({ measure: "The second over the first", unit: "times", ptyard: large / small, target: "15 times" })
  const peak = Math.max(...many.map(({ peak }) => peak))
  report({ measure: "Its peak memory with 1,000", unit: "MiB", ptyard: peak, target: "250 MiB" })
}
