import { interleave, withPtyard, withRival } from "./contenders.js"
import { fresh } from "./footprint.js"
import { median, report } from "./tools.js"

/** The time to start so many sessions, one after another, on a new server that has run one before. */
const timeOf = (using, count) => () =>
  using(async ({ start }) => {
    await start("first", fresh)
    const began = performance.now()
    for (let index = 0; index < count; index++) await start(`s${index}`, fresh)
    return performance.now() - began
  })

export const starts = async (rounds) => {
  const taken = []
  for (const count of [50, 500]) {
    const times = await interleave(rounds, { ptyard: timeOf(withPtyard, count), rival: timeOf(withRival, count) })
    const [ptyard, rival] = [median(times.ptyard), median(times.rival)]
    report({ measure: `Start ${count} sessions`, unit: "ms", ptyard, rival })
    taken.push(ptyard)
  }
  report({ measure: "500 starts, over 50", unit: "times", ptyard: taken[1] / taken[0], target: "11 times" })
}
