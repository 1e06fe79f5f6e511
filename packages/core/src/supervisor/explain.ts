// What the supervisor tells others of each process: its state, and the reason.
import { type Attention, type Info, type ProcessState } from "../domain/info.ts"
import { formatDuration } from "../text/units.ts"
import { evidenceOf, isOverdue, meets, neededAs, type Process, type Running, type Stack, unmetNeeds } from "./model.ts"
import { readyLimitOf } from "./policy.ts"
import { hasProbe, type Need, type ProcessSpec, type Readiness, replicaSetOf } from "./spec.ts"

const describeSideFailure = (task: string) => {
  if (task === "logFile") return "its log file cannot be written"
  return task === "watch" ? "some of its files cannot be watched" : `its ${task} hook failed`
}

/** This many quick failures in a row are a crash loop. Fewer are often a port that is not free yet. */
export const loopStreak = 3

/**
 * A process's state and the reason for it, as its session shows them. `why` is a clause that can follow "api is
 * blocked:".
 */
export interface Explanation {
  readonly state: ProcessState
  readonly why: string
  /**
   * Whether a wait for readiness may succeed. False while the process is being stopped, or if it never passed its
   * probe.
   */
  readonly ready: boolean
  readonly onlyRunning: boolean
  readonly problem: string | null
  readonly port?: number
  readonly replicaOf: string | undefined
  readonly grace?: NonNullable<ProcessSpec["stop"]>["grace"]
  readonly nextRunAt?: number | null
  /**
   * A reason for attention that only the supervisor knows. Null clears the session's attention; undefined leaves it.
   */
  readonly attention: Attention | null | undefined
}

type StateAndReason = readonly [ProcessState, string]

const needPhrases: Record<Need, string> = { started: "start", ready: "be ready", completed: "complete", ended: "end" }

const anyEvidence = "it listens on a port, its watcher has built, or it has exited with 0"

/** Says that a process without a probe has shown no sign, and which lines of a stack file would help. */
const lackOfEvidence = ({ spec }: Process): string => {
  const limit = formatDuration(readyLimitOf(spec))
  const name = replicaSetOf(spec) ?? spec.name
  return (
    `has no probe, and has not listened on a port, built or ended within ${limit}; ` +
    `write \`dependsOn: { ${name}: started }\` if it need only run, or give ${name} a probe such as ` +
    "`ready: { log: TEXT }`, or `ready: completed` if it is a job"
  )
}

/** What a probe waits for, as a clause. */
export const goalOf = (probe: Readiness | undefined): string => {
  if (probe === undefined) return "it is running"
  if (probe.auto) return anyEvidence
  if (probe.completed) return "it has exited with 0"
  if (probe.log !== undefined) return `its output matches \`${probe.log}\``
  if (probe.askOwner) return "the check of the program that started it passes"
  if (probe.port !== undefined) return `port ${probe.port} takes connections`
  if (probe.http !== undefined) return `${probe.http} answers with status ${probe.status ?? "200 to 399"}`
  return `\`${probe.exec?.[1] === "-c" ? probe.exec[2] : probe.exec?.join(" ")}\` succeeds`
}

const whileRunning = (process: Process, run: Running, isNeeded: boolean): StateAndReason => {
  const { spec, want, after } = process
  const { stage, halt, note, holder, problem, outage, sign, overdue } = run
  if (halt?.fault) return ["starting", `it ${halt.fault.cause}, and is being stopped`]
  if (halt && want === "up") return ["starting", `it is being stopped for a restart${after ? `, after ${after}` : ""}`]
  const state = stage === "ready" ? "ready" : "starting"
  if (halt) return [state, halt.sent ? "it is being stopped" : "it will be stopped once its dependents have been"]
  const restarted = after ? `; it was restarted after ${after}` : ""
  const goal = goalOf(spec.ready ?? (isNeeded ? { auto: true } : undefined))
  if (problem?.down)
    return [state, `it runs, but is broken: ${problem.evidence}${note ? ` (last check: ${note})` : ""}`]
  if (state === "ready") {
    const caveats = [problem && `it has a problem: ${problem.evidence}`, outage, note].filter(Boolean).join("; ")
    const proof = hasProbe(spec) ? goal : (sign ?? "it has no probe")
    return [state, `${proof}${holder ? ` (${holder})` : ""}${caveats && `, but ${caveats}`}${restarted}`]
  }
  if (overdue) return [state, `it ${lackOfEvidence(process)}`]
  if (!spec.ready && !isNeeded) return [state, `it has only just been started${restarted}`]
  const again = stage === "lapsed" ? " again" : ""
  return [state, `it will be ready${again} once ${goal}${note ? ` (last check: ${note})` : ""}${restarted}`]
}

const remarkOnRoll = ({ roll }: Process): string | undefined => {
  if (roll?.is === "queued") return "it will be restarted in its turn"
  return roll?.is === "abandoned" ? `it was left as it is, because ${roll.cause}` : undefined
}

/** Formats a time in the machine's time zone. The Swedish locale is used because it writes dates as ISO 8601 does. */
const formatTime = (time: number) => new Date(time).toLocaleString("sv")

const whyStopped = ({ want, epoch, spec }: Process, { end }: Stack): string => {
  if (want === "stopped") return "it was stopped on request, and stays so until `ptyard restart` or `ptyard up`"
  if (end) return `the stack was taken down when ${end.message}`
  if (epoch > 0) return "it was taken down"
  return `${spec.autostart === false ? "autostart is off" : "it has not been started"}; \`ptyard up ${spec.name}\` starts it`
}

const attentionOf = ({ phase, streak, lastRun }: Process): Attention | undefined => {
  if (phase.is === "scheduled" && lastRun && lastRun.by !== "program")
    return { reason: "crashed", evidence: lastRun.cause }
  if (phase.is === "backoff" && streak >= loopStreak && phase.ending.exitCode !== 0) {
    return { reason: "crash-loop", evidence: `${phase.ending.cause}, and has ended ${streak} times in a row` }
  }
  if (phase.is !== "failed") return undefined
  if (phase.looped) return { reason: "crash-loop", evidence: `${phase.ending.cause}${phase.remark}` }
  return phase.ending.by === "program" ? undefined : { reason: "crashed", evidence: phase.ending.cause }
}

/**
 * The explanations of running processes, which depend on no others. A stack is explained anew at each step, and a step
 * seldom changes more than one process.
 */
const ofRunning = new WeakMap<Process, { readonly isNeeded: boolean; readonly explanation: Explanation }>()

/** The state of each process and the reason for it, by name. */
export const explainAll = (stack: Stack): ReadonlyMap<string, Explanation> => {
  const all = new Map<string, Explanation>()
  /** For each process that will not change unless someone acts: the cause at the root of that. */
  const roots = new Map<string, string>()

  /** The processes that block only those that need them `ready`. */
  const overdue = new Set<string>()
  const needed = neededAs(stack, "ready")

  const whileWaiting = (process: Process): StateAndReason => {
    const { spec } = process
    const unmet = unmetNeeds(stack, process)
    const [name, need] = unmet.find(([on, wanted]) => roots.has(on) && (wanted === "ready" || !overdue.has(on))) ?? []
    if (name === undefined || need === undefined) {
      return ["waiting", `it needs ${unmet.map(([on, wanted]) => `${on} to ${needPhrases[wanted]}`).join(" and ")}`]
    }
    const root = roots.get(name) ?? ""
    roots.set(spec.name, root)
    const through = all.get(name)?.state === "blocked" ? `${name} is blocked because ` : ""
    return ["blocked", `it needs ${name} to ${needPhrases[need]}, but ${through}${root}`]
  }

  const stateOf = (process: Process, name: string): StateAndReason => {
    const { phase } = process
    switch (phase.is) {
      case "running":
        if (isOverdue(process)) {
          overdue.add(name)
          roots.set(name, `${name} ${lackOfEvidence(process)}`)
        }
        return whileRunning(process, phase, needed.has(name))
      case "scheduled": {
        const last = process.lastRun ? `; the last one ${process.lastRun.cause}` : ""
        return ["waiting", `its next run is at ${formatTime(phase.at)}${last}`]
      }
      case "backoff": {
        const when = phase.delay === undefined ? "" : ` after ${formatDuration(phase.delay)}`
        return ["backoff", `it ${phase.ending.cause}, and will be restarted${when}`]
      }
      case "completed":
        roots.set(name, `${name} exited before it was ready`)
        return [
          phase.is,
          `it ${phase.ending.cause}${meets(process, "ready") ? "" : " before it was ready"}${phase.remark}`,
        ]
      case "failed":
        roots.set(name, `${name} failed: it ${phase.ending.cause}`)
        return [phase.is, `it ${phase.ending.cause}${phase.remark}`]
      case "idle":
        if (process.want === "up") return whileWaiting(process)
        roots.set(name, `${name} is stopped`)
        return ["stopped", whyStopped(process, stack)]
    }
  }

  const explain = (process: Process, name: string): Explanation => {
    const { spec, phase, survivors, killed = [], stopFailure, sideFailures = {} } = process
    const [state, why] = stateOf(process, name)
    const onlyRunning = state === "ready" && phase.is === "running" && !hasProbe(spec) && phase.sign === undefined
    const remarks = [
      remarkOnRoll(process),
      stopFailure && `its last stop command failed (${stopFailure})`,
      phase.is === "running" &&
        process.error?._tag === "Unreachable" &&
        `it could not be stopped (${process.error.message})`,
      ...Object.entries(sideFailures).map(([task, cause]) => cause && `${describeSideFailure(task)} (${cause})`),
      killed.length > 0 &&
        `its last stop killed ${killed.join(", ")}, which had not ended when the grace period ran out`,
      survivors.length > 0 && `SIGKILL did not end ${survivors.join(", ")}`,
    ]
    return {
      state,
      why: [why, ...remarks].filter(Boolean).join("; "),
      ready: phase.is === "running" ? phase.stage === "ready" && !phase.halt : meets(process, "ready"),
      onlyRunning,
      ...(typeof spec.port === "number" && { port: spec.port }),
      replicaOf: replicaSetOf(spec),
      grace: spec.stop?.grace,
      problem: evidenceOf(process) ?? null,
      ...(spec.schedule && { nextRunAt: phase.is === "scheduled" ? phase.at : null }),
      attention: state === "stopped" ? null : attentionOf(process),
    }
  }

  for (const [name, process] of stack.processes) {
    const [known, isNeeded] = [ofRunning.get(process), needed.has(name)]
    const explanation = known?.isNeeded === isNeeded ? known.explanation : explain(process, name)
    // An overdue process blocks others, which `explain` has to note each time.
    if (explanation !== known?.explanation && process.phase.is === "running" && !isOverdue(process))
      ofRunning.set(process, { isNeeded, explanation })
    all.set(name, explanation)
  }
  return all
}

/** A process's state as people are shown it: one that nothing has shown to be ready is "running". */
export const shownState = ({
  state,
  onlyRunning,
}: Pick<Info, "state" | "onlyRunning">): ProcessState | "running" | null =>
  state === "ready" && onlyRunning ? "running" : state

/** Describes a process's state in one sentence, such as "api has failed: it exited with code 1". */
export const sentence = (name: string, explained: Pick<Info, "state" | "onlyRunning" | "why">): string => {
  const state = shownState(explained) ?? "not supervised"
  const verbs: Partial<Record<string, string>> = {
    completed: "has completed",
    failed: "has failed",
    backoff: "is in backoff",
  }
  return `${name} ${verbs[state] ?? `is ${state}`}${explained.why === null ? "" : `: ${explained.why}`}`
}
