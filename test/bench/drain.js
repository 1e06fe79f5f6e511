import { execFileSync } from "node:child_process"
import { open, readFile } from "node:fs/promises"
import { interleave, withPtyard, withRival } from "./contenders.js"
import { bareTerminal, median, report, scratchPath, until } from "./tools.js"
import { workload } from "./workloads.js"

/**
 * Milliseconds from the first byte until the last can be read on the screen, or has reached an `attached` terminal.
 * Nothing polls until the writer is done.
 */
export const drain = async (contender, files, { attached = false, onBegin = () => {} } = {}) => {
  const [go, done] = [scratchPath("go"), scratchPath("done")]
  execFileSync("mkfifo", [go, done])
  // The cancel ends an escape string that was left open, and the answers to queries are neither echoed nor read.
  const print = `cat ${files}; printf '\\030\\r\\nTHE-END'`
  await contender.start("drain", `stty -echo; printf READY; read x < ${go}; ${print}; echo > ${done}; exec sleep 600`)
  const terminal = attached ? contender.attach("drain") : undefined
  await terminal?.answer("", "READY")
  const shown = terminal?.answer("", "THE-END")
  const gate = await open(go, "w")
  onBegin()
  const began = performance.now()
  await gate.close()
  await readFile(done)
  await (shown ?? until(async () => (await contender.screen("drain")).includes("THE-END"), 1))
  const took = performance.now() - began
  await terminal?.close()
  await contender.remove("drain")
  return took
}

const bare = async (file) => {
  const terminal = bareTerminal(["sh", "-c", `read x; cat ${file}; printf THE-END; exec cat`])
  return terminal.answer("\r", "THE-END").finally(terminal.close)
}

export const drains = (rounds) =>
  withPtyard((ptyard) =>
    withRival(async (rival) => {
      for (const [kind, target, attached] of [
        ["plain", "0.8×"],
        ["coloured", "1.0×"],
        ["redraws", "1.0×"],
        ["build", "0.8×"],
        ["progress", "0.8×"],
        ["json", "0.8×"],
        ["plain", "0.8×", true],
      ]) {
        const file = workload(kind, 50)
        const times = await interleave(rounds, {
          ptyard: () => drain(ptyard, file, { attached }),
          rival: () => drain(rival, file, { attached }),
          bare: () => bare(file),
        })
        const medians = Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]))
        report({
          measure: `Drain 50 MB, ${kind}${attached ? ", with a terminal attached" : ""}`,
          unit: "ms",
          ...medians,
          target,
        })
      }
    }),
  )
