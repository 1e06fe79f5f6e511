import { Capture } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Effect, Stream } from "effect"
import { withPtyard } from "./contenders.js"
import { drain } from "./drain.js"
import { crowd, fresh } from "./footprint.js"
import { median, peakMiB, report } from "./tools.js"
import { workload } from "./workloads.js"

const medianOf = async (rounds, measure) => {
  const values = []
  for (let round = 0; round < rounds; round++) values.push(await measure())
  return median(values)
}

const timed = async (effect) => {
  const began = performance.now()
  await Effect.runPromise(Effect.provide(effect, LocalSessions.layer))
  return performance.now() - began
}

export const growth = async () => {
  for (const count of [50, 500]) {
    const { kib } = await withPtyard((ptyard) => crowd(ptyard, count, fresh))
    report({ measure: `Memory for ${count} sessions`, unit: "MiB", ptyard: (kib * count) / 1024 })
  }
  for (const megabytes of [5, 50, 500]) {
    await withPtyard(async (ptyard) => {
      const files = `${workload("plain", 5)} `.repeat(megabytes / 5)
      report({ measure: `Drain ${megabytes} MB`, unit: "ms", ptyard: await medianOf(3, () => drain(ptyard, files)) })
      report({ measure: `The daemon's peak memory meanwhile`, unit: "MiB", ptyard: peakMiB(ptyard.pid) })
    })
  }
  const hostile = { unbroken: "with no newline", escape: "of one escape string", queries: "of bells, titles, queries" }
  for (const [kind, what] of Object.entries(hostile)) {
    for (const megabytes of [10, 100]) {
      await withPtyard(async (ptyard) => {
        await drain(ptyard, workload(kind, megabytes))
        report({ measure: `Peak memory, ${megabytes} MB ${what}`, unit: "MiB", ptyard: peakMiB(ptyard.pid) })
      })
    }
  }
  await withPtyard(async ({ start, call, remove }) => {
    const underWait = async () => {
      await start("watched", `read x; cat ${workload("plain", 50)}; echo THE-END; exec cat`)
      const began = performance.now()
      const matched = call("wait", { id: "watched", conditions: [{ text: "THE-END" }], timeout: 120_000 })
      await call("write", { id: "watched", data: "\r" })
      await matched
      const took = performance.now() - began
      await remove("watched")
      return took
    }
    report({ measure: "Drain 50 MB under a wait for text", unit: "ms", ptyard: await medianOf(3, underWait) })
  })
}

export const captures = async (rounds) => {
  for (const megabytes of [1, 10]) {
    const options = { command: "cat", args: [workload("plain", megabytes)], snapshotInterval: 10 }
    const deltas = Stream.runForEach(Capture.stream(options), ({ delta }) => Effect.succeed(delta.length))
    const whole = Effect.map(Capture.run(options), ({ raw }) => raw.length)
    report({
      measure: `\`Capture.run\` of ${megabytes} MB`,
      unit: "ms",
      ptyard: await medianOf(rounds, () => timed(whole)),
    })
    report({ measure: `Its deltas, every 10 ms`, unit: "ms", ptyard: await medianOf(rounds, () => timed(deltas)) })
  }
}
