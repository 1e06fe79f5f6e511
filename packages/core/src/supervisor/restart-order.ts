// Which processes a restart takes in, and what keeps their order.
import type { Process, Stack } from "./model.ts"
import { dependenciesOf, withDependencies } from "./order.ts"
import type { Need } from "./spec.ts"

const isRunning = ({ want, phase }: Process) => want === "up" && (phase.is === "running" || phase.is === "backoff")

/** The processes that run now, or are between two runs by their restart policy. */
export const runningNames = ({ processes }: Stack): Array<string> =>
  [...processes.values()].filter(isRunning).map(({ spec }) => spec.name)

/**
 * `names` and what needs them, directly or not, jobs included. Left out are those that are stopped, a job that waits for
 * its schedule, and a task with `autostart: false` that has ended and that nothing needs.
 */
export const withDependents = ({ processes }: Stack, names: ReadonlyArray<string>): Array<string> => {
  const all = [...processes.values()]
  const behind = new Set(names)
  for (const { spec } of all) if (dependenciesOf(spec).some((on) => behind.has(on))) behind.add(spec.name)
  const wanted = all.filter(
    (process) => process.want === "up" && (process.spec.autostart !== false || isRunning(process)),
  )
  const needed = withDependencies(
    all.map(({ spec }) => spec),
    wanted.map(({ spec }) => spec.name),
  )
  const follows = (process: Process) => {
    const { spec, want } = process
    return behind.has(spec.name) && needed.has(spec.name) && want === "up" && (!spec.schedule || isRunning(process))
  }
  return all.flatMap((process) => (names.includes(process.spec.name) || follows(process) ? process.spec.name : []))
}

const isAboutToStart = ({ want, phase }: Process) =>
  want === "up" && (phase.is === "idle" || (phase.is === "running" && phase.halt !== undefined))

/**
 * Keeps the start order through jobs that have completed. If an API needs a migration, which needs a database, and only
 * the API and the database are restarted, then the API's next run takes on the migration's need of the database.
 */
export const withInheritedNeeds = (stack: Stack): Stack => {
  const processes = new Map(stack.processes)
  /** For each completed job: its needs, direct or through other such jobs, of processes that have yet to come up. */
  const passedOn = new Map<string, Record<string, Need>>()
  for (const [name, process] of stack.processes) {
    const { spec, phase } = process
    const inherited: Record<string, Need> = Object.assign({}, ...dependenciesOf(spec).map((on) => passedOn.get(on)))
    if (phase.is === "completed") {
      const own = Object.entries(spec.dependsOn ?? {}).filter(([on]) => {
        const dependency = stack.processes.get(on)
        return dependency !== undefined && (isAboutToStart(dependency) || isStarting(dependency))
      })
      passedOn.set(name, { ...inherited, ...Object.fromEntries(own) })
    }
    const inheritedNeeds = isAboutToStart(process) && Object.keys(inherited).length > 0 ? inherited : undefined
    if (inheritedNeeds || process.inheritedNeeds) processes.set(name, { ...process, inheritedNeeds })
  }
  return { ...stack, processes }
}

const isStarting = ({ phase }: Process) =>
  phase.is === "running" && (phase.stage === "spawning" || phase.stage === "starting")
