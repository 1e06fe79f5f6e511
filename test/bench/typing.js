// A command and its answer through the library, beside the same through `expect`.
import { connect, launch } from "@ptyard/core/promise"
import { execFileSync } from "node:child_process"
import { interleave, withPtyard } from "./contenders.js"
import { median, report } from "./tools.js"

const count = 300

const bash = { command: "bash", args: ["--norc"], env: { PS1: "ready$ " } }
const python = { command: "python3", args: ["-q"] }

/** `line` prints its number after `got`, which its own echo does not hold. */
const jobs = [
  { measure: "`exec` in bash", program: bash, prompt: "ready$ ", line: (n) => `echo g''ot${n}`, isExec: true },
  { measure: "`send` and a wait in bash", program: bash, prompt: "ready$ ", line: (n) => `echo g''ot${n}` },
  {
    measure: "`Repl.eval` in Python",
    program: python,
    prompt: ">>> ",
    line: (n) => `print('g' 'ot${n}')`,
    isEval: true,
  },
  { measure: "`send` and a wait in Python", program: python, prompt: ">>> ", line: (n) => `print('g' 'ot${n}')` },
]

const throughLibrary = async (start, { program, prompt, line, isExec, isEval }) => {
  const session = await start(program)
  await session.waitFor({ text: prompt })
  const repl = isEval && (await session.repl({ prompt }))
  const times = []
  for (let n = 0; n < count; n++) {
    const began = performance.now()
    if (repl) {
      const answer = await repl.eval(line(n))
      if (answer !== `got${n}`) throw new Error(`eval gave ${JSON.stringify(answer)}`)
    } else if (isExec) {
      const { output } = await session.exec(line(n))
      if (output !== `got${n}\n`) throw new Error(`exec gave ${JSON.stringify(output)}`)
    } else {
      await session.send(line(n), { enter: true })
      await session.waitFor({ text: `got${n}\n${prompt}` })
    }
    times.push(performance.now() - began)
  }
  await session.close()
  return median(times)
}

const throughDaemon = (job) =>
  withPtyard(async ({ env }) => {
    const daemon = await connect({ home: env.PTYARD_HOME })
    return throughLibrary(daemon.launch, job).finally(daemon.close)
  })

const throughExpect = ({ program, prompt, line }) => {
  const script = `log_user 0; spawn ${program.command} ${program.args.join(" ")}; expect -ex {${prompt}}
    for {set n 0} {$n < ${count}} {incr n} {
      set began [clock microseconds]
      send "${line("$n")}\\r"; expect -ex "got$n\\r"; expect -ex {${prompt}}
      puts [expr {[clock microseconds] - $began}]
    }`
  const env = { ...process.env, ...program.env, TERM: "xterm-256color" }
  return median(execFileSync("expect", ["-c", script], { env, encoding: "utf8" }).trim().split("\n").map(Number)) / 1000
}

export const typing = async (rounds) => {
  for (const job of jobs) {
    const { local, remote, rival } = await interleave(rounds, {
      local: () => throughLibrary(launch, job),
      remote: () => throughDaemon(job),
      rival: () => throughExpect(job),
    })
    const row = { unit: "ms", rival: median(rival), target: job.isEval ? "3 ms" : "5 ms" }
    report({ ...row, measure: `${job.measure}, beside expect`, ptyard: median(local) })
    report({
      ...row,
      measure: "The same through the daemon",
      ptyard: median(remote),
      target: job.isEval ? "6 ms" : "5 ms",
    })
  }
}
