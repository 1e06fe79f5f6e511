// How one process changes: when it is asked to stop or to run again, and with each report of its run.
import { describeExit } from "../domain/info.ts"
import type { StopOptions } from "../domain/requests.ts"
import type { Process, Report, Running } from "./model.ts"
import { applyPolicy, type Ending, resetsBackoff } from "./policy.ts"
import type { ProcessSpec } from "./spec.ts"

const idle = { is: "idle" } as const

export const fresh = (spec: ProcessSpec): Process => ({
  spec,
  want: "down",
  phase: idle,
  epoch: 0,
  runs: 0,
  recent: [],
  streak: 0,
  after: undefined,
  survivors: [],
})

/** Asks for the end of a run or of a backoff. A stop that is under way gives way only to SIGKILL. */
export const halting = (before: Process, options: StopOptions, ordered: boolean): Process => {
  const process = { ...before, error: undefined }
  const { phase } = process
  if (phase.is === "backoff" || phase.is === "scheduled") return { ...process, phase: idle }
  if (phase.is !== "running") return process
  const [kill, killing] = [options, phase.halt?.options].map((each) => each?.signal === "SIGKILL")
  const sent = phase.halt?.sent === true && (killing || !kill)
  return {
    ...process,
    phase: { ...phase, halt: { options: killing ? { signal: "SIGKILL" } : options, ordered, sent } },
  }
}

/** The settings that a process is to have, which a rolling change may not have given it yet. */
export const wantedSpec = ({ roll, spec }: Process): ProcessSpec => (roll && "spec" in roll ? roll.spec : spec)

/** Asks for a new run, with a clean record. A replica that is restarted out of its turn stays part of a rolling change. */
export const restarting = (
  process: Process,
  after: string | undefined,
  options: StopOptions,
  ordered: boolean,
): Process => ({
  ...(process.phase.is === "running" ? halting(process, options, ordered) : { ...process, phase: idle }),
  want: "up",
  spec: wantedSpec(process),
  roll: process.roll?.is === "queued" || process.roll?.is === "replaced" ? { is: "replaced" } : undefined,
  inheritedNeeds: undefined,
  recent: [],
  streak: 0,
  after,
  due: true,
  // The watch goes on across runs, and so does its failure.
  sideFailures: process.sideFailures?.watch === undefined ? undefined : { watch: process.sideFailures.watch },
  specHash: undefined,
  error: undefined,
})

export const broughtUp = (process: Process): Process => ({
  ...restarting(process, undefined, {}, true),
  runs: 0,
  due: process.spec.schedule?.atStart,
  plannedAt: undefined,
  lastRun: undefined,
})

/** The reason for a restart that applies new settings. */
export const settingsChanged = "its settings changed"

/** Applies new settings. A job on a schedule is run again only if the change interrupts one of its runs. */
export const reconfigured = (process: Process): Process => ({
  ...restarting(process, process.runs > 0 ? settingsChanged : undefined, {}, true),
  due: process.due,
  plannedAt: undefined,
})

const ended = (process: Process, run: Running, ending: Ending, now: number): Process => {
  const uptime = now - run.since
  const verdict = applyPolicy(process.spec, ending, { now, uptime, recent: process.recent })
  if (verdict.next !== "restart" && process.spec.schedule) {
    return { ...process, phase: idle, due: false, lastRun: ending, runs: 0, recent: [], streak: 0, after: undefined }
  }
  if (verdict.next !== "restart") {
    const { next: is, ...rest } = verdict
    return {
      ...process,
      phase: { is, ...rest, ending, at: now, wasReady: run.stage === "ready" || run.stage === "lapsed" },
    }
  }
  const streak = (resetsBackoff(process.spec, ending, uptime) ? 0 : process.streak) + 1
  return {
    ...process,
    phase: { is: "backoff", ending, since: now },
    recent: verdict.recent,
    streak,
    after: `it ${ending.cause}`,
  }
}

/** A run that must show anew that it is ready. */
const inDoubt = (run: Running): Running => ({
  ...run,
  stage: run.stage === "ready" ? "lapsed" : run.stage,
  sign: undefined,
  settled: undefined,
  overdue: undefined,
})

const duringRun = (process: Process, run: Running, report: Report, now: number): Process => {
  switch (report.type) {
    case "spawned": {
      const { type: _, ...found } = report
      return run.stage === "spawning"
        ? { ...process, phase: { ...run, ...found, stage: "starting", since: now } }
        : process
    }
    case "ready": {
      if (run.stage === "spawning") return process
      const { holder, sign } = report
      const cleared = { note: undefined, outage: undefined, overdue: undefined }
      return { ...process, phase: { ...run, ...cleared, stage: "ready", holder, sign } }
    }
    case "settled":
      return { ...process, phase: { ...run, settled: true } }
    case "overdue":
      return run.sign === undefined ? { ...process, phase: { ...run, overdue: true } } : process
    case "lapsed": {
      const { type: _, ...found } = report
      return { ...process, phase: { ...inDoubt(run), ...found } }
    }
    case "problem": {
      const { problem, openProblems } = report
      return { ...process, phase: { ...(problem?.down ? inDoubt(run) : run), problem, openProblems } }
    }
    case "serves":
      return { ...process, phase: { ...run, servedPort: report.port } }
    case "outage":
      return { ...process, phase: { ...run, outage: report.evidence } }
    case "checked":
      return { ...process, phase: { ...run, note: report.note } }
    case "not-ready":
    case "hung": {
      if (run.halt) return process
      const fault = { exitCode: report.type === "hung" ? 1 : 124, signal: null, cause: report.cause, by: report.type }
      return { ...process, phase: { ...run, halt: { options: {}, ordered: false, sent: false, fault } } }
    }
    case "spawn-failed": {
      if (run.halt) return { ...process, phase: idle }
      const { error } = report
      const [exitCode, cause] = [
        "reason" in error && error.reason === "not-found" ? 127 : 126,
        `could not be started (${error.message})`,
      ]
      return ended({ ...process, error }, run, { exitCode, signal: null, cause, by: "spawn" }, now)
    }
    case "survived": {
      const { halt, ...rest } = run
      // A run that hung does not become ready again by surviving its stop.
      const phase: Running = halt?.fault
        ? { ...inDoubt(rest), stage: "starting", note: `it ${halt.fault.cause}` }
        : rest
      return { ...process, phase, error: report.error, survivors: report.survivors ?? [] }
    }
    case "lost":
      return { ...process, phase: idle, want: process.want === "up" ? "stopped" : process.want }
    case "exited": {
      const { survivors, killed, stopFailure } = report
      const gone = { ...process, phase: idle, survivors, killed, stopFailure }
      if (run.halt) return run.halt.fault ? ended(gone, run, run.halt.fault, now) : gone
      // The run survived its stop, and has now ended after all.
      if (process.want !== "up") return gone
      // A stop or restart that was sent to the session directly, bypassing the supervisor.
      if (report.endedBy === "stop") return { ...gone, want: "stopped" }
      if (report.endedBy === "restart") return restarting(gone, "a request", {}, false)
      const { exitCode, signal } = report.exit
      const cause = describeExit(report.exit)
      return ended(gone, run, { exitCode, signal, cause, by: "program" }, now)
    }
    default:
      return process
  }
}

/** A process after a report of its current run, or of the wait for its next. */
export const reported = (process: Process, report: Report, now: number): Process => {
  const { phase } = process
  if (phase.is === "running") return duringRun(process, phase, report, now)
  if (phase.is === "scheduled" && report.type === "due" && report.at === phase.at)
    return { ...process, phase: idle, due: true, plannedAt: phase.deadline ?? phase.at }
  if (phase.is === "scheduled" && report.type === "outdated" && report.at === phase.at)
    return { ...process, phase: idle, plannedAt: phase.deadline ?? process.plannedAt }
  if (phase.is !== "backoff") return process
  if (report.type === "delayed") return { ...process, phase: { ...phase, delay: report.delay } }
  if (report.type === "delay-over") return { ...process, phase: idle }
  if (report.type !== "schedule-over") return process
  const remark = ", and its restart schedule is over"
  return { ...process, phase: { is: "failed", ending: phase.ending, remark, at: now, wasReady: false, looped: true } }
}
