// `Session.run` of a long output, beside a plain drain of the same: a session whose output nobody reads.
import { connect, launch, run } from "@ptyard/core/promise"
import { statSync } from "node:fs"
import { interleave, withPtyard } from "./contenders.js"
import { median, report } from "./tools.js"
import { workload } from "./workloads.js"

const timed = async (work) => {
  const began = performance.now()
  await work()
  return performance.now() - began
}

export const jobs = async (rounds) => {
  const file = workload("plain", 50)
  const request = { command: "cat", args: [file] }
  const measure = async (library) => {
    const times = await interleave(rounds, {
      run: () =>
        timed(async () => {
          const { output } = await library.run(request)
          if (output.length !== statSync(file).size) throw new Error(`run gave ${output.length} characters`)
        }),
      drain: () =>
        timed(async () => {
          const session = await library.launch(request)
          await session.awaitExit()
          await session.close()
        }),
    })
    return median(times.run) / median(times.drain)
  }
  const row = { unit: "times", target: "1.5 times" }
  report({ ...row, measure: "`Session.run` of 50 MB, over a plain drain", ptyard: await measure({ run, launch }) })
  const remote = await withPtyard(async ({ env }) => {
    const daemon = await connect({ home: env.PTYARD_HOME })
    return measure(daemon).finally(daemon.close)
  })
  report({ ...row, measure: "The same through the daemon", ptyard: remote })
}
