// What the supervisor knows of one stack, what it can be told, and what it can decide to do. Its times are on the
// monotonic clock, but for those of a calendar.
import type { CannotSpawn, Unreachable } from "../domain/errors.ts"
import type { EndedBy, ExitStatus } from "../domain/info.ts"
import type { StopOptions } from "../domain/requests.ts"
import type { StackEnd } from "./api.ts"
import type { Ending } from "./policy.ts"
import { hasProbe, type Hooks, type Need, type ProcessSpec } from "./spec.ts"
import type { Plan } from "./timetable.ts"

/** A decision to end a run. */
interface Halt {
  /** Overrides for the process's own stop settings. */
  readonly options: StopOptions
  /** Wait until the dependents that are also to stop have gone. */
  readonly ordered: boolean
  readonly sent: boolean
  /** Set when a probe made the decision. The run then gets this ending, however the program exits. */
  readonly fault?: Ending | undefined
}

/** Evidence that a run is broken. `down` means that the run serves nobody meanwhile, and so is not ready. */
export interface Problem {
  readonly evidence: string
  readonly down: boolean
}

/** The problems that last after a run's output up to `offset`, each with the key of the rule that found it. */
export interface OpenProblems {
  readonly offset: number
  readonly byRule: ReadonlyArray<readonly [string, Problem]>
}

/** A run, from the decision to start it until its tree is gone. */
export interface Running {
  readonly is: "running"
  /** `lapsed` means that the run was ready, and must pass its probe again. */
  readonly stage: "spawning" | "starting" | "ready" | "lapsed"
  readonly since: number
  /** The port of its readiness probe already took connections before the run began. */
  readonly portWasOpen?: boolean | undefined
  /** The output offset at which a watcher, such as nodemon, last said that it restarts the program. */
  readonly relaunchedAt?: number | undefined
  /** For a run without a probe: what has shown that it is ready, such as "it listens on port 3000". */
  readonly sign?: string | undefined
  /** For a run without a probe: it has lasted long enough to count as running, which meets no dependent's need. */
  readonly settled?: boolean | undefined
  /** For a run without a probe: a dependent has waited in vain for a `sign`. */
  readonly overdue?: boolean | undefined
  /** What the last failed check said. */
  readonly note?: string | undefined
  /** Who listens on the probe's port, if that is not the run itself. */
  readonly holder?: string | undefined
  /** The problem that the run's output shows. */
  readonly problem?: Problem | undefined
  readonly openProblems?: OpenProblems | undefined
  /** The port that the run has been seen to listen on, if its probe names none. */
  readonly servedPort?: number | undefined
  /** Evidence that the run no longer listens or answers. */
  readonly outage?: string | undefined
  readonly halt?: Halt | undefined
}

/** Work that goes on beside a process's runs, and may fail without stopping the process. */
export type SideTask = keyof Hooks | "logFile" | "watch"

type Phase =
  | { readonly is: "idle" }
  | Running
  | ({ readonly is: "scheduled" } & Plan)
  | { readonly is: "backoff"; readonly ending: Ending; readonly since: number; readonly delay?: number | undefined }
  | {
      readonly is: "completed" | "failed"
      readonly ending: Ending
      readonly remark: string
      readonly at: number
      readonly wasReady: boolean
      readonly looped: boolean
    }

/**
 * A replica's part in a rolling change. One that is `queued` runs on as it is until its turn, and is then `replaced` by a
 * run of `spec`. If that has `failed`, the change is `abandoned` for the rest, until they are asked for again.
 */
type Roll =
  | {
      readonly is: "queued"
      readonly spec: ProcessSpec
      readonly after?: string | undefined
      readonly options: StopOptions
    }
  | { readonly is: "replaced" }
  | { readonly is: "failed"; readonly cause: string }
  | {
      readonly is: "abandoned"
      readonly spec: ProcessSpec
      readonly after?: string | undefined
      readonly cause: string
    }

export interface Process {
  readonly spec: ProcessSpec
  /**
   * The wanted state. A process that is `down` may be brought up for a dependent, but a `stopped` process only by name.
   * `removed` means that it has left the stack's file.
   */
  readonly want: "up" | "down" | "stopped" | "removed"
  readonly phase: Phase
  /** Counts the runs. A report that carries an older number is stale. */
  readonly epoch: number
  /** Runs since it was last brought up. */
  readonly runs: number
  /** The times of the restarts that count against its limit. */
  readonly recent: ReadonlyArray<number>
  /** Restarts by policy since the last steady run. */
  readonly streak: number
  /** The reason for the next or current restart, worded to follow "after", such as "its settings changed". */
  readonly after: string | undefined
  /** With a schedule: whether a run is owed or under way, when one was last planned for, and how the last one ended. */
  readonly due?: boolean | undefined
  readonly plannedAt?: number | undefined
  readonly lastRun?: Ending | undefined
  /** How each side task failed, the last time that it was tried. */
  readonly sideFailures?: Partial<Record<SideTask, string | undefined>> | undefined
  /** The hooks that have been started, and have not ended yet. */
  readonly runningHooks?: ReadonlyArray<keyof Hooks> | undefined
  /** A hash of the watched files, as they were when the supervisor last handled a change in them. */
  readonly filesHash?: string | undefined
  /** A hash of the settings that it was brought up with, if `spec` was read again since and may differ from them. */
  readonly specHash?: string | undefined
  readonly roll?: Roll | undefined
  /** What its next run needs beside `dependsOn`: the needs of the completed jobs that it depends on. */
  readonly inheritedNeeds?: Readonly<Record<string, Need>> | undefined
  readonly survivors: ReadonlyArray<string>
  /** The processes that the last stop had to kill. */
  readonly killed?: ReadonlyArray<string> | undefined
  /** How the stop command of its last run failed, if it did. */
  readonly stopFailure?: string | undefined
  /** Why the last attempt to begin or to end a run failed, for whoever asked for it. */
  readonly error?: CannotSpawn | Unreachable | undefined
}

export interface Stack {
  /** By name, in start order: each process comes after all that it depends on. */
  readonly processes: ReadonlyMap<string, Process>
  /** Set when a process with `endsStack` took the stack down. */
  readonly end?: StackEnd | undefined
  /** The processes that were up until `end`, unless a user has asked for `down` since. */
  readonly upUntilEnd?: ReadonlySet<string> | undefined
}

export const emptyStack: Stack = { processes: new Map() }

/** What happened to a run. */
export type Report =
  | { readonly type: "spawned"; readonly portWasOpen?: boolean }
  | { readonly type: "spawn-failed"; readonly error: CannotSpawn | Unreachable }
  /** The run could not be ended, and continues. */
  | { readonly type: "survived"; readonly error: CannotSpawn | Unreachable; readonly survivors?: ReadonlyArray<string> }
  /** The run's session was removed, or can no longer be reached. */
  | { readonly type: "lost" }
  | { readonly type: "ready"; readonly holder?: string | undefined; readonly sign?: string | undefined }
  | { readonly type: "settled" | "overdue" }
  /** The run is no longer known to be ready. */
  | { readonly type: "lapsed"; readonly note: string | undefined; readonly relaunchedAt?: number }
  | { readonly type: "problem"; readonly problem: Problem | undefined; readonly openProblems?: OpenProblems }
  | { readonly type: "serves"; readonly port: number | undefined }
  | { readonly type: "outage"; readonly evidence: string | undefined }
  | { readonly type: "checked"; readonly note: string | undefined }
  | { readonly type: "not-ready" | "hung"; readonly cause: string }
  | {
      readonly type: "exited"
      readonly exit: ExitStatus
      readonly endedBy: EndedBy | null
      readonly survivors: ReadonlyArray<string>
      readonly killed?: ReadonlyArray<string> | undefined
      readonly stopFailure?: string | undefined
    }
  | { readonly type: "delayed"; readonly delay: number }
  | { readonly type: "delay-over" | "schedule-over" }
  | { readonly type: "due" | "outdated"; readonly at: number }

export type Input =
  | { readonly type: "up"; readonly specs: ReadonlyArray<ProcessSpec>; readonly names?: ReadonlyArray<string> }
  | { readonly type: "down"; readonly options: StopOptions }
  | { readonly type: "stop"; readonly name: string; readonly options: StopOptions }
  /** With `specs`, the stack is updated to those settings before the restart. */
  | {
      readonly type: "restart"
      readonly name: string
      readonly options: StopOptions
      readonly specs?: ReadonlyArray<ProcessSpec>
    }
  /** Stops these processes, dependents first, and starts them again. With `rolls`, replicas take turns if they can. */
  | {
      readonly type: "restart-in-order"
      readonly names: ReadonlyArray<string>
      readonly rolls: boolean
      readonly options: StopOptions
      readonly specs?: ReadonlyArray<ProcessSpec>
    }
  | { readonly type: "side-task"; readonly name: string; readonly task: SideTask; readonly failure: string | undefined }
  | { readonly type: "file-changed"; readonly name: string; readonly path: string; readonly hash?: string }
  /** Watching the process's files has begun or, without a `hash`, has ended. */
  | { readonly type: "files-seen"; readonly name: string; readonly hash: string | undefined }
  | { readonly type: "report"; readonly name: string; readonly epoch: number; readonly report: Report }

export type Action = { readonly spec: ProcessSpec; readonly epoch: number } &
  /** With `resumed`, the run began under an earlier daemon; this is its state at the hand-over. */
  (
    | { readonly type: "spawn"; readonly first: boolean; readonly resumed?: Running }
    | { readonly type: "remove" }
    | { readonly type: "halt"; readonly options: StopOptions }
    | { readonly type: "delay"; readonly exit: ExitStatus; readonly afresh: boolean; readonly since: number }
    | { readonly type: "plan"; readonly plan: Plan }
    | { readonly type: "hook"; readonly event: keyof Hooks; readonly evidence: string }
  )

/** Whether a process is, right now, what a dependent needs it to be. */
export const meets = ({ phase, spec, lastRun }: Process, need: Need): boolean => {
  switch (phase.is) {
    case "running":
      if (phase.halt) return false
      if (need !== "ready") return need === "started" && phase.stage !== "spawning"
      return phase.stage === "ready" && (hasProbe(spec) || (phase.sign !== undefined && phase.outage === undefined))
    case "completed":
      return need !== "ready" || phase.wasReady || !hasProbe(spec)
    case "scheduled":
      return lastRun !== undefined && (need === "ended" || lastRun.exitCode === 0)
    case "failed":
      return need === "ended"
    default:
      return false
  }
}

/** What shows that a process's run is broken, if it is. */
export const evidenceOf = ({ phase }: Process): string | undefined =>
  phase.is === "running" ? (phase.problem?.evidence ?? phase.outage) : undefined

/** Whether a process runs, and has kept a dependent waiting for too long without a sign that it is ready. */
export const isOverdue = ({ phase }: Process): boolean =>
  phase.is === "running" && !phase.halt && phase.overdue === true

/** The names of the processes that another depends on with this need, whether or not that other is to run now. */
export const neededAs = ({ processes }: Stack, need: Need): ReadonlySet<string> => {
  const names = new Set<string>()
  for (const { spec, want, roll } of processes.values()) {
    if (want === "removed" || (!spec.dependsOn && !roll)) continue
    const needs = { ...spec.dependsOn, ...(roll?.is === "queued" && roll.spec.dependsOn) }
    for (const name in needs) if (needs[name] === need) names.add(name)
  }
  return names
}

/** The dependencies that keep a process from starting. */
export const unmetNeeds = (stack: Stack, { spec, inheritedNeeds }: Process): ReadonlyArray<readonly [string, Need]> =>
  Object.entries({ ...inheritedNeeds, ...spec.dependsOn }).filter(([name, need]) => {
    const dependency = stack.processes.get(name)
    return dependency === undefined || !meets(dependency, need)
  })
