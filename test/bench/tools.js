// Measuring, on Linux: figures about processes come from /proc.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeSync } from "node:fs"
import { createRequire } from "node:module"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

export { sleep }
export const bin = join(import.meta.dirname, "../../packages/cli/dist/ptyard.js")

const scratch = mkdtempSync(join(tmpdir(), "ptyard-bench-"))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))
let files = 0
export const scratchPath = (name) => join(scratch, `${name}-${files++}`)

export const quantile = (values, fraction) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))]
export const median = (values) => quantile(values, 0.5)

/** User and system time. With `children`, that of the children which the process has waited for. */
export const cpuMs = (pid, children = false) => {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")
  return 10 * (Number(fields[children ? 13 : 11]) + Number(fields[children ? 14 : 12]))
}

/** Waits until a process has gone, and gives the last `cpuMs` that it was seen with. */
export const cpuMsAtEnd = async (pid) => {
  let last = cpuMs(pid)
  try {
    while (!/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"))) {
      last = cpuMs(pid)
      await sleep(10)
    }
  } catch (error) {
    if (!["ENOENT", "ESRCH"].includes(error.code)) throw error
  }
  return last
}

const status = (pid, name) =>
  Number(new RegExp(`${name}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1])
export const rssMiB = (pid) => status(pid, "VmRSS") / 1024
export const peakMiB = (pid) => status(pid, "VmHWM") / 1024
export const threads = (pid) => status(pid, "Threads")
export const bytesRead = (pid) => Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, "utf8"))[1])
export const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length

/** The share of one core, in percent, that a process uses while `during` runs. */
export const cpuPercent = async (pid, during) => {
  const [cpu, began] = [cpuMs(pid), performance.now()]
  await during()
  return (100 * (cpuMs(pid) - cpu)) / (performance.now() - began)
}

export const until = async (check, pauseMs = 2) => {
  const deadline = performance.now() + 120_000
  while (!(await check())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${check}`)
    await sleep(pauseMs)
  }
}

/** Runs a program in a bare PTY that interprets nothing, so that it adds as little as it can to a measure. */
export const bareTerminal = ([command, ...args], { cols = 80, rows = 24, env = {} } = {}) => {
  const pty = createRequire(import.meta.url)("node-pty").spawn(command, args, {
    cols,
    rows,
    encoding: null,
    env: { ...process.env, TMUX: "", TERM: "xterm-256color", ...env },
  })
  const exited = new Promise((resolve) => pty.onExit(resolve))
  // A client asks for the terminal's colours and device attributes as it starts. Answer, as most terminals do.
  const answers = "\x1b]10;rgb:ffff/ffff/ffff\x07\x1b]11;rgb:0000/0000/0000\x07\x1b[?62;22c"
  const answering = pty.onData((data) => {
    if (!data.includes("\x1b[c")) return
    pty.write(data.includes("]11;?") ? answers : answers.slice(answers.indexOf("\x1b[")))
    answering.dispose()
  })
  return {
    pid: pty.pid,
    exited,
    onData: pty.onData,
    type: (keys) => pty.write(keys),
    /** Types `keys`, and gives the milliseconds until `text` comes back. */
    answer: (keys, text) =>
      new Promise((resolve, reject) => {
        let tail = Buffer.alloc(0)
        const timer = setTimeout(() => reject(new Error(`never saw ${JSON.stringify(text)}`)), 60_000)
        const listener = pty.onData((data) => {
          const seen = Buffer.concat([tail, data])
          tail = seen.subarray(-text.length)
          if (!seen.includes(text)) return
          resolve(performance.now() - began)
          clearTimeout(timer)
          listener.dispose()
        })
        const began = performance.now()
        writeSync(pty.fd, keys)
      }),
    close: () => {
      pty.kill("SIGTERM")
      return exited
    },
  }
}

const digits = (value) => (typeof value === "number" ? `${Number(value.toPrecision(3))}` : (value ?? ""))

/** Prints a row of the results. A target such as `0.8×` is for the ratio to tmux. */
export const report = ({ measure, unit, ptyard, rival, bare, target: goal }) => {
  const target = process.argv.includes("--against") && goal?.endsWith("×") ? undefined : goal
  const ratio = rival === undefined ? undefined : ptyard / rival
  const [limit, isRatio] = target?.endsWith("×") ? [parseFloat(target), true] : [parseFloat(target), false]
  const verdict = target && ((isRatio ? ratio : ptyard) <= limit ? "met" : "MISSED")
  const amount = (value) => (value === undefined ? "" : `${digits(value)} ${unit}`)
  console.log(
    `| ${[measure, amount(ptyard), amount(rival), amount(bare), digits(ratio), target ?? "", verdict ?? ""].join(" | ")} |`,
  )
}
