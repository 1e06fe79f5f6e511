import { interleave, withPtyard, withRival } from "./contenders.js"
import { bytesRead, median, quantile, report, sleep } from "./tools.js"
import { flood } from "./workloads.js"

const keysPerRound = 300

/** The time of each of many keys, from the attached terminal to `cat` and back, and the MB/s read meanwhile. */
const echoes = async (contender, floods) => {
  const names = Array.from({ length: floods }, (_, index) => `flood${index}`)
  await contender.start("echo", "stty raw -echo; printf READY; exec cat")
  const terminal = contender.attach("echo")
  await terminal.answer("", "READY")
  for (const name of names) await contender.start(name, flood("plain"))
  await sleep(500)
  const times = []
  const [bytes, began] = [bytesRead(contender.pid), performance.now()]
  for (let key = 0; key < keysPerRound; key++) {
    // No escape sequence of either contender holds these characters.
    times.push(await terminal.answer("&_"[key % 2], "&_"[key % 2]))
    await sleep(5)
  }
  const rate = (bytesRead(contender.pid) - bytes) / 1000 / (performance.now() - began)
  await terminal.close()
  for (const name of ["echo", ...names]) await contender.remove(name)
  return { times, rate }
}

const interrupt = async (contender) => {
  await contender.start("shell", "PS1='PROMPT>' exec bash --norc")
  const terminal = contender.attach("shell")
  await terminal.answer("", "PROMPT>")
  await terminal.answer(`sh -c '${flood("plain")}'\r`, "INFO")
  await sleep(1000)
  const took = await terminal.answer("\x03", "PROMPT>")
  await terminal.close()
  await contender.remove("shell")
  return took
}

export const latency = (rounds) =>
  withPtyard((ptyard) =>
    withRival(async (rival) => {
      const both = (measure) => interleave(rounds, { ptyard: () => measure(ptyard), rival: () => measure(rival) })
      const at = (results, fraction, field = "times") => {
        const of = (name) =>
          quantile(
            results[name].flatMap((round) => round[field]),
            fraction,
          )
        return { unit: "ms", ptyard: of("ptyard"), rival: of("rival") }
      }
      report({
        measure: "Echo through attach, quiet, p50",
        ...at(await both((each) => echoes(each, 0)), 0.5),
        target: "3×",
      })
      const busy = await both((each) => echoes(each, 4))
      report({ measure: "Echo beside 4 floods, p50", ...at(busy, 0.5), target: "1.0×" })
      report({ measure: "Echo beside 4 floods, p99", ...at(busy, 0.99), target: "1.0×" })
      report({ measure: "What the floods print meanwhile", ...at(busy, 0.5, "rate"), unit: "MB/s" })
      const stops = await both(interrupt)
      report({
        measure: "Ctrl-C in a flood, to the prompt",
        unit: "ms",
        ptyard: median(stops.ptyard),
        rival: median(stops.rival),
        target: "10 ms",
      })
    }),
  )
