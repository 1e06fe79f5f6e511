// The supervisor's decisions. An input changes what is wanted or known, and `reconcile` then closes the difference.
import type { StopOptions } from "../domain/requests.ts"
import type { Now } from "./clock.ts"
import { hookActions } from "./hook-events.ts"
import { type Action, emptyStack, type Input, neededAs, type Process, type Stack, unmetNeeds } from "./model.ts"
import { autostarted, dependenciesOf, startOrder, withDependencies } from "./order.ts"
import { withInheritedNeeds } from "./restart-order.ts"
import { isRolling, owedRestart, queued, rolled, withSiblings, withUnreadyFirst } from "./rolling.ts"
import { hashOf, isSameSpec } from "./spec-hash.ts"
import type { ProcessSpec } from "./spec.ts"
import { nextRun } from "./timetable.ts"
import {
  restarting,
  broughtUp,
  fresh,
  halting,
  reconfigured,
  reported,
  settingsChanged,
  wantedSpec,
} from "./transitions.ts"

const mapProcesses = (stack: Stack, change: (process: Process, name: string) => Process): Stack => {
  const processes = new Map<string, Process>()
  stack.processes.forEach((process, name) => processes.set(name, change(process, name)))
  return { ...stack, processes }
}

/** What shows that a process runs but serves nobody, as when its program has crashed under a watcher. */
const breakageOf = ({ phase }: Process): string | undefined => {
  if (phase.is !== "running" || phase.halt) return undefined
  return phase.problem?.down ? phase.problem.evidence : phase.outage
}

/** Gives new settings to a process that is up. A replica that `takesTurns` keeps its old ones until its turn. */
const edited = (process: Process, spec: ProcessSpec, takesTurns: boolean): Process => {
  const after = settingsChanged
  if (!takesTurns || spec.schedule || process.runs === 0) return reconfigured({ ...process, spec, roll: undefined })
  return queued({ ...process, roll: { is: "queued", spec, after, options: {} } }, after, {})
}

const up = (stack: Stack, specs: ReadonlyArray<ProcessSpec>, names: ReadonlyArray<string> | undefined): Stack => {
  const olds = specs.map((spec) => stack.processes.get(spec.name) ?? fresh(spec))
  const asked = withDependencies(specs, names ?? autostarted(specs))
  // An edit may give a process that is already up a dependency that is not.
  const needed = withDependencies(
    specs,
    olds.flatMap((old) => (old.want === "up" ? old.spec.name : [])),
  )
  const replicas = withSiblings(specs.map(fresh))
  // A restart passes empty `names`. It must not rerun another process because of an edit that `up` has yet to apply.
  const isRestart = names?.length === 0

  const updated = (spec: ProcessSpec): Process => {
    const known = stack.processes.get(spec.name) ?? fresh(spec)
    const keepsRoll = isRestart || isRolling(known)
    const old: Process = {
      ...known,
      want: known.want === "removed" ? "down" : known.want,
      roll: keepsRoll ? known.roll : undefined,
    }
    const wasEdited = !isRestart && old.specHash !== undefined && old.specHash !== hashOf(spec)
    const changed = wasEdited || !isSameSpec(wantedSpec(old), spec)
    const process = changed ? { ...old, spec, roll: undefined } : old
    const bringUp = asked.has(spec.name)
      ? old.want !== "up" || old.phase.is === "failed"
      : old.want === "down" && needed.has(spec.name)
    if (bringUp) return broughtUp(process)
    if (old.want !== "up") return process
    if (changed) return edited(old, spec, replicas.has(spec.name))
    const owed = isRestart ? undefined : owedRestart(known)
    if (owed !== undefined) return queued(old, owed, {})
    const breakage = asked.has(spec.name) ? breakageOf(old) : undefined
    return breakage === undefined ? old : restarting(old, `it broke (${breakage})`, {}, true)
  }

  const processes = new Map(startOrder(specs).map((spec) => [spec.name, updated(spec)]))
  for (const [name, old] of stack.processes) {
    if (!processes.has(name)) processes.set(name, { ...halting(old, {}, true), want: "removed", roll: undefined })
  }
  // A replica that has just been brought up is not ready yet, so a rolling change of the others waits for it.
  return isRestart ? { processes } : withUnreadyFirst({ processes })
}

const down = (stack: Stack, options: StopOptions): Stack =>
  mapProcesses(stack, (process) => ({
    ...halting(process, options, options.signal !== "SIGKILL"),
    want: process.want === "up" ? "down" : process.want,
  }))

/** Restarts each of `targets` by `restartOne`, and brings up what they need if it is down. */
const restart = (
  before: Stack,
  targets: ReadonlyArray<string>,
  specs: ReadonlyArray<ProcessSpec> | undefined,
  restartOne: (process: Process, after: string | undefined) => Process,
): Stack => {
  const { processes } = specs ? up(before, specs, []) : before
  const needed = withDependencies(Array.from(processes.values(), wantedSpec), targets)
  return mapProcesses({ processes }, (process, name) => {
    if (targets.includes(name) && process.want !== "removed")
      return restartOne(process, process.epoch > 0 ? "a request" : undefined)
    return needed.has(name) && process.want === "down" ? broughtUp(process) : process
  })
}

const restartInOrder = (stack: Stack, input: Extract<Input, { type: "restart-in-order" }>): Stack => {
  const { names, rolls, options, specs } = input
  const all = Array.from(stack.processes.values(), wantedSpec)
  const replicas = withSiblings(names.flatMap((name) => stack.processes.get(name) ?? []))
  // A replica must have stopped before its dependency does, so it cannot wait for its turn.
  const takesTurns = ({ spec }: Process) => {
    if (!rolls || !replicas.has(spec.name)) return false
    const needed = withDependencies(all, dependenciesOf(spec))
    return !names.some((name) => needed.has(name))
  }
  return restart(stack, names, specs, (process, after) =>
    takesTurns(process) ? queued(process, after, options) : restarting(process, after, options, true),
  )
}

const applied = (stack: Stack, input: Input, now: number): Stack => {
  if (input.type === "up") return withInheritedNeeds(up(stack, input.specs, input.names))
  if (input.type === "down") return { ...down(stack, input.options), upUntilEnd: undefined }
  if (input.type === "restart-in-order") return withInheritedNeeds(restartInOrder(stack, input))
  const process = stack.processes.get(input.name)
  if (process === undefined) return stack
  const only = (changed: Process): Stack => ({ ...stack, processes: new Map(stack.processes).set(input.name, changed) })
  const removed = process.want === "removed"
  switch (input.type) {
    case "stop":
      return only({ ...halting(process, input.options, false), want: removed ? "removed" : "stopped" })
    case "restart":
      if (removed) return stack
      return restart(stack, [input.name], input.specs, (each, after) => restarting(each, after, input.options, false))
    case "files-seen":
      return only({ ...process, filesHash: input.hash })
    case "file-changed": {
      const seen = { ...process, filesHash: input.hash }
      if (process.want !== "up" || process.phase.is === "idle") return only(seen)
      const after = `${input.path} changed`
      const isReplica = withSiblings(stack.processes.values()).has(input.name)
      return only(isReplica ? queued(seen, after, {}) : restarting(seen, after, {}, false))
    }
    case "side-task":
      return only({
        ...process,
        sideFailures: { ...process.sideFailures, [input.task]: input.failure },
        runningHooks: process.runningHooks?.filter((event) => event !== input.task),
      })
    case "report":
      return input.epoch === process.epoch ? only(reported(process, input.report, now)) : stack
  }
}

/** Takes the stack down if a process that is meant to end it has ended. */
const endedByProcess = (stack: Stack): Stack => {
  for (const [name, { spec, want, phase }] of stack.processes) {
    if (want !== "up" || spec.endsStack === undefined) continue
    if (phase.is === "failed" || (phase.is === "completed" && spec.endsStack === "always")) {
      const end = { exitCode: phase.ending.exitCode ?? 4, process: name, message: `${name} ${phase.ending.cause}` }
      const upUntilEnd = new Set([...stack.processes].flatMap(([each, { want }]) => (want === "up" ? each : [])))
      return { ...down(stack, {}), end, upUntilEnd }
    }
  }
  return stack
}

/** Counts as running each settled run without a probe, unless a dependent needs evidence that it is ready. */
const withoutNeedOfEvidence = (stack: Stack): Stack => {
  const needed = neededAs(stack, "ready")
  return mapProcesses(stack, (process, name) => {
    const { phase } = process
    if (phase.is !== "running" || !phase.settled || needed.has(name)) return process
    if (phase.stage === "ready" && !phase.overdue) return process
    return phase.problem?.down ? process : { ...process, phase: { ...phase, stage: "ready", overdue: undefined } }
  })
}

/** The processes that must stay until a dependent, direct or indirect, has stopped. */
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
export interface Step {
  readonly stack: Stack
  readonly actions: ReadonlyArray<Action>
}

const reconcile = (before: Stack, stack: Stack, now: Now): Step => {
  const held = heldByDependents(stack)
  const processes = new Map(stack.processes)
  const actions: Array<Action> = hookActions(before, stack)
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
      const exit = { exitCode: phase.ending.exitCode, signal: phase.ending.signal }
      actions.push({ type: "delay", spec, epoch, exit, afresh: process.streak === 1, since: phase.since })
    } else if (phase.is === "idle" && want === "up" && spec.schedule && !process.due) {
      const plan = nextRun(spec.schedule, now, process.plannedAt)
      processes.set(name, { ...process, phase: { is: "scheduled", ...plan } })
      actions.push({ type: "plan", spec, epoch, plan })
    } else if (phase.is === "idle" && want === "up" && unmetNeeds(stack, process).length === 0) {
      const run = { is: "running", stage: "spawning", since: now.monotonic } as const
      processes.set(name, {
        ...process,
        phase: run,
        epoch: epoch + 1,
        runs: process.runs + 1,
        inheritedNeeds: undefined,
      })
      actions.push({ type: "spawn", spec, epoch: epoch + 1, first: process.runs === 0 })
    }
  }
  for (const action of actions) {
    const process = processes.get(action.spec.name)
    if (action.type !== "hook" || !process) continue
    const runningHooks = [...new Set(process.runningHooks).add(action.event)]
    processes.set(action.spec.name, { ...process, runningHooks })
  }
  return { stack: { ...stack, processes }, actions }
}

/** The supervisor's one step. */
export const step = (stack: Stack, input: Input, now: Now): Step => {
  const known = withoutNeedOfEvidence(endedByProcess(applied(stack, input, now.monotonic)))
  return reconcile(stack, rolled(known), now)
}

/** A hook ends with its daemon. It may have done its work, so it is not run again, and counts as failed. */
const withHooksInterrupted = ({ runningHooks = [], ...process }: Process): Process => {
  const cut = runningHooks.map((event) => [event, "it was cut short when the daemon ended"] as const)
  return { ...process, sideFailures: { ...process.sideFailures, ...Object.fromEntries(cut) } }
}

/** The first step of a stack that an earlier supervisor has left: it takes up each run, wait and stop again. */
export const firstStep = (left: Stack, now: Now): Step => {
  const takenUp = [...left.processes.values()].flatMap(({ spec, phase, epoch }): Array<Action> => {
    if (phase.is === "running") return [{ type: "spawn", spec, epoch, first: false, resumed: phase }]
    return phase.is === "scheduled" ? [{ type: "plan", spec, epoch, plan: phase }] : []
  })
  const unsent = mapProcesses(left, (saved) => {
    const process = withHooksInterrupted(saved)
    const { phase } = process
    return phase.is === "running" && phase.halt
      ? { ...process, phase: { ...phase, halt: { ...phase.halt, sent: false } } }
      : process
  })
  const { stack, actions } = reconcile(emptyStack, unsent, now)
  return { stack, actions: [...takenUp, ...actions] }
}
