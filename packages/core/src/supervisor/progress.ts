// How far a whole stack has come: whether it is ready, and whether its run has ended.
import type { StackEnd } from "./api.ts"
import { sentence, explainAll } from "./explain.ts"
import { meets, neededAs, type Process, type Stack } from "./model.ts"
import { autostarted, withDependencies } from "./order.ts"
import { readyLimitOf, staysWithinLimit } from "./policy.ts"
import { hasProbe } from "./spec.ts"

/** Whether a process is allowed to fail, because another depends on it with `ended`. */
const mayFail = (stack: Stack, name: string): boolean =>
  [...stack.processes.values()].some(({ spec, want }) => want === "up" && spec.dependsOn?.[name] === "ended")

/**
 * The processes to wait for: `names` and their dependencies. Without `names`, those that are wanted up, or after a
 * `down` those that start automatically.
 */
export const awaitedOf = ({ processes }: Stack, names: ReadonlyArray<string> | undefined): ReadonlySet<string> => {
  const specs = Array.from(processes.values(), ({ spec }) => spec)
  const up = specs.flatMap(({ name }) => (processes.get(name)?.want === "up" ? name : []))
  return withDependencies(specs, names ?? (up.length > 0 ? up : autostarted(specs)))
}

/** A process that keeps a stack from being ready. */
export interface Unready {
  readonly name: string
  /** How many milliseconds to wait for the process while its state stays the same; 0 if waiting cannot help. */
  readonly patience: number
  readonly message: string
}

/** How long to wait for a broken process. A watcher notices a file that has just been fixed within this time. */
const brokenPatienceMillis = 3000

/** How long to wait for a process that runs but is broken or has lapsed. No other timeout would fail such a process. */
export const patienceWith = ({ phase, spec }: Process): number => {
  if (phase.is !== "running" || phase.halt) return Infinity
  if (phase.problem?.down) return brokenPatienceMillis
  if (phase.overdue && phase.stage !== "ready") return 0
  return phase.stage === "lapsed" ? readyLimitOf(spec) : Infinity
}

/** Whether this process satisfies a wait for the stack's readiness. A job must complete: another waits for that. */
const isSatisfied = (stack: Stack, process: Process, isJob: boolean): boolean => {
  const { spec, phase, roll } = process
  if (roll && roll.is !== "replaced") return false
  switch (phase.is) {
    case "running":
      if (spec.schedule) return true
      return phase.stage === "ready" && !phase.halt && (hasProbe(spec) || !isJob)
    case "completed":
      return meets(process, "ready") || isJob || mayFail(stack, spec.name)
    case "failed":
      return mayFail(stack, spec.name)
    case "backoff":
      // A periodic job, between two runs.
      return !hasProbe(spec) && phase.ending.exitCode === 0 && staysWithinLimit(spec, phase.delay ?? 0)
    case "scheduled":
      return true
    case "idle":
      return false
  }
}

/** Of these processes, the one that is most to blame for not being ready, if any is not. */
export const firstUnready = (stack: Stack, names: ReadonlySet<string>): Unready | undefined => {
  const finalStates = ["failed", "completed", "stopped", "blocked"]
  const jobs = neededAs(stack, "completed")
  const all = explainAll(stack)
  const leftAlone = [...stack.processes].flatMap(([name, { roll }]) => (roll?.is === "abandoned" ? name : []))
  const late = [...all].flatMap(([name, explanation]) => {
    const process = stack.processes.get(name)
    if (!names.has(name) || process === undefined || isSatisfied(stack, process, jobs.has(name))) return []
    const { roll } = process
    if (roll?.is === "failed") {
      const rest = leftAlone.length === 0 ? "" : `; not restarted, and still running: ${leftAlone.join(", ")}`
      return { name, rank: -2, patience: 0, message: `the rolling change has failed: ${name} ${roll.cause}${rest}` }
    }
    const message = sentence(name, explanation)
    if (roll?.is === "abandoned") return { name, rank: finalStates.length, patience: 0, message }
    const rank = finalStates.indexOf(explanation.state)
    if (rank >= 0) return { name, rank, patience: 0, message }
    // A replica that only waits for the others is the last to blame.
    return { name, rank: explanation.state === "ready" ? 0 : -1, patience: patienceWith(process), message }
  })
  return late.sort((a, b) => (a.patience === b.patience ? a.rank - b.rank : a.patience - b.patience))[0]
}

/** Whether anything runs, or is about to. */
export const isActive = ({ processes }: Stack): boolean =>
  [...processes.values()].some(
    ({ phase }) => phase.is === "running" || phase.is === "backoff" || phase.is === "scheduled",
  )

/** How the stack's run has ended, if it has. */
export const endOf = (stack: Stack): StackEnd | undefined => {
  if (stack.end) return stack.end
  const all = explainAll(stack)
  const blame = (name: string, exitCode: number): StackEnd | undefined => {
    const explanation = all.get(name)
    return explanation && { exitCode, process: name, message: sentence(name, explanation) }
  }
  const [failure] = [...stack.processes]
    .flatMap(([name, { phase }]) => (phase.is === "failed" && !mayFail(stack, name) ? { name, ...phase } : []))
    .sort((a, b) => a.at - b.at)
  if (failure) return blame(failure.name, failure.ending.exitCode || 1)
  if (isActive(stack)) return undefined
  const [blocked] = [...all].find(([, { state }]) => state === "blocked") ?? []
  return blocked === undefined ? { exitCode: 0, process: null, message: "nothing is left to run" } : blame(blocked, 1)
}
