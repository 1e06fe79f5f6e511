// The supervisor's decisions. An input changes what is wanted or known, and `reconcile` then closes the difference.
import { isDeepStrictEqual } from "node:util"
import type { StopOptions } from "../domain/requests.ts"
import { type Action, type Input, type Process, type Report, type Running, type Stack, unmetNeeds } from "./model.ts"
import { dependenciesOf, startOrder, withDependencies } from "./order.ts"
import { type Ending, applyPolicy, steadyRunMillis } from "./policy.ts"
import type { ProcessSpec } from "./spec.ts"

const idle = { is: "idle" } as const

const fresh = (spec: ProcessSpec): Process => ({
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
const halting = (before: Process, options: StopOptions, ordered: boolean): Process => {
  const process = { ...before, error: undefined }
  const { phase } = process
  if (phase.is === "backoff") return { ...process, phase: idle }
  if (phase.is !== "running") return process
  const [kill, killing] = [options, phase.halt?.options].map((each) => each?.signal === "SIGKILL")
  const sent = phase.halt?.sent === true && (killing || !kill)
  return {
    ...process,
    phase: { ...phase, halt: { options: killing ? { signal: "SIGKILL" } : options, ordered, sent } },
  }
}

/** Asks for a new run, with a clean record. */
const again = (process: Process, after: string | undefined, options: StopOptions, ordered: boolean): Process => ({
  ...(process.phase.is === "running" ? halting(process, options, ordered) : { ...process, phase: idle }),
  want: "up",
  recent: [],
  streak: 0,
  after,
  error: undefined,
})

const broughtUp = (process: Process): Process => ({ ...again(process, undefined, {}, true), runs: 0 })

const mapProcesses = (stack: Stack, change: (process: Process, name: string) => Process): Stack => ({
  ...stack,
  processes: new Map(Array.from(stack.processes, ([name, process]) => [name, change(process, name)])),
})

const up = (stack: Stack, specs: ReadonlyArray<ProcessSpec>, names: ReadonlyArray<string> | undefined): Stack => {
  const olds = specs.map((spec) => stack.processes.get(spec.name) ?? fresh(spec))
  const asked = withDependencies(specs, names ?? specs.flatMap((spec) => (spec.autostart === false ? [] : spec.name)))
  // An edit may give a process that is already up a dependency that is not.
  const needed = withDependencies(
    specs,
    olds.flatMap((old) => (old.want === "up" ? old.spec.name : [])),
  )
  const processes = new Map<string, Process>()
  for (const spec of startOrder(specs)) {
    const old = stack.processes.get(spec.name) ?? fresh(spec)
    const changed = !isDeepStrictEqual(old.spec, spec)
    const process: Process = {
      ...old,
      spec: changed ? spec : old.spec,
      want: old.want === "removed" ? "down" : old.want,
    }
    const bringUp = asked.has(spec.name)
      ? process.want !== "up" || process.phase.is === "failed"
      : process.want === "down" && needed.has(spec.name)
    if (bringUp) processes.set(spec.name, broughtUp(process))
    else if (changed && process.want === "up")
      processes.set(spec.name, again(process, process.runs > 0 ? "its settings changed" : undefined, {}, true))
    else processes.set(spec.name, process)
  }
  for (const [name, old] of stack.processes) {
    if (!processes.has(name)) processes.set(name, { ...halting(old, {}, true), want: "removed" })
  }
  return { processes }
}

const down = (stack: Stack, options: StopOptions): Stack =>
  mapProcesses(stack, (process) => ({
    ...halting(process, options, options.signal !== "SIGKILL"),
    want: process.want === "up" ? "down" : process.want,
  }))

const restart = (stack: Stack, target: string, options: StopOptions): Stack => {
  const specs = Array.from(stack.processes.values(), (process) => process.spec)
  const needed = withDependencies(specs, [target])
  return mapProcesses({ processes: stack.processes }, (process, name) => {
    if (name === target) return again(process, process.epoch > 0 ? "a request" : undefined, options, false)
    return needed.has(name) && process.want === "down" ? broughtUp(process) : process
  })
}

const ended = (process: Process, run: Running, ending: Ending, now: number): Process => {
  const uptime = now - run.since
  const verdict = applyPolicy(process.spec, ending, { now, uptime, recent: process.recent })
  if (verdict.next !== "restart") {
    const { next: is, ...rest } = verdict
    return { ...process, phase: { is, ...rest, ending, at: now, wasReady: run.stage === "ready" } }
  }
  const streak = (uptime < steadyRunMillis ? process.streak : 0) + 1
  return { ...process, phase: { is: "backoff", ending }, recent: verdict.recent, streak, after: `it ${ending.cause}` }
}

const duringRun = (process: Process, run: Running, report: Report, now: number): Process => {
  switch (report.type) {
    case "spawned":
      return run.stage === "spawning" ? { ...process, phase: { ...run, stage: "starting", since: now } } : process
    case "ready":
      return run.stage === "starting" ? { ...process, phase: { ...run, stage: "ready", note: undefined } } : process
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
      // One that hung is not ready again for having outlived its stop.
      const phase = halt?.fault ? ({ ...rest, stage: "starting", note: `it ${halt.fault.cause}` } as const) : rest
      return { ...process, phase, error: report.error, survivors: report.survivors ?? [] }
    }
    case "lost":
      return { ...process, phase: idle, want: process.want === "up" ? "stopped" : process.want }
    case "exited": {
      const gone = { ...process, phase: idle, survivors: report.survivors, stopFailure: report.stopFailure }
      if (run.halt) return run.halt.fault ? ended(gone, run, run.halt.fault, now) : gone
      // It outlived its stop, and has ended after all.
      if (process.want !== "up") return gone
      // These two were asked of the session itself, past the supervisor.
      if (report.endedBy === "stop") return { ...gone, want: "stopped" }
      if (report.endedBy === "restart") return again(gone, "a request", {}, false)
      const { exitCode, signal } = report.exit
      const cause = signal === null ? `exited with code ${exitCode}` : `was ended by ${signal}`
      return ended(gone, run, { exitCode, signal, cause, by: "program" }, now)
    }
    default:
      return process
  }
}

const reported = (process: Process, report: Report, now: number): Process => {
  const { phase } = process
  if (phase.is === "running") return duringRun(process, phase, report, now)
  if (phase.is !== "backoff") return process
  if (report.type === "delayed") return { ...process, phase: { ...phase, delay: report.delay } }
  if (report.type === "delay-over") return { ...process, phase: idle }
  if (report.type !== "schedule-over") return process
  const remark = ", and its restart schedule is over"
  return { ...process, phase: { is: "failed", ending: phase.ending, remark, at: now, wasReady: false, looped: true } }
}

const applied = (stack: Stack, input: Input, now: number): Stack => {
  if (input.type === "up") return up(stack, input.specs, input.names)
  if (input.type === "down") return down(stack, input.options)
  const process = stack.processes.get(input.name)
  if (process === undefined) return stack
  const only = (changed: Process): Stack => ({ ...stack, processes: new Map(stack.processes).set(input.name, changed) })
  const removed = process.want === "removed"
  switch (input.type) {
    case "stop":
      return only({ ...halting(process, input.options, false), want: removed ? "removed" : "stopped" })
    case "restart":
      return removed ? stack : restart(stack, input.name, input.options)
    case "file-changed":
      if (process.want !== "up" || process.phase.is === "idle") return stack
      return only(again(process, `${input.path} changed`, {}, false))
    case "report":
      return input.epoch === process.epoch ? only(reported(process, input.report, now)) : stack
  }
}

/** Takes the stack down if a process that is meant to end it has ended. */
const endedByProcess = (stack: Stack): Stack => {
  for (const [name, { spec, want, phase }] of stack.processes) {
    if (want !== "up" || spec.endsStack === undefined) continue
    if (phase.is === "failed" || (phase.is === "completed" && spec.endsStack === "always")) {
      const end = { exitCode: phase.ending.exitCode, process: name, message: `${name} ${phase.ending.cause}` }
      return { ...down(stack, {}), end }
    }
  }
  return stack
}

/** The processes that must stay until a dependent, near or far, has stopped. */
const heldByDependents = (stack: Stack): ReadonlySet<string> => {
  const held = new Set<string>()
  for (const { spec, phase } of [...stack.processes.values()].reverse()) {
    if (held.has(spec.name) || (phase.is === "running" && phase.halt)) {
      for (const name of dependenciesOf(spec)) held.add(name)
    }
  }
  return held
}

/** A stack after an input, and what to do about it. */
interface Step {
  readonly stack: Stack
  readonly actions: ReadonlyArray<Action>
}

const reconcile = (before: Stack, stack: Stack, now: number): Step => {
  const held = heldByDependents(stack)
  const processes = new Map(stack.processes)
  const actions: Array<Action> = []
  for (const [name, process] of stack.processes) {
    const { spec, phase, want, epoch } = process
    if (phase.is === "running") {
      const { halt } = phase
      if (!halt || halt.sent || phase.stage === "spawning" || (halt.ordered && held.has(name))) continue
      processes.set(name, { ...process, phase: { ...phase, halt: { ...halt, sent: true } } })
      actions.push({ type: "halt", spec, epoch, options: halt.options })
    } else if (want === "removed") {
      processes.delete(name)
      actions.push({ type: "remove", spec, epoch })
    } else if (phase.is === "backoff" && before.processes.get(name)?.phase.is !== "backoff") {
      const { exitCode, signal } = phase.ending
      actions.push({ type: "delay", spec, epoch, exit: { exitCode, signal }, afresh: process.streak === 1 })
    } else if (phase.is === "idle" && want === "up" && unmetNeeds(stack, spec).length === 0) {
      const run = { is: "running", stage: "spawning", since: now } as const
      processes.set(name, { ...process, phase: run, epoch: epoch + 1, runs: process.runs + 1 })
      actions.push({ type: "spawn", spec, epoch: epoch + 1, first: process.runs === 0 })
    }
  }
  return { stack: { ...stack, processes }, actions }
}

/** The supervisor's one step. `now` is in milliseconds. */
export const step = (stack: Stack, input: Input, now: number): Step =>
  reconcile(stack, endedByProcess(applied(stack, input, now)), now)
