import { interleave, withPtyard } from "./contenders.js"
import { median, report } from "./tools.js"
import { workload } from "./workloads.js"

/** The time of commands that read a full log, each over that of `ls`. */
export const logs = (rounds) =>
  withPtyard(async ({ cli }) => {
    for (const [name, kind, megabytes, ...limit] of [
      ["plain", "plain", 50],
      ["coloured", "coloured", 50],
      ["large", "plain", 300, "--log-limit", "256M"],
    ]) {
      const print = `cat ${`${workload(kind, 50)} `.repeat(megabytes / 50)}; echo needle; exec cat`
      await cli("start", "-n", name, ...limit, "--", "sh", "-c", print)
      await cli("wait", name, "--text", "needle", "--timeout", "2m")
    }
    const timeOf = (args) => async () => {
      const began = performance.now()
      await cli(...args)
      return performance.now() - began
    }
    for (const [measure, target, ...args] of [
      ["`logs -n 1` on a full log of 16 MiB, over `ls`", 1.5, "logs", "-n", "1", "plain"],
      ["The same for 256 MiB", 1.5, "logs", "-n", "1", "large"],
      ["`grep` for a word in a full log of 16 MiB, over `ls`", 2.5, "grep", "needle", "plain"],
      ["The same in colour", 2.5, "grep", "needle", "coloured"],
    ]) {
      const { ls, command } = await interleave(3 * rounds, { ls: timeOf(["ls"]), command: timeOf(args) })
      report({ measure, unit: "times", ptyard: median(command) / median(ls), target: `${target} times` })
    }
  })
