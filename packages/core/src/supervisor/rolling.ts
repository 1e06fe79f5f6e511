// A rolling change: replicas are replaced one at a time, each when the last is ready. If one fails, the rest stay.
import type { StopOptions } from "../domain/requests.ts"
import { isOverdue, type Process, type Stack, unmetNeeds } from "./model.ts"
import { hashOf, isSameSpec } from "./spec-hash.ts"
import { hasProbe, replicaSetOf } from "./spec.ts"
import { restarting, settingsChanged, wantedSpec } from "./transitions.ts"

const isServing = ({ phase, spec }: Process) =>
  phase.is === "running" && phase.stage === "ready" && !phase.halt && !phase.outage && !spec.schedule

/** Whether a process takes part in a rolling change that is under way. */
export const isRolling = ({ roll }: Process): boolean => roll?.is === "queued" || roll?.is === "replaced"

const replaced = (process: Process): Process => ({ ...process, roll: { is: "replaced" } })

const abandoned = (process: Process, cause: string): Process => {
  const after = process.roll?.is === "queued" ? process.roll.after : undefined
  return { ...process, roll: { is: "abandoned", spec: wantedSpec(process), after, cause } }
}

/**
 * The reason for a restart that a replica still owes to a failed rolling change. New settings are no such reason, since
 * the file may have been changed back.
 */
export const owedRestart = ({ roll }: Process): string | undefined =>
  roll?.is === "abandoned" && roll.after !== settingsChanged ? roll.after : undefined

/** Asks for a replica's restart in its turn. A replica that serves nobody need not wait, and so goes first. */
export const queued = (process: Process, after: string | undefined, options: StopOptions): Process =>
  isServing(process)
    ? { ...process, roll: { is: "queued", spec: wantedSpec(process), after, options } }
    : replaced(restarting(process, after, options, true))

/** The names of the replicas that have at least one other replica to serve in their place. */
export const withSiblings = (processes: Iterable<Process>): ReadonlySet<string> =>
  new Set(replicaSets(processes).flatMap((set) => (set.length > 1 ? set.map(({ spec }) => spec.name) : [])))

const replicaSets = (processes: Iterable<Process>): Array<Array<Process>> => {
  const sets = new Map<string, Array<Process>>()
  for (const process of processes) {
    const name = replicaSetOf(process.spec)
    if (name === undefined || process.want === "removed") continue
    if (!sets.has(name)) sets.set(name, [])
    sets.get(name)?.push(process)
  }
  return [...sets.values()]
}

/** What shows that a process will not become ready, worded to follow its name. A restart policy gets no second try. */
const failureOf = (process: Process): string | undefined => {
  const { phase, want, spec } = process
  if (want !== "up") return "was stopped"
  if (phase.is === "running") {
    if (phase.halt) return phase.halt.fault?.cause
    if (process.error) return `could not be stopped (${process.error.message})`
    if (phase.problem?.down) return `is broken: ${phase.problem.evidence}`
    return isOverdue(process) ? "has shown no sign of being ready" : undefined
  }
  if (phase.is === "idle" || phase.is === "scheduled") return undefined
  const wasReady = phase.is === "completed" && phase.wasReady
  const endedWell = phase.is !== "failed" && phase.ending.exitCode === 0 && (wasReady || !hasProbe(spec))
  return endedWell ? undefined : phase.ending.cause
}

/** Whether the next replica may follow this one. */
const isDone = (process: Process) => {
  const { phase } = process
  if (failureOf(process) !== undefined) return false
  return phase.is === "running" ? phase.stage === "ready" && !phase.halt : phase.is !== "idle"
}

/** A process without the marks of a rolling change that no longer apply to it. */
const tidied = (process: Process): Process => {
  const { roll, phase, want, spec } = process
  if (roll?.is === "failed") return isDone(process) || want !== "up" ? { ...process, roll: undefined } : process
  if (roll?.is !== "queued" && roll?.is !== "abandoned") return process
  if (want === "up" && roll.is === "queued")
    return isServing(process) ? process : queued(process, roll.after, roll.options)
  if (want === "up" && phase.is !== "completed" && phase.is !== "failed") return process
  // The old version has ended for good. The hash makes the next `up` see that the new version has not run yet.
  const specHash = isSameSpec(spec, roll.spec) ? process.specHash : hashOf(spec)
  return { ...process, spec: roll.spec, specHash, roll: undefined }
}

/** The replicas of one set that change with the next move of its rolling change. */
const nextMove = (stack: Stack, set: ReadonlyArray<Process>): ReadonlyArray<Process> => {
  const begun = set.filter(({ roll }) => roll?.is === "replaced")
  const waiting = set.filter(({ roll }) => roll?.is === "queued")
  const [next] = waiting
  // A replica is not stopped while it could not start again.
  const needs = next ? unmetNeeds(stack, { ...next, spec: wantedSpec(next) }) : []
  const awaited = [...begun, ...needs.flatMap(([name]) => stack.processes.get(name) ?? [])]
  const culprit = awaited.find((process) => failureOf(process) !== undefined)
  if (culprit) {
    const failure = failureOf(culprit) ?? ""
    const cause = `${culprit.spec.name} ${failure}`
    return [
      ...begun.map((each): Process => ({
        ...each,
        roll: each === culprit ? { is: "failed", cause: failure } : undefined,
      })),
      ...waiting.map((each) => abandoned(each, cause)),
    ]
  }
  if (needs.length > 0 || !begun.every(isDone)) return []
  if (next?.roll?.is !== "queued") return begun.map((each) => ({ ...each, roll: undefined }))
  return [replaced(restarting(next, next.roll.after, next.roll.options, true))]
}

/** Takes each rolling change as far as it can go now. */
export const rolled = (before: Stack): Stack => {
  if (![...before.processes.values()].some(({ roll }) => roll)) return before
  const processes = new Map(Array.from(before.processes, ([name, process]) => [name, tidied(process)]))
  const stack = { ...before, processes }
  for (const set of replicaSets(processes.values()))
    for (const process of nextMove(stack, set)) processes.set(process.spec.name, tidied(process))
  return stack
}

/**
 * Makes the replicas that are not ready part of their set's rolling change. The change then waits for them, and does not
 * stop the last replica that works.
 */
export const withUnreadyFirst = (stack: Stack): Stack => {
  const processes = new Map(stack.processes)
  for (const set of replicaSets(processes.values())) {
    if (!set.some(({ roll }) => roll?.is === "queued")) continue
    for (const process of set) {
      if (process.want !== "up" || isRolling(process) || isDone(process)) continue
      const hasFailed = failureOf(process) !== undefined
      processes.set(process.spec.name, replaced(hasFailed ? restarting(process, undefined, {}, true) : process))
    }
  }
  return { ...stack, processes }
}
