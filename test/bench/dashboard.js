import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { withPtyard } from "./contenders.js"
import { fresh } from "./footprint.js"
import { bareTerminal, bin, cpuPercent, median, quantile, report, rssMiB, sleep } from "./tools.js"
import { flood } from "./workloads.js"

const size = { cols: 200, rows: 50 }

/** Runs `measure` on a dashboard over 100 sessions, of which the selected one runs `script`. */
const onDashboard = (script, measure) =>
  withPtyard(async ({ env, call, start }) => {
    await call("create", { name: "selected", command: "sh", args: ["-c", script], autoSize: true })
    for (let index = 1; index < 100; index++) await start(`quiet${index}`, fresh)
    const terminal = bareTerminal([process.execPath, bin], { ...size, env })
    await terminal.answer("", "quiet9")
    await sleep(5000)
    await measure(terminal).finally(terminal.close)
  })

export const dashboard = async () => {
  await onDashboard(fresh, async ({ pid }) => {
    // In a session's first minute its uptime is redrawn each second.
    for (const when of ["first minute", "second minute"]) {
      const ptyard = await cpuPercent(pid, () => sleep(60_000))
      report({ measure: `Dashboard CPU, 100 quiet sessions, ${when}`, unit: "%", ptyard, target: "1 %" })
    }
  })
  await onDashboard(flood("coloured"), async (terminal) => {
    let frames = 0
    const counter = terminal.onData((data) => (frames += data.toString("latin1").split("\x1b[?2026l").length - 1))
    const cpu = await cpuPercent(terminal.pid, () => sleep(10_000))
    counter.dispose()
    report({ measure: "Dashboard CPU, a flood in colour", unit: "%", ptyard: cpu, target: "25 %" })
    report({ measure: "Its frames a second", unit: "", ptyard: frames / 10 })
    const times = []
    for (let round = 0; round < 50; round++) {
      // The question before a kill, and the hints that come back when it is declined.
      times.push(await terminal.answer("X", "Kill"))
      await sleep(100)
      times.push(await terminal.answer("n", "attach"))
      await sleep(100)
    }
    report({ measure: "A key answered meanwhile, p50", unit: "ms", ptyard: median(times), target: "50 ms" })
    report({ measure: "A key answered meanwhile, p99", unit: "ms", ptyard: quantile(times, 0.99), target: "50 ms" })
  })
}

export const dashboardMemory = () =>
  onDashboard("while :; do date +%N; done", async ({ pid }) => {
    const minutes = []
    for (let minute = 0; minute < 10; minute++) {
      const samples = []
      for (let sample = 0; sample < 12; sample++) samples.push(await sleep(5000).then(() => rssMiB(pid)))
      minutes.push(Math.round(median(samples)))
    }
    report({ measure: "Dashboard memory, in each of ten minutes", unit: "MiB", ptyard: minutes.join(", ") })
  })

/** What a pane shows. Every cell differs from workspace to workspace, so the whole mark is painted. */
const markOf = (index, isSecondPane = false) => String.fromCharCode((isSecondPane ? 97 : 65) + index).repeat(8)

/** 20 checkouts of 10 sessions, each with a split. The time is until the last pane shows its screen. */
export const workspaces = () =>
  withPtyard(async ({ env, call }) => {
    const root = mkdtempSync(join(tmpdir(), "ptyard-bench-"))
    const names = Array.from({ length: 20 }, (_, index) => `project${index + 10}`)
    try {
      for (const [index, project] of names.entries()) {
        const cwd = join(root, project)
        mkdirSync(join(cwd, ".git"), { recursive: true })
        writeFileSync(join(cwd, ".git/HEAD"), "ref: refs/heads/main\n")
        for (let count = 0; count < 10; count++) {
          // The mark is printed in two parts, so that the command in the pane's header does not hold it.
          const script = `printf %s%s ${markOf(index, count === 1).replace(/^./, "$& ")}; exec cat`
          await call("create", { name: `quiet${count}`, command: "sh", args: ["-c", script], cwd, autoSize: true })
        }
      }
      const inFirst = ["sh", "-c", 'cd "$0" && exec "$@"', join(root, names[0]), process.execPath, bin]
      const terminal = bareTerminal(inFirst, { ...size, env })
      await terminal.answer("", markOf(0))
      const visitAll = async (splits = false) => {
        const times = []
        for (let index = 1; index <= names.length; index++) {
          times.push(await terminal.answer(">", markOf(index % names.length, !splits)))
          if (splits) await terminal.answer("v", markOf(index % names.length, true))
          await sleep(200)
        }
        return times
      }
      const first = await visitAll(true)
      const later = []
      const cpu = await cpuPercent(terminal.pid, async () => later.push(...(await visitAll()), ...(await visitAll())))
      const cpuMs = (cpu / 100) * (200 + later.reduce((sum, time) => sum + time) / later.length)
      const target = "50 ms"
      report({ measure: "Changing workspace, first visit, p50", unit: "ms", ptyard: median(first), target })
      report({ measure: "Changing workspace, two panes, p50", unit: "ms", ptyard: median(later), target })
      report({ measure: "The same, p95", unit: "ms", ptyard: quantile(later, 0.95), target })
      report({ measure: "Dashboard CPU for one change", unit: "ms", ptyard: cpuMs })
      // In a session's first minute its uptime is redrawn each second.
      await sleep(45_000)
      const quiet = await cpuPercent(terminal.pid, () => sleep(60_000))
      report({ measure: "Dashboard CPU, 20 quiet workspaces of 10", unit: "%", ptyard: quiet, target: "1 %" })
      await terminal.close()
    } finally {
      rmSync(root, { recursive: true })
    }
  })

/** Four panes, of which one floods while another is typed into. */
export const panes = () =>
  withPtyard(async ({ env, call }) => {
    const scripts = { flood: `read go; ${flood("coloured")}`, second: fresh, third: fresh, typed: "exec cat" }
    for (const [name, script] of Object.entries(scripts))
      await call("create", { name, command: "sh", args: ["-c", script], autoSize: true })
    const terminal = bareTerminal([process.execPath, bin], { ...size, env })
    await terminal.answer("", "typed")
    await terminal.answer("bvV1Vi", "typing")
    await sleep(65_000)
    const quiet = await cpuPercent(terminal.pid, () => sleep(30_000))
    report({ measure: "Dashboard CPU, four quiet panes", unit: "%", ptyard: quiet, target: "1 %" })

    await call("keys", { id: "flood", keys: ["Enter"] })
    await sleep(3000)
    const times = []
    const cpu = await cpuPercent(terminal.pid, async () => {
      for (let key = 0; key < 300; key++) {
        // The flood has no such character, and each line of them is erased before it can wrap.
        const line = "@".repeat((key % 50) + 1)
        times.push(await terminal.answer(line.length === 1 ? "\x15@" : "@", line))
        await sleep(70 + (key % 7) * 9)
      }
    })
    await terminal.close()
    report({ measure: "A key shown beside a flooding pane, p50", unit: "ms", ptyard: median(times), target: "10 ms" })
    report({ measure: "The same, p99", unit: "ms", ptyard: quantile(times, 0.99), target: "30 ms" })
    report({ measure: "Dashboard CPU meanwhile", unit: "%", ptyard: cpu, target: "25 %" })
  })
